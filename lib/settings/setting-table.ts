import type { ProtocolVersion } from "../protocol/reply";

/** How a setting's text is read. */
export interface ValueKind<T> {
  /** Ends the sentence "… must be …". */
  expected: string;
  /** Undefined for a text that is no such value. */
  parse(text: string): T | undefined;
}

const BOOLEAN: ValueKind<boolean> = {
  expected: "1, true, yes, 0, false or no",
  parse: (text) => (/^(1|true|yes)$/i.test(text) ? true : /^(0|false|no)$/i.test(text) ? false : undefined),
};

export const TEXT: ValueKind<string> = {
  expected: "text with no NUL",
  parse: (text) => (text.includes("\0") ? undefined : text),
};

/** What a user calls a model, a prompt or an experiment. It needs no quotes in a shell, a query or an address. */
export const NAME: ValueKind<string> = {
  expected: 'up to 60 letters, digits, ".", "_" and "-", starting with a letter or digit',
  parse: (text) => (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,59}$/u.test(text) ? text.normalize("NFC") : undefined),
};

// Anything else can't go in a header, and the error that says so would quote the key.
export const KEY: ValueKind<string> = {
  expected: "printable ASCII with no spaces",
  parse: (text) => (/^[!-~]+$/.test(text) ? text : undefined),
};

export const WEB_ADDRESS: ValueKind<string> = {
  expected: "an http:// or https:// URL with no user name or password",
  parse(text) {
    if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return undefined;
    const { username, password } = new URL(text);
    return username || password ? undefined : text;
  },
};

export const TEMPERATURE: ValueKind<number> = {
  expected: "a number from 0 to 2",
  parse: (text) => (/^\d*\.?\d+$/.test(text) && Number(text) <= 2 ? Number(text) : undefined),
};

const PROTOCOL: ValueKind<ProtocolVersion> = {
  expected: "1, 2 or 3",
  parse: (text) => (/^v?[123]$/i.test(text) ? (Number(text.at(-1)) as ProtocolVersion) : undefined),
};

function oneOf<const Choice extends string>(choices: readonly Choice[]): ValueKind<Choice> {
  return {
    expected: `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`,
    parse: (text) => choices.find((choice) => choice === text.toLowerCase()),
  };
}

const HOSTS: ValueKind<string[]> = {
  expected: "a list of host:port names, separated by commas",
  parse(text) {
    const hosts = text.toLowerCase().match(/[^\s,]+/g) ?? [];
    return hosts.every((host) => /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/.test(host)) ? [...hosts] : undefined;
  },
};

/** `key=value`. The value may be empty, which makes a tag. */
export function isLabel(text: string): boolean {
  return /^[^\s=,\p{Cc}]+=\P{Cc}*$/u.test(text);
}

const LABEL_LIST: ValueKind<string[]> = {
  expected: "a list of key=value labels, separated by commas",
  parse(text) {
    const labels = text.split(",").flatMap((label) => label.trim() || []);
    return labels.every(isLabel) ? labels : undefined;
  },
};

function wholeNumber(least: number, most: number): ValueKind<number> {
  return {
    expected: `a whole number from ${least} to ${most}`,
    parse: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
  };
}

interface Definition<T> {
  kind: ValueKind<T>;
  default: T;
  description: string;
}

function withDefault<T>(kind: ValueKind<T>, value: NoInfer<T>, description: string): Definition<T> {
  return { kind, default: value, description };
}

function optional<T>(kind: ValueKind<T>, description: string): Definition<T | null> {
  return { kind, default: null, description };
}

export const MODEL_APIS = ["chat", "anthropic", "responses"] as const;
const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const SECONDS = wholeNumber(1, 86_400);
const AMOUNT = wholeNumber(1, 100_000_000);

/** Every setting, by its variable's name in lower case without `PAPAYU_`. It does no I/O, so pages can import it. */
export const SETTINGS = {
  llm_api_url: optional(WEB_ADDRESS, "The model server's base URL, or the full URL of its endpoint."),
  llm_api: withDefault(oneOf(MODEL_APIS), "chat", "The API to speak: chat, anthropic or responses."),
  llm_api_key: optional(KEY, "The model server's key. Local servers need none."),
  llm_model: optional(TEXT, "The model's name, as its server spells it."),
  llm_strict_json: withDefault(BOOLEAN, true, "Send the reply's JSON Schema, and step down where it is refused."),
  llm_max_tokens: withDefault(AMOUNT, 64_000, "The longest reply in tokens, reasoning included."),
  llm_effort: optional(oneOf(EFFORTS), "How hard a reasoning model thinks. Unset, the server chooses."),
  llm_temperature: optional(TEMPERATURE, "The sampling temperature, from 0 to 2. Unset, the server chooses."),
  llm_timeout_sec: withDefault(SECONDS, 600, "How many seconds the model may be silent, or think unseen."),
  prompt: withDefault(NAME, "default", "The saved prompt that sessions use."),
  protocol_version: optional(PROTOCOL, "The edit protocol: 1, 2 or 3. It wins over the default protocol."),
  protocol_default: withDefault(PROTOCOL, 3, "The edit protocol to use when no version is set."),
  protocol_fallback_to_v1: withDefault(BOOLEAN, true, "Let a failed v2 run fall back to v1."),
  local_repair: withDefault(BOOLEAN, true, "In sessions, mend misses that have a safe fix without asking the model."),
  normalize_eol: withDefault(
    oneOf(["keep", "lf"]),
    "keep",
    "Keep each line's ending (keep), or write LF throughout (lf).",
  ),
  check_command: optional(TEXT, "A shell command to run after each write. It wins over a workspace's chosen check."),
  check_timeout_sec: withDefault(SECONDS, 300, "How many seconds the check may run."),
  trace: withDefault(BOOLEAN, true, "Write a trace of each run."),
  trace_raw: withDefault(BOOLEAN, true, "Keep the text of files, prompts and replies in traces. Replay needs it."),
  context_auto_files: withDefault(wholeNumber(0, 50), 10, "How many files are picked for a request. 0 picks none."),
  labels: withDefault(LABEL_LIST, [], "Labels for each new trace, such as env=ci,team=web."),
  context_max_files: withDefault(AMOUNT, 8, "The most files that the model may hold whole at its own request."),
  context_max_file_chars: withDefault(
    AMOUNT,
    20_000,
    "The most characters of one file, unless it was named or asked for.",
  ),
  context_max_total_chars: withDefault(AMOUNT, 120_000, "The most characters of context in a prompt."),
  context_max_rounds: withDefault(wholeNumber(0, 100), 8, "How often the model may ask for more context in one run."),
  memory_autopatch: withDefault(BOOLEAN, false, "Store what the model proposes for project memory without asking."),
  online_research: withDefault(BOOLEAN, false, "Allow web searches through Tavily."),
  online_auto_use_as_context: withDefault(BOOLEAN, false, "Search unasked when a run needs it, then try again."),
  tavily_api_key: optional(KEY, "The key for Tavily."),
  tavily_api_url: withDefault(WEB_ADDRESS, "https://api.tavily.com", "Tavily's base URL."),
  online_model: optional(TEXT, "The model that condenses web pages. Unset, it is the main model."),
  online_max_sources: withDefault(wholeNumber(1, 20), 5, "The most pages in a search, up to 20."),
  online_timeout_sec: withDefault(SECONDS, 20, "How many seconds a search may take."),
  online_context_max_chars: withDefault(AMOUNT, 8000, "The most characters of a research answer in a prompt."),
  notes_max_items: withDefault(
    AMOUNT,
    50,
    "The most notes to keep. Keeping another then deletes old ones, after asking.",
  ),
  notes_max_chars_per_note: withDefault(AMOUNT, 800, "The most characters in one note."),
  notes_max_total_chars: withDefault(AMOUNT, 4000, "The most characters of notes in a prompt."),
  notes_ttl_days: withDefault(wholeNumber(1, 36_500), 30, "How many days a note lasts, unless it is pinned."),
  allowed_hosts: withDefault(HOSTS, [], "More host:port names for the web app, separated by commas."),
};

export type SettingName = keyof typeof SETTINGS;

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

/** Each key, and the setting that holds the URL it is sent to. */
export const URL_OF_KEY = { llm_api_key: "llm_api_url", tavily_api_key: "tavily_api_url" } as const;

export const KEY_NAMES = Object.keys(URL_OF_KEY) as (keyof typeof URL_OF_KEY)[];

export function variableOf(name: SettingName): string {
  return `PAPAYU_${name.toUpperCase()}`;
}
