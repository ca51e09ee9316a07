import { parseReply } from "@/lib/protocol/parse-reply";
import type { Action } from "@/lib/protocol/reply";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { readSessionRecord } from "@/lib/session/store/session-store";
import { readObject } from "@/lib/traces/objects";
import type { StoredTrace } from "@/lib/traces/parse-trace";
import { readTrace } from "@/lib/traces/read-trace";
import type { Workspace } from "@/lib/workspace/workspace";
import { openingPlace, type Place, targetOf } from "./attempts";

/** All that the page shows at once. Prompts, replies and the other files are fetched when they are looked at. */
export interface TraceModel extends StoredTrace {
  /** False for a trace recorded with PAPAYU_TRACE_RAW=0. */
  keepsText: boolean;
  /** Its session can be opened here. Other programs name sessions of their own. */
  hasSession: boolean;
  opening: Place;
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
  const target = attempt && targetOf(attempt, attempt.failures[opening.failure]);
  const hashes = new Set(trace.attempts.flatMap(({ actions }) => actions ?? []));
  const actionsByHash = new Map([...hashes].map((hash) => [hash, readActions(workspace, hash)]));

  return succeed({
    ...stored.value,
    keepsText: foreign || trace.config_snapshot.trace_raw !== false,
    hasSession: trace.session_id !== null && readSessionRecord(workspace, trace.session_id).ok,
    opening,
    actions: trace.attempts.map(({ actions }) => actionsByHash.get(actions ?? "") ?? null),
    preloaded: target ? { [target.sha256]: readStoredText(workspace, target.sha256) } : {},
  });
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
