import type { ContextBudget } from "../run/context/context";
import type { Settings } from "../settings/settings";

export function budgetOf(settings: Settings): ContextBudget {
  return {
    max_files: settings.context_max_files,
    max_file_chars: settings.context_max_file_chars,
    max_total_chars: settings.context_max_total_chars,
    max_research_chars: settings.online_context_max_chars,
  };
}
