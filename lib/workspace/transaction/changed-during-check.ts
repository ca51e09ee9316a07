import fs from "node:fs";
import { entryOfBytes } from "../../engine/snapshot";
import { keepOtherEdits } from "../../engine/text/keep-other-edits";
import { sha256 } from "../../protocol/sha256";
import type { CheckOutcome } from "../../run/run-state";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { findHeld } from "./held-files";
import { type Journal, readBackup, statePath } from "./journal";
import { observe, type PathState, type Swap, sameState, sourceOf } from "./path-state";
import { placeSwaps } from "./place-state";

/**
 * The files of a change that were written again while its check ran, and the swaps to record for undo. Nothing tells a
 * formatter from an editor's save, so `keepOtherEdits` decides what undo will take back.
 */
export function recordLaterWrites(
  workspace: Workspace,
  disk: Disk,
  journal: Journal,
  contents: ReadonlyMap<string, Uint8Array>,
): { steps: Swap[]; rewritten: CheckOutcome["rewritten"] } {
  const { key, steps: planned } = journal;
  const rewritten: CheckOutcome["rewritten"] = [];
  const steps = planned.map((swap): Swap => {
    const { path, before, after } = swap;
    if (before.type === "folder" || after.type === "folder") return swap;
    const { state, bytes } = observe(workspace, path);
    if (!state || state.type === "folder" || sameState(state, after)) return swap;
    const current = textOf(bytes);
    rewritten.push({ path, text: current });

    const isMoved = after.type === "file" && !contents.has(after.sha256);
    if (isMoved) backUpHeldSource(workspace, disk, journal, after);
    const written =
      after.type === "file" ? textOf(contents.get(after.sha256) ?? readBackup(workspace, key, after.sha256)) : null;
    // A move writes no line, so none of a moved file's edits is ours to take back.
    const old = before.type === "file" ? textOf(readBackup(workspace, key, before.sha256)) : isMoved ? written : "";
    if (current === null || written === null || old === null) return { path, before, after: state };
    const undone = keepOtherEdits(old, written, current);
    if (undone === old) return { path, before, after: state };
    // Undo would delete a new file with the added lines in it. Left as planned, it refuses.
    if (before.type !== "file") return swap;
    const backup = statePath(workspace, "undo", key, sha256(undone));
    if (!fs.existsSync(backup)) disk.writeFile(backup, undone, 0o600);
    return { path, before: { ...before, sha256: sha256(undone) }, after: state };
  });
  return { steps, rewritten };
}

/** A huge file that is moved has no backup. It needs one once its moved copy has changed. */
function backUpHeldSource(workspace: Workspace, disk: Disk, journal: Journal, moved: PathState): void {
  if (moved.type !== "file" || readBackup(workspace, journal.key, moved.sha256)) return;
  const source = sourceOf(placeSwaps(workspace, journal), moved);
  const held = source && findHeld(workspace, source);
  const backup = statePath(workspace, "undo", journal.key, moved.sha256);
  if (held && !fs.existsSync(backup)) disk.copyFile(held, backup, 0o600);
}

function textOf(bytes: Uint8Array | null | undefined): string | null {
  const entry = bytes && entryOfBytes(bytes);
  return entry?.type === "text" ? entry.text : null;
}
