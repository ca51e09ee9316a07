import { isDeepStrictEqual } from "node:util";
import { type Change, pathsOfChange, targetsOfChange } from "../../engine/change";
import type { Snapshot, Snapshots } from "../../engine/snapshot";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { WriteOutcome } from "../../run/run-state";
import { reasonOf } from "../../system/system-error";
import { type Check, runCheck } from "../check/run-check";
import { readSnapshots } from "../read/read-snapshots";
import type { Workspace } from "../workspace";
import { recordLaterWrites } from "./changed-during-check";
import { type Disk, realDisk } from "./disk";
import { followFolders } from "./follow-folders";
import { type History, statePath } from "./journal";
import { planSwaps } from "./plan-swaps";
import { withWriteLock } from "./recover";
import { abandon, beginTransaction, commitTransaction, type OpenTransaction, type WriteRefusal } from "./transaction";

export interface WriteRequest {
  /** The run's id. Undo and redo name the transaction by it. */
  id: string;
  changes: readonly Change[];
  /** The snapshots that the changes were planned on. */
  expected: Snapshots;
  check?: Check | null;
  /** Cancels the write, up to the moment of its commit. */
  signal?: AbortSignal;
}

const CANCELLED = { status: "cancelled" } as const;

type Outcome = WriteOutcome | typeof CANCELLED;

/**
 * Writes all of the changes or none, runs the check, and commits, all under the workspace's lock. It never rejects.
 * `stale` gives all of `expected` as it is now, and `kept` the absolute paths of the versions set aside.
 */
export async function applyChanges(
  workspace: Workspace,
  request: WriteRequest,
  disk: Disk = realDisk,
): Promise<Outcome> {
  if (request.changes.length === 0) return { status: "applied", check: null };
  const work = (history: History): Promise<Result<Outcome>> => write(workspace, disk, request, history).then(succeed);
  const result = await withWriteLock(workspace, disk, work, request.signal);
  if (result.ok) return result.value;
  return result.code === "ERR_BUSY" && request.signal?.aborted ? CANCELLED : failed(result);
}

async function write(workspace: Workspace, disk: Disk, request: WriteRequest, history: History): Promise<Outcome> {
  const { id, changes, expected, check, signal } = request;
  if ([...history.applied, ...history.undone].some((entry) => entry.id === id)) {
    return failed(refuse("ERR_PREVIEW_STALE", "This change has been applied already, and a preview works only once."));
  }
  if (await isCancelled(signal)) return CANCELLED;
  const snapshots = readAgain(workspace, request);
  // A file that has come into a moved folder since the preview would be left behind.
  const paths = [...changes.flatMap(pathsOfChange), ...Object.keys(expected).filter((path) => movesTo(expected[path]))];
  if (!paths.every((path) => sameSnapshot(snapshots[path], expected[path]))) {
    return { status: "stale", snapshots };
  }
  const plan = planSwaps(workspace, changes, snapshots);
  if (!plan.ok) return failed(plan);
  const willBeChecked = Boolean(check);
  const begun = beginTransaction(workspace, disk, { id, action: "apply", ...plan.value, history, willBeChecked });
  const done = begun.ok ? await checkAndCommit(begun.value, request) : begun;
  if (done.ok) return done.value;
  const { code, kept = [] }: WriteRefusal = done;
  if (code !== "ERR_PREVIEW_STALE") return failed(done);
  return { status: "stale", snapshots: readAgain(workspace, request), ...(kept.length > 0 && { kept }) };
}

async function checkAndCommit(
  open: OpenTransaction,
  { check: command, signal }: WriteRequest,
): Promise<Result<Outcome>> {
  if (await isCancelled(signal)) {
    const refusal = abandon(open, "The write was cancelled.");
    return refusal.unfinished ? refusal : succeed(CANCELLED);
  }
  if (!command) {
    const committed = commitTransaction(open);
    return committed.ok ? succeed({ status: "applied", check: null }) : committed;
  }
  const [check, found] = await followFolders(open, () => runCheck(open.workspace, command));
  const checked = { ...open, ...found, wasChecked: true };
  if (!check.passed) {
    const refusal = found ? abandon(checked, "The check did not pass.") : movedAway(open.workspace);
    return refusal.unfinished ? refusal : succeed({ status: "rolled_back", check, kept: refusal.kept ?? [] });
  }
  try {
    const { steps, rewritten } = recordLaterWrites(checked);
    const committed = commitTransaction(checked, steps);
    return committed.ok ? succeed({ status: "applied", check: { ...check, rewritten } }) : committed;
  } catch (error) {
    return abandon(checked, `The check passed, and then came an error: ${reasonOf(error)}.`);
  }
}

function movedAway(workspace: Workspace): WriteRefusal {
  const cause = "The check did not pass, but the change was not wholly rolled back. A folder of it was moved away.";
  const advice = `Move it back, and the next write or start restores its files from ${statePath(workspace, "undo")}.`;
  return { ...refuse("ERR_IO", `${cause} ${advice}`), unfinished: true };
}

/** Node delivers Ctrl+C only between turns of the event loop, so synchronous work must yield before it asks. */
async function isCancelled(signal: AbortSignal | undefined): Promise<boolean> {
  // Two turns, because the current one may have polled for signals already.
  if (signal) await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  return signal?.aborted ?? false;
}

function failed({ ok: _, kept: __, ...problem }: WriteRefusal): WriteOutcome {
  return { status: "failed", ...problem };
}

function readAgain(workspace: Workspace, { changes, expected }: WriteRequest): Snapshots {
  const others = Object.keys(expected).map((path) => ({ path, list_folder: false, to: movesTo(expected[path]) }));
  return readSnapshots(workspace, [...changes.flatMap(targetsOfChange), ...others]);
}

function movesTo(snapshot: Snapshot | undefined): string | undefined {
  return snapshot?.entry.type === "folder" ? snapshot.entry.moves_to : undefined;
}

function sameSnapshot(now: Snapshot | undefined, then: Snapshot | undefined): boolean {
  // The hash stands for the text, and being git-ignored changes no byte.
  const comparable = ({ real_path, link, entry }: Snapshot): unknown => [real_path, link, { ...entry, text: null }];
  return now !== undefined && then?.entry !== undefined && isDeepStrictEqual(comparable(now), comparable(then));
}
