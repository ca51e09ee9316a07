import type { SettingName } from "@/lib/settings/setting-table";

/** Every setting has a label, so that a new one can't be left off the page unnoticed. */
export const LABELS: Record<SettingName, string> = {
  llm_api_url: "Server URL",
  llm_api: "API",
  llm_api_key: "API key",
  llm_model: "Model name",
  llm_strict_json: "Strict JSON",
  llm_max_tokens: "Reply limit",
  llm_effort: "Reasoning effort",
  llm_temperature: "Temperature",
  llm_timeout_sec: "Silence time-out",
  prompt: "Prompt",
  protocol_version: "Protocol override",
  protocol_default: "Protocol",
  protocol_fallback_to_v1: "Fall back to v1",
  local_repair: "Local repair",
  normalize_eol: "Line endings",
  check_command: "Check command",
  check_timeout_sec: "Check time-out",
  trace: "Write traces",
  trace_raw: "Keep raw text",
  context_auto_files: "Files picked for a request",
  labels: "Labels",
  context_max_files: "Files",
  context_max_file_chars: "Characters per file",
  context_max_total_chars: "Characters in all",
  context_max_rounds: "Rounds of requests",
  memory_autopatch: "Update automatically",
  online_research: "Online research",
  online_auto_use_as_context: "Research automatically",
  tavily_api_key: "Tavily key",
  tavily_api_url: "Tavily URL",
  online_model: "Condensing model",
  online_max_sources: "Pages",
  online_timeout_sec: "Search time-out",
  online_context_max_chars: "Answer limit",
  notes_max_items: "Notes kept",
  notes_max_chars_per_note: "Characters per note",
  notes_max_total_chars: "Characters per prompt",
  notes_ttl_days: "Days to keep",
  allowed_hosts: "Allowed hosts (read at start)",
};

const PROTOCOLS = { 1: "v1: whole files", 2: "v2: unified diffs", 3: "v3: anchored edits" };

/** The settings that are a choice: each value's text, and its label. */
export const CHOICES: Partial<Record<SettingName, Record<string, string>>> = {
  llm_api: { chat: "Chat completions", anthropic: "Anthropic Messages", responses: "OpenAI Responses" },
  llm_effort: {
    "": "The server's choice",
    none: "None",
    minimal: "Minimal",
    low: "Low",
    medium: "Medium",
    high: "High",
    xhigh: "Extra high",
    max: "Maximum",
  },
  protocol_default: PROTOCOLS,
  protocol_version: { ...PROTOCOLS, "": "None" },
  normalize_eol: { keep: "Keep each line's own", lf: "Convert to LF" },
};
