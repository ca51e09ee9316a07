import { DAMAGE_KINDS } from "../engine/damage";
import { ORIGINS } from "../engine/origin/origins";
import { OUTCOMES } from "../protocol/outcomes";

interface KeyInfo {
  description: string;
  /** Where a key has these values and no others, any other is an error. */
  values?: readonly string[];
}

const BOOLEAN = ["true", "false"] as const;

/** How an APPLY run that has ended went. Only the first three are successes. */
export const RESULTS = ["first_try", "repaired", "fell_back", "failed", "no_changes", "unknown"] as const;

export type RunResult = (typeof RESULTS)[number];

/** What became of a miss, by what next wrote its file in the same session. */
export const RESOLUTIONS = {
  retried: "A later edit of the file landed.",
  rewritten: "The file was then written whole.",
  shell: "The agent gave up, and wrote the file by a shell command.",
  open: "The session never wrote the file afterwards.",
} as const;

export type Resolution = keyof typeof RESOLUTIONS;

/** Every key of the query language. The parser, completion and the error for an unknown key all read this table. */
export const QUERY_KEYS = {
  code: { description: "An error code met in any attempt, or the reason for a fallback" },
  cause: { description: "Why an edit missed" },
  origin: { description: "Where a miss came from", values: Object.keys(ORIGINS) },
  damage: { description: "What a change that matched broke", values: Object.keys(DAMAGE_KINDS) },
  resolution: { description: "What became of a miss in its session", values: Object.keys(RESOLUTIONS) },
  // Not a flag: a trace with no damage, or whose file's later text is unknown, has neither value.
  mended: { description: "A later edit mended the damage", values: ["true", "false"] },
  outcome: { description: "How the run ended", values: OUTCOMES },
  result: { description: "How an APPLY run that has ended went", values: RESULTS },
  recovered_by: { description: "What saved the run", values: ["local_repair", "repair", "fallback"] },
  mode: { description: "The kind of run", values: ["plan", "apply", "online"] },
  model: { description: "The model's name" },
  path: { description: "A file that the reply touched" },
  failed_path: { description: "A file in which an attempt failed" },
  session: { description: "The session's id" },
  id: { description: "The trace's id" },
  source: { description: "What wrote the trace" },
  file_text: {
    description: "How sure an imported edit's file text is",
    values: ["exact", "rebuilt", "partial", "unknown"],
  },
  label: { description: "A label, as key=value, or its key alone" },
  experiment: { description: "The experiment whose results to list" },
  prompt: { description: "The prompt's name, or name@digest for one wording of it" },
  variant: { description: "The variant of an experiment whose results to list" },
  protocol_attempts: { description: "A protocol that the run tried, such as v2" },
  protocol_fallback_reason: { description: "The code that caused a fallback" },
  protocol_fallback_attempted: { description: "The run fell back to an older protocol", values: BOOLEAN },
  repair_attempted: { description: "The model was asked to repair its reply", values: BOOLEAN },
  repair_injected_sha256: { description: "A repair prompt carried a fresh hash", values: BOOLEAN },
  online_context_injected: { description: "The prompt held online research", values: BOOLEAN },
  online_context_dropped: { description: "Online research did not fit the prompt", values: BOOLEAN },
  notes_injected: { description: "The prompt held notes", values: BOOLEAN },
  not_run: { description: "An agent's call was turned down, or never ran", values: BOOLEAN },
  unanswered: { description: "The network, the server or the account stopped the run", values: BOOLEAN },
  safe_fix: { description: "Every failure of some attempt has a safe fix", values: BOOLEAN },
  note: { description: "Words in your note on the trace" },
  reviewed: { description: "You marked the trace as reviewed", values: BOOLEAN },
  golden: { description: "A golden pins this run", values: BOOLEAN },
  replayable: { description: "The trace holds all that a replay needs", values: BOOLEAN },
  scripted: { description: "The replies came from a sample's script", values: BOOLEAN },
  undone: { description: "The change was undone", values: BOOLEAN },
  since: { description: "From an age (30m, 12h, 7d, 2w), a UTC day or an ISO time on" },
  until: { description: "Up to an age or an ISO time, or to the end of a UTC day" },
} as const satisfies Record<string, KeyInfo>;

export type QueryKey = keyof typeof QUERY_KEYS;

export const KEY_NAMES = Object.keys(QUERY_KEYS) as QueryKey[];

export function isQueryKey(text: string): text is QueryKey {
  return Object.hasOwn(QUERY_KEYS, text);
}

export function isTimeKey(key: string): key is "since" | "until" {
  return key === "since" || key === "until";
}

export function isFlag(key: QueryKey): boolean {
  return fixedValuesOf(key) === BOOLEAN;
}

/** All the values that a key can have, or null where they depend on the traces. */
export function fixedValuesOf(key: QueryKey): readonly string[] | null {
  const info: KeyInfo = QUERY_KEYS[key];
  return info.values ?? null;
}
