// A miss is explained by what its session did before. The index could find those traces, but an edit never waits for it,
// so each session also has a plain list of its traces' ids. Like the index, the list can be lost at no great cost.
import fs from "node:fs";
import path from "node:path";
import { mayHaveOrigin, type PastAttempt, withOrigins } from "../engine/origin/find-origin";
import { parseReply } from "../protocol/parse-reply";
import { sha256 } from "../protocol/sha256";
import type { Workspace } from "../workspace/workspace";
import { readObject } from "./objects";
import { readTrace } from "./read-trace";
import type { Trace, TraceFailure } from "./trace-format";

/** How far back a miss is followed. */
const MAX_EARLIER_TRACES = 60;
const MAX_HISTORY_CHARS = 16_000_000;

type SessionTrace = Pick<Trace, "trace_id" | "session_id" | "created_at">;

/** Gives the attempts that came before a trace in its session, oldest first. */
export type HistoryReader = (trace: SessionTrace) => PastAttempt[];

interface Earlier {
  created_at: string;
  attempts: PastAttempt<TraceFailure>[];
}

export function sessionListsFolder({ stateFolder }: Workspace): string {
  return path.join(stateFolder, "session-traces");
}

function listOf(workspace: Workspace, sessionId: string): string {
  return path.join(sessionListsFolder(workspace), sha256(sessionId).slice(0, 32));
}

/** Adds a trace to its session's list. */
export function noteInSession(workspace: Workspace, { session_id, trace_id }: SessionTrace): void {
  if (session_id === null) return;
  try {
    fs.mkdirSync(sessionListsFolder(workspace), { recursive: true, mode: 0o700 });
    fs.appendFileSync(listOf(workspace, session_id), `${trace_id}\n`);
  } catch {
    // A later miss then has no origin, which is no reason to fail this edit.
  }
}

/** A reader keeps what it read last, so that an import reads each trace once. Make a new one where traces may change. */
export function createHistoryReader(workspace: Workspace): HistoryReader {
  let known = new Map<string, Earlier>();
  return ({ trace_id, session_id, created_at }) => {
    if (session_id === null) return [];
    const ids = tracesNotedIn(workspace, session_id);
    const latest = ids.slice(0, ids.includes(trace_id) ? ids.indexOf(trace_id) : undefined).slice(-MAX_EARLIER_TRACES);
    const read = new Map<string, Earlier>();
    let chars = 0;
    for (const id of latest.toReversed()) {
      const earlier = known.get(id) ?? readEarlier(workspace, id);
      if (earlier) read.set(id, earlier);
      for (const { texts } of earlier?.attempts ?? []) for (const text of texts.values()) chars += text.length;
      if (chars > MAX_HISTORY_CHARS) break;
    }
    known = read;
    const earlier = [...read.values()].filter((each) => Date.parse(each.created_at) <= Date.parse(created_at));
    return earlier.reverse().flatMap(({ attempts }) => attempts);
  };
}

/** A trace that was made elsewhere than in a run of ours, with the origins of its misses. Its objects must be stored. */
export function withSessionOrigins(workspace: Workspace, trace: Trace, history: HistoryReader): Trace {
  if (!trace.attempts.some(({ failures }) => failures.some(mayHaveOrigin))) return trace;
  const [earlier, own] = [history(trace), pastAttemptsOf(workspace, trace)];
  const attempts = trace.attempts.map((attempt, index) => {
    const shown = (file: string) => attempt.targets.find((target) => target.path === file)?.shown ?? null;
    const present = own[index];
    return present
      ? { ...attempt, failures: withOrigins({ ...present, shown }, [...earlier, ...own.slice(0, index)]) }
      : attempt;
  });
  return { ...trace, attempts };
}

/** The ids of a session's traces, in the order in which they were first stored. */
export function tracesNotedIn(workspace: Workspace, sessionId: string): string[] {
  try {
    return [...new Set(fs.readFileSync(listOf(workspace, sessionId), "utf8").split("\n"))].filter(Boolean);
  } catch {
    return [];
  }
}

function readEarlier(workspace: Workspace, id: string): Earlier | null {
  const stored = readTrace(workspace, id);
  if (!stored.ok) return null;
  return { created_at: stored.value.trace.created_at, attempts: pastAttemptsOf(workspace, stored.value.trace) };
}

function pastAttemptsOf(workspace: Workspace, trace: Trace): PastAttempt<TraceFailure>[] {
  const { trace_id, source, outcome, undone_at, attempts } = trace;
  // An imported edit that matched is only previewed here, but its agent applied it.
  const isImported = source === "import" || source === "library";
  const hasLanded = (outcome === "applied" || (isImported && outcome === "previewed")) && undone_at === null;
  const textOf = (hash: string | null): string[] => {
    const text = hash === null ? null : readObject(workspace, hash);
    return text?.ok ? [text.value] : [];
  };
  return attempts.map(({ actions, targets, failures }, index) => {
    const reply = parseReply(`{"actions": ${textOf(actions)[0] ?? "[]"}}`, 3, { anchorOptional: true });
    return {
      trace_id,
      actions: reply.ok ? reply.value.actions : [],
      texts: new Map(targets.flatMap((target) => textOf(target.sha256).map((text) => [target.path, text] as const))),
      landed: hasLanded && index === attempts.length - 1,
      failures,
    };
  });
}
