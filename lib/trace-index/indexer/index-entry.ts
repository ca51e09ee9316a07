import type { Problem } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { totalUsage } from "../../protocol/usage";
import { foldCase } from "../../query/filter";
import { episodeOf } from "../../story/episode";
import type { Trace } from "../../traces/trace-format";
import { codesOf, factsOf, failureKindsOf, failureWith, labelsOf, pathsOf, searchedWordsOf, toSqlText } from "../facts";
import { COLUMNS, type Columns } from "../tables";

/** `pid` marks a run under way, whose process may die without its file changing. */
export type TermKey = "code" | "cause" | "path" | "failed_path" | "session" | "id" | "label" | "pid";

/** All that the index keeps of one trace. It is JSON already, which is how a batch passes to SQLite. */
interface IndexEntry {
  /** An array, in the order of `COLUMNS`. */
  columns: string;
  /** An object. Traces with the same facts share a profile. */
  facts: string;
  /** Each an array of key, value, the value as written, time, and whether an experiment made the trace. */
  terms: string[];
  /** Also among the terms. */
  labels: string[];
  /** A string. */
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
  // A list shows the first code, and this stands beside it.
  const failure = failureWith(trace.attempts, trace.error_codes[0]);
  const failedAttempts = trace.attempts.filter(({ failures }) => failures.length > 0);
  const spent = tokensOf(trace.usage ? [trace] : trace.attempts);
  const isAllWasted = trace.outcome === "failed" || trace.outcome === "rolled_back";
  const wasted = isAllWasted ? spent : tokensOf("not_run" in facts ? [] : failedAttempts);
  const createdAt = clamp(Date.parse(trace.created_at), LAST_INSTANT);
  const episode = { ...episodeOf(trace), at: createdAt };
  const columns: Columns = {
    trace_id: trace.trace_id,
    created_at: createdAt,
    protocol_attempts: facts.protocol_attempts?.join(",") ?? "",
    repair_injected_sha256: trace.repair_injected_sha256,
    online_context_injected: trace.online_context_injected,
    session_id: orNull(trace.session_id),
    goal: toSqlText(trace.goal || trace.summary),
    error_code: orNull(trace.error_code),
    error_codes: JSON.stringify(codesOf(trace)),
    cause: orNull(failure?.cause),
    message: orNull(failure?.message ?? trace.error_message ?? trace.damage?.[0]?.message),
    path: orNull(failure?.path ?? paths.all[0]),
    path_count: paths.all.length,
    tokens: spent.all,
    failed_tokens: wasted.all,
    duration_ms: trace.duration_ms === null ? null : clamp(trace.duration_ms, MAX_INT),
    input_digest: trace.input_digest,
    cached_tokens: spent.cached,
    failed_cached_tokens: wasted.cached,
    failures: JSON.stringify(failureKindsOf(trace)),
    request_digest: episode.request && !trace.session_id ? sha256(trace.goal).slice(0, 16) : null,
    episode: trace.session_id && !trace.experiment ? JSON.stringify(episode) : null,
  };

  const terms: IndexEntry["terms"] = [];
  const inExperiment = "experiment" in facts;
  const add = (key: TermKey, texts: (string | null)[] = []): void => {
    for (const text of texts) {
      if (!text) continue;
      const value = foldCase(text);
      terms.push(JSON.stringify([key, value, value === text ? null : text, columns.created_at, inExperiment]));
    }
  };
  add("code", facts.code);
  add("cause", facts.cause);
  add("path", paths.all);
  add("failed_path", paths.failed);
  add("session", [columns.session_id]);
  const labels = labelsOf(trace);
  add("label", labels);
  // Any other id is found through the index on its own column.
  if (foldCase(trace.trace_id) !== trace.trace_id) add("id", [trace.trace_id]);
  if (trace.outcome === "running" && trace.pid !== undefined) add("pid", [String(trace.pid)]);

  return {
    columns: JSON.stringify(COLUMNS.map((name) => columns[name])),
    facts: JSON.stringify(facts),
    terms,
    labels,
    words: JSON.stringify(searchedWordsOf(trace, paths.all)),
  };
}

function tokensOf(spenders: Pick<Trace, "usage">[]): { all: number; cached: number } {
  const {
    input_tokens = 0,
    output_tokens = 0,
    cached_tokens = 0,
  } = totalUsage(spenders.map(({ usage }) => usage)) ?? {};
  return { all: clamp(input_tokens + output_tokens, MAX_INT), cached: clamp(cached_tokens, MAX_INT) };
}

function clamp(value: number, most: number): number {
  return Math.min(Math.max(Math.round(value) || 0, 0), most);
}

function orNull(text: string | null | undefined): string | null {
  return text ? toSqlText(text) : null;
}
