import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../protocol/sha256";
import { DAY } from "../../query/time-range";
import { blankTrace } from "../../traces/blank-trace";
import type { Trace, TraceAttempt, TraceFailure } from "../../traces/trace-format";

export interface Variety {
  /** The newest trace's time. Traces lie in the `days` before it. */
  now?: number;
  days?: number;
  /** The share of traces that hold a failure. */
  failing?: number;
  seed?: number;
  /** Gives most traces labels, one of which is unique to each. */
  labelled?: boolean;
  /** The share of traces that are results of an experiment. */
  experiments?: number;
}

const MODELS = [
  "scripted-large",
  "scripted-large",
  "scripted-fast",
  "scripted-fast",
  "Scripted-Coder-32B",
  "scripted:8b",
];
const FOLDERS = ["src", "src/api", "src/components", "lib", "lib/billing", "server/routes", "tests", "документы"];
const NOUNS =
  "retry cache session invoice parser router upload cart search token queue worker config logger schema mailer profile export webhook limiter".split(
    " ",
  );
const VERBS = [
  "Fix",
  "Rename",
  "Simplify",
  "Add a timeout to",
  "Log errors in",
  "Validate the input of",
  "Исправь",
  "修复",
];
const FAULTS: [code: string, cause: string | null, message: string][] = [
  ["ERR_EDIT_BEFORE_NOT_FOUND", "differs", "The nearest passage is 84% alike."],
  ["ERR_EDIT_ANCHOR_NOT_FOUND", "absent", "Nothing like the anchor is in the file."],
  ["ERR_EDIT_AMBIGUOUS", "repeated", "The text is near the anchor 3 times."],
  ["ERR_EDIT_BASE_MISMATCH", "stale", "The file has changed since it was read; the edits would still apply."],
  ["ERR_EDIT_BEFORE_NOT_FOUND", "whitespace", "The text differs from the file in its indentation alone."],
  ["ERR_EDIT_BEFORE_NOT_FOUND", "already_applied", "The new text is there already."],
  ["ERR_EDIT_BEFORE_NOT_FOUND", "outside_window", "The text lies 1,204 characters past the anchor's window."],
  ["ERR_EDIT_ANCHOR_NOT_FOUND", "lookalike", "The anchor has a curly quote where the file has a straight one."],
  ["ERR_EDIT_BASE_SHA256_INVALID", null, "base_sha256 is not 64 hex digits."],
  ["ERR_EDIT_SUSPICIOUS", "placeholder", "A comment stands in for 14 removed lines."],
  ["ERR_JSON_PARSE", null, "The reply is cut off inside a string."],
  ["ERR_EDIT_APPLY_FAILED", null, "The action has over 50 edits."],
  ["ERR_EDIT_NO_EDITS", null, "The action has no edits."],
  ["ERR_NON_UTF8_FILE", "encoding", "The file looks like windows-1251."],
];

/** Made-up numbers from 0 to 1 that depend on the seed alone. */
class Dice {
  constructor(private state: number) {}

  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  /** Early items come more often, as in real logs. */
  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() ** 1.7 * items.length)] as T;
  }
}

/** The n-th of an endless, repeatable series of invented traces, about 4 KB each. Their objects do not exist. */
export function variedTrace(n: number, variety: Variety = {}): Trace {
  const { now = Date.now(), days = 90, failing = 0.08, seed = 1, labelled = false, experiments = 0 } = variety;
  const hash = sha256(`${seed}:${n}`);
  const dice = new Dice(Number.parseInt(hash.slice(32, 40), 16));
  const id = hash.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const at = new Date(now - dice.below(days * DAY)).toISOString();
  const [noun, other] = [dice.pick(NOUNS), dice.pick(NOUNS)];
  const path = `${dice.pick(FOLDERS)}/${noun}-${other}.ts`;
  const anchor = `export function ${noun}${dice.below(500)}(`;
  const fails = dice.next() < failing;
  const isPlan = !fails && dice.next() < 0.3;
  const trace: Trace = {
    ...blankTrace(id, at, dice.pick(["session", "session", "session", "apply", "mcp"])),
    session_id: sha256(`${seed}:session:${n >> 2}`).slice(0, 12),
    scripted: true,
    mode: isPlan ? "plan" : "apply",
    goal: `${dice.pick(VERBS)} the ${noun} ${other} in ${path}`,
    summary: `Changes how the ${noun} handles a missing ${other}.`,
    model: dice.pick(MODELS),
    duration_ms: 800 + dice.below(20_000),
    outcome: isPlan ? "planned" : dice.pick(["applied", "applied", "applied", "previewed", "discarded", "no_changes"]),
    protocol_default: 3,
    protocol_attempts: ["v3"],
    notes_injected: dice.next() < 0.1,
    online_context_injected: dice.next() < 0.05,
    online_context_dropped: dice.next() < 0.01,
    schema_version: 3,
    config_snapshot: { protocol: 3, strict_json: true, normalize_eol: "keep", max_tokens: 16384, timeout_sec: 90 },
    context_stats: { context_files_count: 1 + dice.below(8), context_total_chars: dice.below(120_000) },
    cache_stats: { read_hits: dice.below(4), read_misses: dice.below(4) },
    input_log: hash,
    input_digest: hash,
  };
  const edits = [{ anchor, before: `const ${other} = null;`, after: `const ${other} = load(${noun});` }];
  const actions = isPlan ? [] : [{ kind: "EDIT_FILE", path, base_sha256: hash, edits }];
  trace.validated_json = { actions, summary: trace.summary };

  const attempt = (kind: string, protocol: number, fault?: (typeof FAULTS)[number]): void => {
    const failures: TraceFailure[] = fault
      ? [{ code: fault[0], cause: fault[1], message: fault[2], path, action_index: 0, edit_index: 0, anchor }]
      : [];
    if (failures[0]?.cause === "whitespace") failures[0].fix = { safe: true };
    const usage = { input_tokens: 1500 + dice.below(20_000), output_tokens: 100 + dice.below(1500) };
    const targets = isPlan ? [] : [{ path, sha256: hash, shown: null }];
    const stored = { prompt: hash, reply: hash, actions: hash };
    const made: TraceAttempt = {
      protocol,
      kind,
      ...stored,
      targets,
      started_at: at,
      duration_ms: 700,
      usage,
      failures,
    };
    trace.attempts.push(made);
    trace.events.push({ at, event: "LLM_REQUEST_SENT", model: trace.model }, { at, event: "LLM_RESPONSE_OK" });
    if (!fault) return;
    trace.events.push({ at, event: "VALIDATION_FAILED", code: fault[0] });
    if (!trace.error_codes.includes(fault[0])) trace.error_codes.push(fault[0]);
  };
  if (fails) playFailure(trace, dice, attempt, path);
  else attempt("initial", 3);

  trace.usage = {
    input_tokens: trace.attempts.reduce((sum, { usage }) => sum + (usage?.input_tokens ?? 0), 0),
    output_tokens: trace.attempts.reduce((sum, { usage }) => sum + (usage?.output_tokens ?? 0), 0),
  };
  if (trace.outcome === "applied" && dice.next() < 0.03) trace.undone_at = at;
  if (!isPlan && trace.outcome !== "failed" && trace.outcome !== "no_changes") {
    const context = Array.from(
      { length: 12 },
      (_, line) => `   const ${dice.pick(NOUNS)}${line} = await read(${noun});\n`,
    );
    const diff = `--- a/${path}\n+++ b/${path}\n@@ -10,13 +10,13 @@\n${context.join("")}-${edits[0]?.before}\n+${edits[0]?.after}\n`;
    const sizes = { bytes_before: 4000, bytes_after: 4010 };
    trace.files = [
      { path, kind: "EDIT_FILE", sha256_before: hash, sha256_after: hash, ...sizes, diff, notes: [], warnings: [] },
    ];
    trace.events.push({ at, event: "PREVIEW_READY", files: 1 });
  }
  if (labelled && dice.next() < 0.9) {
    trace.labels = { env: dice.pick(["dev", "ci", "Prod"]), team: dice.pick(NOUNS.slice(0, 5)), request: id };
  }
  if (dice.next() < experiments) {
    trace.experiment = dice.pick(["nightly", "New prompt"]);
    trace.variant = dice.pick(["a", "b"]);
  }
  return trace;
}

/** Writes traces `first` to `first + count - 1` of the series into a workspace, each with its own time as the file's. */
export function writeVariedTraces(root: string, count: number, variety: Variety = {}, first = 0): void {
  const folder = join(root, ".papa-yu", "traces");
  mkdirSync(folder, { recursive: true });
  const fixed = { now: Date.now(), ...variety };
  for (let n = first; n < first + count; n++) {
    const trace = variedTrace(n, fixed);
    const file = join(folder, `${trace.trace_id}.json`);
    writeFileSync(file, `${JSON.stringify(trace, null, 2)}\n`);
    utimesSync(file, new Date(trace.created_at), new Date(trace.created_at));
  }
}

function playFailure(
  trace: Trace,
  dice: Dice,
  attempt: (kind: string, protocol: number, fault?: (typeof FAULTS)[number]) => void,
  path: string,
): void {
  const first = dice.pick(FAULTS);
  attempt("initial", 3, first);
  if (first[1] === "whitespace" || first[1] === "lookalike") {
    attempt("local_repair", 3);
    trace.recovered_by = "local_repair";
    return;
  }
  let last = first;
  if (first[0] !== "ERR_EDIT_SUSPICIOUS") {
    trace.protocol_repair_attempt = 0;
    trace.repair_injected_sha256 = first[0].includes("_BASE_");
    trace.repair_injected_paths = trace.repair_injected_sha256 ? [path] : [];
    if (dice.next() < 0.55) {
      attempt("repair", 3);
      trace.recovered_by = "repair";
      return;
    }
    last = dice.next() < 0.6 ? first : dice.pick(FAULTS);
    attempt("repair", 3, last);
    trace.protocol_repair_attempt = 1;
    trace.protocol_attempts = ["v3", "v2"];
    trace.protocol_fallback_attempted = true;
    trace.protocol_fallback_reason = last[0];
    trace.protocol_fallback_stage = "apply";
    if (dice.next() < 0.45) {
      attempt("fallback", 2);
      trace.recovered_by = "fallback";
      return;
    }
    last = ["ERR_PATCH_APPLY_FAILED", "differs", "Hunk 1 matches no place in the file."];
    attempt("fallback", 2, last);
  }
  trace.outcome = "failed";
  trace.error_code = last[0];
  trace.error_message = last[2];
}
