import { randomUUID } from "node:crypto";
import { startRun } from "../run/advance";
import type { ContextBudget } from "../run/context/context";
import type { RunStart } from "../run/run-state";
import { labelsField, type Settings } from "../settings/settings";
import type { Run } from "../traces/trace-of-run";

type Credits = Pick<Run, "source"> & Partial<Pick<Run, "session_id" | "model" | "provider" | "scripted">>;

/** A run at its beginning. What `start` leaves out comes from the settings. */
export function newRun(settings: Settings, start: Pick<RunStart, "goal"> & Partial<RunStart>, credits: Credits): Run {
  const now = Date.now();
  const whole: RunStart = {
    mode: "apply",
    opening: "ask",
    protocol: settings.protocol_version ?? settings.protocol_default,
    model_repair: true,
    local_repair: settings.local_repair,
    fallback_to_v1: settings.protocol_fallback_to_v1,
    normalize_eol: settings.normalize_eol === "lf",
    force: false,
    anchor_optional: false,
    research: settings.online_research,
    ...start,
  };
  return {
    id: randomUUID(),
    session_id: null,
    created_at: new Date(now).toISOString(),
    model: null,
    provider: null,
    scripted: false,
    ...credits,
    ...labelsField(settings),
    config: {
      schema_version: whole.protocol,
      strict_json: settings.llm_strict_json,
      trace_raw: settings.trace_raw,
      normalize_eol: settings.normalize_eol,
      memory_autopatch: settings.memory_autopatch,
      local_repair: whole.local_repair,
      max_tokens: settings.llm_max_tokens,
      temperature: settings.llm_temperature,
      timeout_sec: settings.llm_timeout_sec,
    },
    state: startRun(whole, now),
  };
}

/** How a run goes in which a model is asked: in a session, and so in an experiment too. */
export function askingStart(settings: Settings): Partial<RunStart> {
  return { max_context_rounds: settings.context_max_rounds, path_repair: true, on_damage: "mend" };
}

export function budgetOf(settings: Settings): ContextBudget {
  return {
    max_files: settings.context_max_files,
    max_file_chars: settings.context_max_file_chars,
    max_total_chars: settings.context_max_total_chars,
    max_research_chars: settings.online_context_max_chars,
  };
}
