// A session's earlier traces, as the search for a miss's origin takes them.
import { mayHaveOrigin, type PastAttempt, withOrigins } from "../engine/origin/find-origin";
import { parseReply } from "../protocol/parse-reply";
import type { Action } from "../protocol/reply";
import type { Workspace } from "../workspace/workspace";
import { objectText } from "./objects";
import { hasLanded, storedTrace } from "./read-trace";
import type { TraceBuilder } from "./recorder";
import { tracesNotedIn } from "./session-list";
import type { Trace, TraceFailure } from "./trace-format";

/** How far back a miss is followed. */
const MAX_EARLIER_TRACES = 60;
const MAX_HISTORY_CHARS = 8_000_000;

type SessionTrace = Pick<Trace, "trace_id" | "session_id" | "created_at">;

/** Makes a builder of another agent's trace add the origins of its misses. */
export type OriginFinder = (build: TraceBuilder) => TraceBuilder;

/** What a later miss needs of a trace. */
interface Earlier {
  at: number;
  chars: number;
  attempts: PastAttempt<TraceFailure>[];
}

/** The attempts that came before a trace in its session, oldest first. */
export function sessionHistoryOf(workspace: Workspace, trace: SessionTrace): PastAttempt[] {
  return attemptsBefore(latestOf(storedBefore(workspace, trace)), trace);
}

/** It reads a session's history at its first miss, and then keeps up in memory. So give it the traces in their order. */
export function createOriginFinder(workspace: Workspace): OriginFinder {
  let open: { session_id: string | null; earlier: Earlier[] } | null = null;
  return (build) => (keep) => {
    const texts = new Map<string | null, string>();
    const trace = build((text) => {
      const hash = keep(text);
      if (hash) texts.set(hash, text);
      return hash;
    });
    const { session_id } = trace;
    const hasMiss = trace.attempts.some(({ failures }) => failures.some(mayHaveOrigin));
    if (session_id === null || open?.session_id !== session_id) {
      open = hasMiss ? { session_id, earlier: latestOf(storedBefore(workspace, trace)) } : null;
    }
    if (!open) return trace;

    const own = earlierOf(trace, (hash) => texts.get(hash), JSON.parse);
    const history = hasMiss ? attemptsBefore(open.earlier, trace) : [];
    open.earlier = latestOf([own, ...open.earlier]);
    const attempts = trace.attempts.map((attempt, index) => {
      const shown = (file: string) => attempt.targets.find((target) => target.path === file)?.shown ?? null;
      const present = own.attempts[index];
      return present ? { ...attempt, failures: withOrigins({ ...present, shown }, history) } : attempt;
    });
    return { ...trace, attempts };
  };
}

function attemptsBefore(newestFirst: Earlier[], { created_at }: SessionTrace): PastAttempt[] {
  const time = Date.parse(created_at);
  return newestFirst.toReversed().flatMap(({ at, attempts }) => (at <= time ? attempts : []));
}

/** As many as are followed, from the newest on. */
function latestOf(newestFirst: Iterable<Earlier>): Earlier[] {
  const kept: Earlier[] = [];
  let chars = 0;
  for (const earlier of newestFirst) {
    chars += earlier.chars;
    if (kept.push(earlier) === MAX_EARLIER_TRACES || chars > MAX_HISTORY_CHARS) break;
  }
  return kept;
}

/** Newest first. */
function* storedBefore(workspace: Workspace, { trace_id, session_id }: SessionTrace): Generator<Earlier> {
  const ids = session_id === null ? [] : tracesNotedIn(workspace, session_id);
  const before = ids.includes(trace_id) ? ids.slice(0, ids.indexOf(trace_id)) : ids;
  for (const id of before.slice(-MAX_EARLIER_TRACES).reverse()) {
    const stored = storedTrace(workspace, id);
    if (stored) yield earlierOf(stored, (hash) => objectText(workspace, hash), checkedActions);
  }
}

/** Stored actions may be of any origin, where those of a trace that is being made have just been checked. */
function checkedActions(json: string): Action[] {
  const reply = parseReply(`{"actions": ${json}}`, 3, { anchorOptional: true });
  return reply.ok ? reply.value.actions : [];
}

function earlierOf(
  trace: Trace,
  textOf: (hash: string | null) => string | undefined,
  parse: typeof checkedActions,
): Earlier {
  let chars = 0;
  const attempts = trace.attempts.map(({ actions, targets, failures }, index) => {
    const json = textOf(actions) ?? "[]";
    const texts = new Map<string, string>();
    for (const target of targets) {
      const text = textOf(target.sha256);
      if (text !== undefined) texts.set(target.path, text);
    }
    chars += [json, ...texts.values()].reduce((sum, text) => sum + text.length, 0);
    const landed = hasLanded(trace) && index === trace.attempts.length - 1;
    return { trace_id: trace.trace_id, actions: parse(json), texts, landed, failures };
  });
  return { at: Date.parse(trace.created_at), chars, attempts };
}
