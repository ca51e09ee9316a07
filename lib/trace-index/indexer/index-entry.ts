import type { Problem } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { totalUsage } from "../../protocol/usage";
import { foldCase } from "../../query/filter";
import { type Cost, episodeOf } from "../../story/episode";
import { readTrace } from "../../traces/read-trace";
import type { Trace, TraceFailure } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { codesOf, factsOf, failureKindsOf, failureWith, labelsOf, pathsOf, searchedWordsOf, toSqlText } from "../facts";
import type { FileStat } from "./stat-files";

/** The fields of a trace that a list shows as they are. */
type PlainFields = Pick<
  Trace,
  "trace_id" | "scripted" | "mode" | "outcome" | "recovered_by" | "repair_injected_sha256" | "online_context_injected"
>;

/** What a list shows of a trace, as far as that depends on its file alone. Texts are cut at 500 characters. */
export interface ListedTrace extends PlainFields, Cost {
  created_at: string;
  session_id: string | null;
  source: string;
  model: string | null;
  /** The request, or the reply's summary where there was none. */
  goal: string;
  undone: boolean;
  error_code: string | null;
  error_codes: string[];
  /** Each code and cause that any attempt met. */
  failures: Pick<TraceFailure, "code" | "cause">[];
  /** Of the failure that says most. With none, the message is that of its damage. */
  cause: string | null;
  message: string | null;
  /** The kinds of damage that it did. */
  damage: string[];
  /** That failure's file, else the first of the `path_count` that the run touched. */
  path: string | null;
  path_count: number;
  protocol_attempts: string[];
  duration_ms: number | null;
  replayable: boolean;
  labels: Record<string, string>;
  experiment: string | null;
  variant: string | null;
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

/** All that the index keeps of one trace. The fields are described in prisma/schema.prisma. */
export interface IndexEntry {
  facts: string;
  columns: { session_id: string | null; episode: string | null } & Record<string, string | number | null>;
  /** The key `pid` marks a run under way, whose process may die without its file changing. */
  terms: [key: string, value: string, written: string | null, in_experiment: number][];
  words: string;
}

/** A file that was read. One with neither an entry nor a problem is gone. */
export interface ReadFile extends Pick<FileStat, "id" | "stamp"> {
  entry?: IndexEntry;
  problem?: Problem;
}

const LAST_INSTANT = Date.UTC(9000, 0);
const MAX_INT = 2 ** 31 - 1;

/** Each stamp is from before the read, so a file that changes in between is read again after the next scan. */
export function readFiles(ws: Workspace, files: FileStat[]): ReadFile[] {
  return files.map(({ id, stamp }) => {
    const read = stamp === null ? null : readTrace(ws, id);
    if (read?.ok) return { id, stamp, entry: indexEntryOf(read.value.trace) };
    return { id, stamp, problem: read && read.code !== "ERR_NOT_FOUND" ? read : undefined };
  });
}

function indexEntryOf(trace: Trace): IndexEntry {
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
  const listed: ListedTrace = {
    trace_id: trace.trace_id,
    created_at: new Date(episode.at).toISOString(),
    session_id: orNull(trace.session_id),
    source: toSqlText(trace.source),
    scripted: trace.scripted,
    mode: trace.mode,
    model: orNull(trace.model),
    goal: toSqlText(trace.goal || trace.summary),
    outcome: trace.outcome,
    undone: "undone" in facts,
    error_code: orNull(trace.error_code),
    error_codes: codesOf(trace),
    failures: failureKindsOf(trace),
    cause: orNull(failure?.cause),
    message: orNull(failure?.message ?? trace.error_message ?? trace.damage?.[0]?.message),
    damage: facts.damage ?? [],
    path: orNull(failure?.path ?? paths.all[0]),
    path_count: paths.all.length,
    recovered_by: trace.recovered_by,
    protocol_attempts: facts.protocol_attempts ?? [],
    repair_injected_sha256: trace.repair_injected_sha256,
    online_context_injected: trace.online_context_injected,
    tokens: spent.tokens,
    cached_tokens: spent.cached_tokens,
    duration_ms: trace.duration_ms === null ? null : clamp(trace.duration_ms, MAX_INT),
    replayable: "replayable" in facts,
    labels: Object.fromEntries(labels.map((label) => label.split(/=(.*)/s))),
    experiment: orNull(trace.experiment),
    variant: orNull(trace.variant),
  };

  const terms: IndexEntry["terms"] = [];
  const add = (key: string, text: string): void => {
    const value = foldCase(text);
    terms.push([key, value, value === text ? null : text, Number("experiment" in facts)]);
  };
  for (const path of paths.all) add("path", path);
  for (const path of paths.failed) add("failed_path", path);
  for (const label of labels) add("label", label);
  if (listed.session_id) add("session", listed.session_id);
  // Any other id is found through its file's row.
  if (foldCase(trace.trace_id) !== trace.trace_id) add("id", trace.trace_id);
  if (trace.outcome === "running" && trace.pid !== undefined) add("pid", String(trace.pid));

  const columns = {
    created_at: episode.at,
    session_id: listed.session_id,
    protocol_attempts: listed.protocol_attempts.join(),
    repair_injected_sha256: Number(trace.repair_injected_sha256),
    online_context_injected: Number(trace.online_context_injected),
    input_digest: orNull(trace.input_digest),
    counted: JSON.stringify(counted),
    listed: JSON.stringify(listed),
    episode: trace.session_id && !trace.experiment ? JSON.stringify(episode) : null,
  };
  return { facts: JSON.stringify(facts), columns, terms, words: searchedWordsOf(trace, paths.all) };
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
