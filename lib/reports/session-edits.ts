// A session's edits in their order, so that a loop of retries can be seen, with what it cost.
import { termOf } from "../query/filter";
import { listTraces } from "../trace-index/query/search-traces";
import { readTrace } from "../traces/read-trace";
import { tracesNotedIn } from "../traces/session-list";
import type { Outcome, Trace, TraceFailure } from "../traces/trace-format";
import type { Workspace } from "../workspace/workspace";

/** One reply that proposed a change, or one edit call of another agent. */
export interface SessionEdit {
  trace_id: string;
  /** Its place among the trace's attempts. */
  attempt: number;
  paths: string[];
  failure: Pick<TraceFailure, "code" | "cause" | "origin"> | null;
  /** What became of it, if it did not fail. */
  outcome: Outcome;
  damage: string[];
  /** 1, unless the edits of this file just before it failed. */
  try_number: number;
  tokens: number | null;
  duration_ms: number | null;
}

export interface SessionEdits {
  edits: SessionEdit[];
  /** The session has more traces than were read. */
  is_partial: boolean;
}

/** Each is a file to read, while a page waits. */
const TRACES_ON_EACH_SIDE = 100;
const MAX_LISTED_TRACES = 2000;

export async function sessionEditsOf(workspace: Workspace, own: Trace): Promise<SessionEdits> {
  if (own.session_id === null) return { edits: [], is_partial: false };
  // The session's own list is never behind, and orders calls of one moment. The index also knows traces from elsewhere.
  const indexed = await listTraces(workspace, [termOf("session", own.session_id)], { limit: MAX_LISTED_TRACES });
  const found = indexed.ok ? indexed.value.rows.map(({ trace_id }) => trace_id).reverse() : [];
  const ids = [...new Set([...tracesNotedIn(workspace, own.session_id), ...found, own.trace_id])];
  const at = ids.indexOf(own.trace_id);
  const near = ids.slice(Math.max(0, at - TRACES_ON_EACH_SIDE), at + TRACES_ON_EACH_SIDE + 1);
  const traces = near.flatMap((id) => {
    const stored = readTrace(workspace, id);
    return stored.ok ? [stored.value.trace] : [];
  });

  const failedInARow = new Map<string | undefined, number>();
  const edits = traces
    .sort((first, second) => Date.parse(first.created_at) - Date.parse(second.created_at))
    .flatMap(editsOf)
    .map((edit) => {
      const try_number = 1 + Math.max(0, ...edit.paths.map((path) => failedInARow.get(path) ?? 0));
      for (const path of edit.paths) failedInARow.set(path, 0);
      if (edit.failure) failedInARow.set(edit.paths[0], try_number);
      return { ...edit, try_number };
    });
  return { edits, is_partial: near.length < ids.length };
}

function editsOf(trace: Trace): Omit<SessionEdit, "try_number">[] {
  const { trace_id, mode, outcome, attempts, files, damage = [] } = trace;
  if (mode !== "apply") return [];
  return attempts.flatMap(({ actions, targets, failures, usage, duration_ms }, attempt) => {
    const [failure] = failures;
    const isLast = attempt === attempts.length - 1;
    if (actions === null && !failure && !(isLast && files.length > 0)) return [];
    const paths = [...failures, ...(isLast ? files : []), ...targets].flatMap(({ path }) => path ?? []);
    // An imported edit has its figures on the trace.
    const cost = attempts.length === 1 ? trace : { usage, duration_ms };
    return {
      trace_id,
      attempt,
      paths: [...new Set(paths)],
      failure: failure ? { code: failure.code, cause: failure.cause, origin: failure.origin } : null,
      outcome: isLast ? outcome : attempts[attempt + 1]?.kind === "unmended" ? "discarded" : "previewed",
      damage: isLast && !failure ? [...new Set(damage.map(({ kind }) => kind))] : [],
      tokens: cost.usage && cost.usage.input_tokens + cost.usage.output_tokens,
      duration_ms: cost.duration_ms,
    };
  });
}
