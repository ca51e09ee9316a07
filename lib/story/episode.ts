import { shorten } from "../protocol/unicode";
import { actionsIn, textIn } from "../traces/loose-json";
import { hasLanded } from "../traces/read-trace";
import type { Outcome, Trace, TraceFailure } from "../traces/trace-format";
import { hasRequest } from "./requests";

/** Tokens, with the part of them that was read from a cache. */
export interface Cost {
  tokens: number;
  cached_tokens: number;
}

export interface Episode extends Cost {
  trace_id: string;
  at: number;
  source: string;
  /** Null where the trace came with none. */
  request: string | null;
  edits: Edit[];
  check: { command: string; passed: boolean } | null;
}

/** One reply that proposed a change, or one edit call of an agent: as much of it as a session's story needs. */
export interface Edit extends Cost {
  /** Its place among its trace's attempts. */
  attempt: number;
  /** Those in which it failed come first. */
  paths: string[];
  /** Those of them that it replaces whole, deletes or moves away. */
  whole: string[];
  miss: Pick<TraceFailure, "code" | "cause" | "origin" | "path"> | null;
  /** What became of it, if it did not miss. */
  outcome: Outcome;
  /** It was written, and stayed. */
  landed: boolean;
  damage: { kind: string; path: string }[];
  duration_ms: number;
}

/** The faults of a network, an account or a disk. No edit missed there. */
const NOT_A_MISS = /^ERR_(LLM_|IO$|BUSY$|CHECK_FAILED$)/;
const WHOLE_FILE_KINDS = ["CREATE_FILE", "UPDATE_FILE", "DELETE_FILE", "MOVE_FILE"];
const MAX_PATHS = 200;
const MAX_REQUEST_CHARS = 200;

/** An agent's call that the user or a permission turned down, or that never ran. It says nothing of the model. */
export function wasNotRun({ outcome, agent }: Trace): boolean {
  return outcome === "discarded" && agent !== undefined;
}

/** What a trace adds to its session's story. The index keeps this, so that telling a story opens no trace. */
export function episodeOf(trace: Trace): Episode {
  const { trace_id, created_at, source, goal, check } = trace;
  const edits = editsOf(trace);
  const paths = edits.flatMap((edit) => edit.paths);
  return {
    trace_id,
    at: Date.parse(created_at),
    source,
    request: hasRequest(trace, paths) ? shorten(goal.trim(), MAX_REQUEST_CHARS) : null,
    ...costOfUsage(trace.usage),
    edits,
    check: check && !check.cancelled ? { command: check.command, passed: check.passed } : null,
  };
}

function costOfUsage(usage: Trace["usage"]): Cost {
  return { tokens: (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0), cached_tokens: usage?.cached_tokens ?? 0 };
}

function editsOf(trace: Trace): Edit[] {
  const { mode, outcome, attempts, files, agent, damage = [] } = trace;
  if (mode !== "apply") return [];
  // An agent's call names its files also where no text of it is kept.
  const called = (agent?.paths ?? []).map((path) => ({
    path,
    kind: agent?.whole?.includes(path) && "UPDATE_FILE",
    to: null,
  }));
  return attempts.flatMap(({ actions, targets, failures, usage, duration_ms }, attempt): Edit[] => {
    const isLast = attempt === attempts.length - 1;
    const misses = wasNotRun(trace) ? [] : failures.filter(({ code }) => !NOT_A_MISS.test(code));
    const [miss] = misses;
    const changes = isLast ? [...files, ...actionsIn(trace.validated_json), ...called] : [];
    if (!miss && actions === null && changes.length + targets.length === 0 && !agent) return [];
    const pathsIn = (items: { path?: unknown }[]): string[] =>
      [...new Set(items.map(({ path }) => textIn(path)))].filter((path) => path !== null).slice(0, MAX_PATHS);
    const destinations = changes.map(({ to }) => ({ path: to }));
    // An imported edit has its figures on the trace.
    const isOnly = attempts.length === 1;
    const edit: Edit = {
      attempt,
      paths: pathsIn([...misses, ...changes, ...targets, ...destinations]),
      whole: pathsIn(changes.filter(({ kind }) => WHOLE_FILE_KINDS.includes(String(kind)))),
      miss: miss ? { code: miss.code, cause: miss.cause, origin: miss.origin, path: miss.path } : null,
      outcome: isLast ? outcome : attempts[attempt + 1]?.kind === "unmended" ? "discarded" : "previewed",
      landed: isLast && !miss && hasLanded(trace),
      damage: isLast && !miss ? damage.map(({ kind, path }) => ({ kind, path })) : [],
      ...costOfUsage((isOnly && trace.usage) || usage),
      duration_ms: (isOnly ? trace.duration_ms : duration_ms) ?? 0,
    };
    return [edit];
  });
}
