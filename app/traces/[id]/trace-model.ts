import { storyHref } from "@/app/components/links";
import { parseReply } from "@/lib/protocol/parse-reply";
import type { Action } from "@/lib/protocol/reply";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { readSessionRecord } from "@/lib/session/store/session-store";
import { readObject } from "@/lib/traces/objects";
import type { StoredTrace } from "@/lib/traces/parse-trace";
import { readTrace } from "@/lib/traces/read-trace";
import type { Trace } from "@/lib/traces/trace-format";
import type { Workspace } from "@/lib/workspace/workspace";
import { targetOf } from "./attempts";

/** All that the page shows at once. Prompts, replies and the other files are fetched when they are looked at. */
export interface TraceModel extends StoredTrace {
  /** False for a trace recorded with PAPAYU_TRACE_RAW=0. */
  keepsText: boolean;
  /** The address of its session: the conversation where that can be opened here, and otherwise the timeline. */
  session: string | null;
  /** One failure of one attempt, both counted from 0. */
  opening: { attempt: number; failure: number };
  /** What the engine was given in each attempt; null where the trace names no actions. */
  actions: (Result<Action[]> | null)[];
  /** By hash: the file that the opening failure is drawn on. */
  preloaded: Record<string, Result<string>>;
}

export function loadTraceModel(workspace: Workspace, id: string): Result<TraceModel> {
  const stored = readTrace(workspace, id);
  if (!stored.ok) return stored;
  const { trace, foreign } = stored.value;
  const opening = openingPlace(trace);
  const attempt = trace.attempts[opening.attempt];
  const target = targetOf(attempt, attempt?.failures[opening.failure]);
  const hashes = new Set(trace.attempts.flatMap(({ actions }) => actions ?? []));
  const actionsByHash = new Map([...hashes].map((hash) => [hash, readActions(workspace, hash)]));

  return succeed({
    ...stored.value,
    keepsText: foreign || trace.config_snapshot.trace_raw !== false,
    session: sessionHref(workspace, trace),
    opening,
    actions: trace.attempts.map(({ actions }) => actionsByHash.get(actions ?? "") ?? null),
    preloaded: target ? { [target.sha256]: readStoredText(workspace, target.sha256) } : {},
  });
}

function sessionHref(workspace: Workspace, { session_id, trace_id, experiment }: Trace): string | null {
  if (session_id === null || experiment) return null;
  return readSessionRecord(workspace, session_id).ok ? `/sessions/${session_id}` : storyHref(session_id, trace_id);
}

/** Where the page opens: the first edit or hunk that missed, else the first failure of any kind, else the end. */
function openingPlace({ attempts }: Trace): TraceModel["opening"] {
  const failures = attempts.flatMap(({ failures }, attempt) =>
    failures.map(({ edit_index }, failure) => ({ place: { attempt, failure }, isEdit: edit_index !== null })),
  );
  const first = failures.find(({ isEdit }) => isEdit) ?? failures[0];
  return first?.place ?? { attempt: Math.max(0, attempts.length - 1), failure: 0 };
}

/** An object's text, or why a trace that names it has to do without. */
export function readStoredText(workspace: Workspace, hash: string): Result<string> {
  const text = readObject(workspace, hash);
  if (text.ok || text.code !== "ERR_NOT_FOUND") return text;
  const why = "It was pruned, or the trace was copied here without that folder.";
  return refuse("ERR_NOT_FOUND", `Its text is no longer in \`.papa-yu/objects\`. ${why}`);
}

/** An object may have come with a clone, so it is held to the schema like any reply. */
function readActions(workspace: Workspace, hash: string): Result<Action[]> {
  const text = readStoredText(workspace, hash);
  if (!text.ok) return text;
  const reply = parseReply(`{"actions":${text.value}}`, 3, { anchorOptional: true });
  return reply.ok ? succeed(reply.value.actions) : reply;
}
