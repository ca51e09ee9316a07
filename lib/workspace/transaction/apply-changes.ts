import { isDeepStrictEqual } from "node:util";
import { type Change, pathsOfChange, targetsOfChange } from "../../engine/change";
import type { Snapshot, Snapshots } from "../../engine/snapshot";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { CheckOutcome, WriteOutcome } from "../../run/run-state";
import { reasonOf } from "../../system/system-error";
import { type Check, runCheck } from "../check/run-check";
import { readSnapshots } from "../read/read-snapshots";
import type { Workspace } from "../workspace";
import { recordLaterWrites } from "./changed-during-check";
import { type Disk, realDisk } from "./disk";
import { type CurrentPaths, followFolders } from "./follow-folders";
import { type History, statePath } from "./journal";
import { planSwaps } from "./plan-swaps";
import { withWriteLock } from "./recover";
import { describeRollback, rollBack } from "./roll-back";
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

/**
 * Writes all of the changes or none, runs the check, and commits, all under the workspace's lock. It never rejects.
 * `stale` gives all of `expected` as it is now, and `kept` the absolute paths of the versions set aside.
 */
export async function applyChanges(
  workspace: Workspace,
  request: WriteRequest,
  disk: Disk = realDisk,
): Promise<WriteOutcome | typeof CANCELLED> {
  if (request.changes.length === 0) return { status: "applied", check: null };
  const work = async (history: History): Promise<Result<WriteOutcome | typeof CANCELLED>> =>
    succeed(await write(workspace, disk, request, history));
  const result = await withWriteLock(workspace, disk, work, request.signal);
  if (result.ok) return result.value;
  return result.code === "ERR_BUSY" && request.signal?.aborted ? CANCELLED : failed(result);
}

async function write(
  workspace: Workspace,
  disk: Disk,
  request: WriteRequest,
  history: History,
): Promise<WriteOutcome | typeof CANCELLED> {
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
  const staleOrFailed = ({ kept = [], ...refusal }: WriteRefusal): WriteOutcome =>
    refusal.code === "ERR_PREVIEW_STALE"
      ? { status: "stale", snapshots: readAgain(workspace, request), ...(kept.length > 0 && { kept }) }
      : failed(refusal);
  const begun = beginTransaction(workspace, disk, {
    id,
    action: "apply",
    ...plan.value,
    isChecked: Boolean(check),
    nextHistory: (entry) => ({ applied: [...history.applied, entry], undone: [] }),
  });
  if (!begun.ok) return staleOrFailed(begun);

  if (await isCancelled(signal)) {
    const refusal = abandon(workspace, disk, begun.value.journal, { foreign: "leave" }, "The write was cancelled.");
    return refusal.unfinished ? failed(refusal) : CANCELLED;
  }
  if (!check) {
    const committed = commitTransaction(workspace, disk, begun.value);
    return committed.ok ? { status: "applied", check: null } : staleOrFailed(committed);
  }
  const folders = followFolders(workspace, begun.value.journal);
  try {
    const outcome = await runCheck(workspace, check);
    const currentPaths = folders.find();
    const done = outcome.passed
      ? commitChecked(
          currentPaths ?? { workspace, journal: begun.value.journal },
          disk,
          begun.value,
          outcome,
          plan.value.contents,
        )
      : rollBackChecked(workspace, currentPaths, disk, outcome);
    return done.ok ? done.value : staleOrFailed(done);
  } finally {
    folders.close();
  }
}

function commitChecked(
  { workspace, journal }: CurrentPaths,
  disk: Disk,
  open: OpenTransaction,
  check: CheckOutcome,
  contents: ReadonlyMap<string, Uint8Array>,
): Result<WriteOutcome> {
  try {
    const { steps, rewritten } = recordLaterWrites(workspace, disk, journal, contents);
    const isAsPlanned = isDeepStrictEqual(steps, open.journal.steps);
    const committed = commitTransaction(workspace, disk, { ...open, journal }, isAsPlanned ? undefined : steps);
    return committed.ok ? succeed({ status: "applied", check: { ...check, rewritten } }) : committed;
  } catch (error) {
    const cause = `The check passed, and then came an error: ${reasonOf(error)}.`;
    return abandon(workspace, disk, journal, { foreign: "displace" }, cause);
  }
}

function rollBackChecked(
  workspace: Workspace,
  now: CurrentPaths | null,
  disk: Disk,
  check: CheckOutcome,
): Result<WriteOutcome> {
  const unfinished = (reason: string): WriteRefusal => ({
    ...refuse("ERR_IO", `The check did not pass, but the change was not wholly rolled back. ${reason}`),
    unfinished: true,
  });
  if (!now) {
    return unfinished(
      `A folder of it was moved away. Move it back, and the next write or start restores its files from ${statePath(workspace, "undo")}.`,
    );
  }
  try {
    const report = rollBack(now.workspace, disk, now.journal, { foreign: "displace" });
    if (report.left.length > 0) return unfinished(describeRollback(report).join(" "));
    return succeed({ status: "rolled_back", check, kept: report.kept });
  } catch (error) {
    const cause = `The check failed, and then came an error: ${reasonOf(error)}.`;
    return abandon(now.workspace, disk, now.journal, { foreign: "displace" }, cause);
  }
}

/** Node delivers Ctrl+C only between turns of the event loop, so synchronous work must yield before it asks. */
async function isCancelled(signal: AbortSignal | undefined): Promise<boolean> {
  // Two turns, because the current one may have polled for signals already.
  if (signal) await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  return signal?.aborted ?? false;
}

function failed({ ok: _, ...problem }: WriteRefusal): WriteOutcome {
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
