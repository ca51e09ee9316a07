import type { Problem } from "../protocol/result";
import { fold } from "../query/filter";
import type { Trace } from "../traces/trace-format";
import { codesOf, factsOf, leadingFailureOf, pathsOf, searchedWordsOf, storableText } from "./facts";
import type { Trace as TraceRecord } from "./generated/client";

/** `digest` joins a trace to its golden. `pid` marks a run under way, whose process may die with no trace of it. */
export type TermKey = "code" | "cause" | "path" | "failed_path" | "session" | "id" | "digest" | "pid";

export type Columns = Omit<TraceRecord, "id" | "trace_id" | "stamp" | "profile_id" | "created_at"> & {
  created_at: number;
};

/** All that the index keeps of one trace. */
export interface IndexEntry {
  columns: Columns;
  /** JSON. Traces with the same facts share a profile. */
  facts: string;
  terms: [key: TermKey, value: string, label: string | null][];
  words: string;
}

/** What has become of one file in the traces folder. */
export type FileState =
  | { type: "trace"; id: string; stamp: number; entry: IndexEntry }
  | { type: "unreadable"; id: string; stamp: number; problem: Problem }
  | { type: "gone"; id: string };

const LAST_INSTANT = Date.UTC(9000, 0);
const MAX_INT = 2 ** 31 - 1;

export function indexEntryOf(trace: Trace): IndexEntry {
  const facts = factsOf(trace);
  const paths = pathsOf(trace);
  const failure = leadingFailureOf(trace);
  const failedAttempts = trace.attempts.filter(({ failures }) => failures.length > 0);
  const columns: Columns = {
    created_at: within(Date.parse(trace.created_at), LAST_INSTANT),
    protocol_attempts: facts.protocol_attempts?.join(",") ?? "",
    repair_injected_sha256: trace.repair_injected_sha256,
    online_context_injected: trace.online_context_injected,
    session_id: orNull(trace.session_id),
    goal: storableText(trace.goal || trace.summary),
    error_code: orNull(trace.error_code),
    error_codes: JSON.stringify(codesOf(trace)),
    cause: orNull(failure?.cause),
    message: orNull(failure?.message ?? trace.error_message),
    path: orNull(failure?.path ?? paths.all[0]),
    path_count: paths.all.length,
    tokens: tokensOf(trace.usage ? [trace] : trace.attempts),
    failed_tokens: tokensOf(failedAttempts),
    duration_ms: trace.duration_ms === null ? null : within(trace.duration_ms, MAX_INT),
    input_digest: trace.input_digest,
  };

  const terms: IndexEntry["terms"] = [];
  const add = (key: TermKey, labels: (string | null)[] = []): void => {
    for (const label of labels) {
      if (!label) continue;
      const value = fold(label);
      terms.push([key, value, value === label ? null : label]);
    }
  };
  add("code", facts.code);
  add("cause", facts.cause);
  add("path", paths.all);
  add("failed_path", paths.failed);
  add("session", [columns.session_id]);
  add("id", [trace.trace_id]);
  add("digest", [trace.input_digest]);
  if (trace.outcome === "running" && trace.pid !== undefined) add("pid", [String(trace.pid)]);

  return { columns, facts: JSON.stringify(facts), terms, words: searchedWordsOf(trace, paths.all) };
}

function tokensOf(spenders: Pick<Trace, "usage">[]): number {
  const sum = spenders.reduce((total, { usage }) => total + (usage ? usage.input_tokens + usage.output_tokens : 0), 0);
  return within(sum, MAX_INT);
}

function within(value: number, most: number): number {
  return Math.min(Math.max(Math.round(value) || 0, 0), most);
}

function orNull(text: string | null | undefined): string | null {
  return text ? storableText(text) : null;
}
