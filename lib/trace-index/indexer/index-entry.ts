import { sha256 } from "../../protocol/sha256";
import { totalUsage } from "../../protocol/usage";
import { foldCase } from "../../query/filter";
import { type Cost, episodeOf } from "../../story/episode";
import { traceReader } from "../../traces/read-trace";
import type { Trace, TraceFailure } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { codesOf, factsOf, failureKindsOf, failureWith, labelsOf, pathsOf, searchedWordsOf, toSqlText } from "../facts";
import { type Batch, NewRows } from "./new-rows";
import type { FileStat } from "./stat-files";

/** What a list shows of a trace, besides its facts and what is counted. */
export interface Listed extends Pick<Trace, "error_code" | "error_codes" | "duration_ms"> {
  /** The request, or the reply's summary where there was none. */
  goal: string;
  /** Each code and cause that any attempt met. */
  failures: Pick<TraceFailure, "code" | "cause">[];
  /** Of the failure that says most. With none, the message is that of its damage. */
  cause: string | null;
  message: string | null;
  /** That failure's file, else the first of the `path_count` that the run touched. */
  path: string | null;
  path_count: number;
}

/** What figures need of a trace besides its facts. A reader loads this for every trace, and an array is read fastest. */
export type Counted = [
  /** Alike for the traces of one request that have no session. */
  request: string | null,
  labels: string[],
  tokens: number,
  cachedTokens: number,
  wastedTokens: number,
  wastedCachedTokens: number,
];

const LAST_INSTANT = Date.UTC(9000, 0);
const MAX_INT = 2 ** 31 - 1;

/** Each stamp is from before the read, so a file that changes in between is read again after the next scan. */
export function readFiles(ws: Workspace, files: FileStat[]): Batch {
  const readTrace = traceReader(ws);
  const rows = new NewRows();
  const profiles = new Map<string, number>();
  const profileIdOf = (facts: string): number => {
    const id = profiles.get(facts) ?? Number.parseInt(sha256(facts).slice(0, 13), 16);
    if (!profiles.has(facts)) rows.add("profiles", { id, facts });
    profiles.set(facts, id);
    return id;
  };
  for (const [at, { id, stamp }] of files.entries()) {
    if (stamp === null) continue;
    const read = readTrace(id);
    const problem = read.ok ? null : read;
    if (problem?.code === "ERR_NOT_FOUND") continue;
    const rowid = at + 1;
    rows.add("files", { rowid, trace_id: id, stamp, code: problem?.code ?? null, reason: orNull(problem?.message) });
    if (read.ok) addTrace(rows, rowid, read.value.trace, profileIdOf);
  }
  return rows.batchFor(files.map(({ id }) => id));
}

function addTrace(rows: NewRows, rowid: number, trace: Trace, profileIdOf: (facts: string) => number): void {
  const facts = factsOf(trace);
  const paths = pathsOf(trace);
  const labels = labelsOf(trace);
  // A list shows the first code, and this stands beside it.
  const failure = failureWith(trace.attempts, trace.error_codes[0]);
  const failedAttempts = facts.not_run ? [] : trace.attempts.filter(({ failures }) => failures.length > 0);
  const spent = costOf(trace.usage ? [trace] : trace.attempts);
  const wasted = trace.outcome === "failed" || trace.outcome === "rolled_back" ? spent : costOf(failedAttempts);
  const episode = episodeOf(trace);
  episode.at = clamp(episode.at, LAST_INSTANT);
  const request = episode.request && !trace.session_id ? sha256(trace.goal).slice(0, 16) : null;
  const counted: Counted = [request, labels, spent.tokens, spent.cached_tokens, wasted.tokens, wasted.cached_tokens];
  const session_id = orNull(trace.session_id);
  const listed: Listed = {
    goal: toSqlText(trace.goal || trace.summary),
    error_code: orNull(trace.error_code),
    error_codes: codesOf(trace),
    failures: failureKindsOf(trace),
    cause: orNull(failure?.cause),
    message: orNull(failure?.message ?? trace.error_message ?? trace.damage?.[0]?.message),
    path: orNull(failure?.path ?? paths.all[0]),
    path_count: paths.all.length,
    duration_ms: trace.duration_ms === null ? null : clamp(trace.duration_ms, MAX_INT),
  };

  const isTold = session_id !== null && !trace.experiment;
  rows.add("traces", {
    rowid,
    profile_id: profileIdOf(JSON.stringify(facts)),
    created_at: episode.at,
    session_id,
    protocol_attempts: facts.protocol_attempts?.join() ?? "",
    repair_injected_sha256: trace.repair_injected_sha256,
    online_context_injected: trace.online_context_injected,
    input_digest: trace.input_digest,
    counted,
    listed,
    episode: isTold ? episode : null,
  });
  if (isTold) rows.add("stale_sessions", { session_id });
  rows.add("trace_words", { rowid, words: searchedWordsOf(trace, paths.all) });

  const addTerm = (key: string, text: string): void => {
    const value = foldCase(text);
    const written = value === text ? null : text;
    rows.add("trace_terms", { key, value, trace: rowid, written, in_experiment: "experiment" in facts });
  };
  for (const path of paths.all) addTerm("path", path);
  for (const path of paths.failed) addTerm("failed_path", path);
  for (const label of labels) addTerm("label", label);
  for (const code of facts.code ?? []) addTerm("code", code);
  for (const cause of facts.cause ?? []) addTerm("cause", cause);
  // The process of a run under way may die without its file changing.
  if (trace.outcome === "running" && trace.pid !== undefined) addTerm("pid", String(trace.pid));
}

function costOf(spenders: Pick<Trace, "usage">[]): Cost {
  const usage = totalUsage(spenders.map((spender) => spender.usage));
  const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
  return { tokens: clamp(tokens, MAX_INT), cached_tokens: clamp(usage?.cached_tokens ?? 0, MAX_INT) };
}

function clamp(value: number, most: number): number {
  return Math.min(Math.max(Math.round(value) || 0, 0), most);
}

function orNull(text: string | null | undefined): string | null {
  return text ? toSqlText(text) : null;
}
