import type { SettingName } from "@/lib/settings/setting-table";

/** Each form of settings, with the label of each of its rows. */
export const FORMS = {
  Access: { allowed_hosts: "Allowed hosts (read at start)" },
  Model: {
    llm_api_url: "Server URL",
    llm_api: "API",
    llm_api_key: "API key",
    llm_model: "Model name",
    llm_effort: "Reasoning effort",
    llm_temperature: "Temperature",
    llm_max_tokens: "Reply limit",
    llm_timeout_sec: "Silence time-out",
    llm_strict_json: "Strict JSON",
  },
  Edits: {
    protocol_default: "Protocol",
    protocol_version: "Protocol override",
    normalize_eol: "Line endings",
    local_repair: "Local repair",
    protocol_fallback_to_v1: "Fall back to v1",
  },
  Context: {
    context_auto_files: "Files picked for a request",
    context_max_files: "Files",
    context_max_file_chars: "Characters per file",
    context_max_total_chars: "Characters in all",
    context_max_rounds: "Rounds of requests",
  },
  Check: { check_command: "Check command", check_timeout_sec: "Check time-out" },
  Research: {
    online_research: "Online research",
    tavily_api_key: "Tavily key",
    online_auto_use_as_context: "Research automatically",
    online_model: "Condensing model",
    online_max_sources: "Pages",
    online_timeout_sec: "Search time-out",
    online_context_max_chars: "Answer limit",
    tavily_api_url: "Tavily URL",
  },
  "Limits of notes": {
    notes_max_items: "Notes kept",
    notes_max_chars_per_note: "Characters per note",
    notes_max_total_chars: "Characters per prompt",
    notes_ttl_days: "Days to keep",
  },
  "Memory updates": { memory_autopatch: "Update automatically" },
  Traces: { trace: "Write traces", trace_raw: "Keep raw text", labels: "Labels" },
} satisfies Record<string, Partial<Record<SettingName, string>>>;

/** These are meant for the environment, and matter here only once they are set. */
export const SHOWN_IF_SET: SettingName[] = ["allowed_hosts", "protocol_version", "tavily_api_url"];

export const PLACEHOLDERS: Partial<Record<SettingName, string>> = {
  llm_api_url: "None: copy and paste",
  llm_model: "Type it, or list the models",
  check_command: "None: nothing runs",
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
