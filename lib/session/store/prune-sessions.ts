import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { pruneStories } from "../../story/story-file";
import { removeTree } from "../../system/rename-and-remove";
import { reasonOf } from "../../system/system-error";
import { type Amount, measure, sessionsFolder } from "../../traces/disk-use";
import { type Pruned, prune } from "../../traces/prune";
import type { Workspace } from "../../workspace/workspace";
import { progressOf } from "../moves/jobs";
import { holdsDraft } from "../moves/session-draft";
import { isAbandoned } from "./load-session";
import type { Step } from "./session";
import { listSessionRecords, readSessionRecord, readStep } from "./session-store";

const DAY_MS = 86_400_000;

export type WithSessions<T> = T & { sessions: Amount };

/**
 * Prunes traces and undo history, then the sessions that have had no move for `days`. A session stays if it is at
 * work, has a draft, waits for a pasted reply, or can't be read. A preview only counts what would go.
 */
export async function pruneWorkspace(
  workspace: Workspace,
  days: number,
  isPreview = false,
): Promise<Result<WithSessions<Pruned>>> {
  const pruned = await prune(workspace, days, isPreview);
  if (!pruned.ok) return pruned;
  const failure = `${isPreview ? "Could not look at" : "The traces were pruned, but not"} all old sessions`;
  const sessions = await pruneSessions(workspace, Date.now() - days * DAY_MS, isPreview).catch((error: unknown) =>
    refuse("ERR_IO", `${failure} in ${sessionsFolder(workspace)}: ${reasonOf(error)}.`),
  );
  return sessions.ok ? succeed({ ...pruned.value, sessions: sessions.value }) : sessions;
}

/** Removes the old sessions, ours and the agents', or only counts them. */
async function pruneSessions(workspace: Workspace, before: number, isPreview: boolean): Promise<Result<Amount>> {
  const stories = await pruneStories(workspace, before, isPreview);
  if (!stories.ok) return stories;
  const sessions = stories.value;
  for (const { id } of listSessionRecords(workspace).filter(({ updated_at }) => Date.parse(updated_at) < before)) {
    const folder = path.join(sessionsFolder(workspace), id);
    const { bytes } = await measure(folder);
    // A move may have come meanwhile, so this is judged with no pause before the removal.
    if (!hasRestedSince(workspace, id, before)) continue;
    // The record goes first, so that a session is never there in part.
    if (!isPreview) for (const part of [path.join(folder, "session.json"), folder]) removeTree(part);
    sessions.count += 1;
    sessions.bytes += bytes;
  }
  return succeed(sessions);
}

/** Only the latest run, and research after it, can wait. The draft is with the latest run that has a preview. */
function hasRestedSince(workspace: Workspace, id: string, time: number): boolean {
  const record = readSessionRecord(workspace, id);
  if (!record.ok || Date.parse(record.value.updated_at) >= time || progressOf(id) !== null) return false;
  for (const stepId of record.value.step_ids.toReversed()) {
    const step = readStep(workspace, id, stepId);
    if (!step.ok || isOpen(id, step.value)) return false;
    if (step.value.type === "run" && step.value.run.state.preview) return !holdsDraft(step.value);
  }
  return true;
}

function isOpen(sessionId: string, step: Step): boolean {
  if (step.pid !== null) return !isAbandoned(sessionId, step);
  if (step.type === "run") return step.run.state.waiting.for !== "nothing";
  return step.status === "searching" || step.status === "condensing";
}
