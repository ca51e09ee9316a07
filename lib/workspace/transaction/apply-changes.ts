import { isDeepStrictEqual } from "node:util";
import { type Change, pathsOfChange } from "../../engine/change";
import { entryOfBytes, type Snapshot, type Snapshots } from "../../engine/snapshot";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { CheckOutcome, WriteOutcome } from "../../run/run-state";
import { reasonOf } from "../../system/system-error";
import { type Check, runCheck } from "../check/run-check";
import { readSnapshots } from "../read/read-snapshots";
import type { Workspace } from "../workspace";
import { type Disk, realDisk } from "./disk";
import type { History } from "./journal";
import { observe, type Swap, sameState } from "./path-state";
import { planSwaps } from "./plan-swaps";
import { asWriter } from "./recover";
import { rollBack } from "./roll-back";
import { abandon, beginTransaction, commitTransaction, type OpenTransaction } from "./transaction";

export interface WriteRequest {
  /** The run's id. Undo and redo name the transaction by it. */
  id: string;
  changes: readonly Change[];
  /** The snapshots that the changes were planned on. */
  expected: Snapshots;
  check?: Check | null;
}

/**
 * Writes all of the changes or none, runs the check, and commits, all under the workspace's lock. It never rejects.
 * `stale` gives all of `expected` as it is now, and `rolled_back` the absolute paths of the versions set aside.
 */
export async function applyChanges(
  workspace: Workspace,
  request: WriteRequest,
  disk: Disk = realDisk,
): Promise<WriteOutcome> {
  if (request.changes.length === 0) return { status: "applied", check: null };
  const result = await asWriter(workspace, disk, (history) => write(workspace, disk, request, history));
  return result.ok ? result.value : { status: "failed", code: result.code, message: result.message };
}

async function write(
  workspace: Workspace,
  disk: Disk,
  request: WriteRequest,
  history: History,
): Promise<Result<WriteOutcome>> {
  const { id, changes, expected } = request;
  if ([...history.applied, ...history.undone].some((entry) => entry.id === id)) {
    return refuse("ERR_PREVIEW_STALE", "This change has been applied already, and a preview works only once.");
  }
  const snapshots = readAgain(workspace, request);
  if (!changes.flatMap(pathsOfChange).every((path) => sameSnapshot(snapshots[path], expected[path]))) {
    return succeed({ status: "stale", snapshots });
  }
  const plan = planSwaps(workspace, changes, snapshots);
  if (!plan.ok) return plan;
  const begun = beginTransaction(workspace, disk, {
    id,
    action: "apply",
    ...plan.value,
    nextHistory: (entry) => ({ applied: [...history.applied, entry], undone: [] }),
  });
  if (!begun.ok) {
    if (begun.code !== "ERR_PREVIEW_STALE") return begun;
    return succeed({ status: "stale", snapshots: readAgain(workspace, request) });
  }
  if (request.check) return finishChecked(workspace, disk, begun.value, await runCheck(workspace, request.check));
  const committed = commitTransaction(workspace, disk, begun.value);
  return committed.ok ? succeed({ status: "applied", check: null }) : committed;
}

function finishChecked(
  workspace: Workspace,
  disk: Disk,
  open: OpenTransaction,
  check: CheckOutcome,
): Result<WriteOutcome> {
  try {
    if (!check.passed) {
      const { kept } = rollBack(workspace, disk, open.journal, "displace");
      return succeed({ status: "rolled_back", check, kept });
    }
    const { steps, rewritten } = joinRewrites(workspace, open.journal.steps);
    const committed = commitTransaction(workspace, disk, open, rewritten.length > 0 ? steps : undefined);
    return committed.ok ? succeed({ status: "applied", check: { ...check, rewritten } }) : committed;
  } catch (error) {
    const verdict = check.passed ? "passed" : "failed";
    return abandon(
      workspace,
      disk,
      open.journal,
      "displace",
      `The check ${verdict}, and then came an error: ${reasonOf(error)}.`,
    );
  }
}

/** Takes what a formatter left as the transaction's result, so that undo does not see it as a conflict. */
function joinRewrites(workspace: Workspace, planned: Swap[]): { steps: Swap[]; rewritten: CheckOutcome["rewritten"] } {
  const rewritten: CheckOutcome["rewritten"] = [];
  const steps = planned.map((swap) => {
    if (swap.before.type === "folder" || swap.after.type === "folder") return swap;
    const { state, bytes } = observe(workspace, swap.path);
    if (!state || state.type === "folder" || sameState(state, swap.after)) return swap;
    const entry = bytes && entryOfBytes(bytes);
    rewritten.push({ path: swap.path, text: entry?.type === "text" ? entry.text : null });
    return { ...swap, after: state };
  });
  return { steps, rewritten };
}

function readAgain(workspace: Workspace, { changes, expected }: WriteRequest): Snapshots {
  const deleted = new Set(changes.filter((change) => change.op === "delete_folder").map((change) => change.path));
  const paths = [...changes.flatMap(pathsOfChange), ...Object.keys(expected)];
  const targets = paths.map((path) => ({ path, list_folder: deleted.has(path) }));
  return readSnapshots(workspace, targets);
}

function sameSnapshot(now: Snapshot | undefined, then: Snapshot | undefined): boolean {
  // The hash stands for the text, and being git-ignored changes no byte.
  const essence = ({ real_path, link, entry }: Snapshot): unknown => [real_path, link, { ...entry, text: null }];
  return now !== undefined && then?.entry !== undefined && isDeepStrictEqual(essence(now), essence(then));
}
