import fs from "node:fs";
import { entryOfBytes } from "../../engine/snapshot";
import { mergeLines } from "../../engine/text/merge-texts";
import { sha256 } from "../../protocol/sha256";
import type { CheckOutcome } from "../../run/run-state";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { findHeld } from "./held-files";
import { type Journal, readBackup, statePath } from "./journal";
import { observe, type Swap, sameState, sourcesOf } from "./path-state";
import { placeSwaps } from "./place-state";

/**
 * The files of a change that were written again while its check ran, and the swaps to record for undo. Nothing tells a
 * formatter from an editor's save, so undo takes back the change's own lines alone, and leaves all that lies apart.
 */
export function recordLaterWrites(
  workspace: Workspace,
  disk: Disk,
  journal: Journal,
  contents: ReadonlyMap<string, Uint8Array>,
): { steps: Swap[]; rewritten: CheckOutcome["rewritten"] } {
  const { key } = journal;
  const rewritten: CheckOutcome["rewritten"] = [];
  const steps = structuredClone(journal.steps);
  const sources = sourcesOf(steps);
  const backupText = ({ before }: Swap): string | null =>
    before.type === "file" ? textOf(readBackup(workspace, key, before.sha256)) : "";

  for (const swap of steps) {
    const { before, after } = swap;
    if (before.type === "folder" && after.type === "absent") continue;
    const { state, bytes } = observe(workspace, swap.path);
    if (after.type === "folder" || !state || state.type === "folder" || sameState(state, after)) continue;
    const current = textOf(bytes);
    rewritten.push({ path: swap.path, text: current });
    const source = sources.get(swap);
    swap.after = state;
    if (state.type !== "file") {
      if (source) backUpHeld(workspace, disk, journal, source);
      continue;
    }
    // A move writes no line, so the file goes back with all that it holds.
    if (source?.before.type === "file") {
      source.before = { ...source.before, sha256: state.sha256 };
      continue;
    }
    // The swap whose `before` undo will make of this file. A new file at a path that a move has freed has none.
    const isFreed = steps.some(({ from }) => from === swap.path);
    const origin = steps.find(({ path }) => path === swap.from) ?? (isFreed ? undefined : swap);
    const old = origin ? backupText(origin) : null;
    const written = after.type === "file" ? textOf(contents.get(after.sha256)) : null;
    const undone = old !== null && written !== null && current !== null ? mergeLines(written, old, current) : null;
    const isBlankRest = origin?.before.type !== "file" && undone?.text.trim() === "";
    if (!undone || undone.overlaps || isBlankRest) swap.overlaps = true;
    if (!origin || !undone || undone.text === old || isBlankRest) continue;
    const hash = sha256(undone.text);
    const backup = statePath(workspace, "undo", key, hash);
    if (!fs.existsSync(backup)) disk.writeFile(backup, undone.text, 0o600);
    origin.before = { ...(origin.before.type === "file" && origin.before), type: "file", sha256: hash };
  }
  return { steps, rewritten };
}

/** A moved file that is too large for memory has no backup. It needs one once it is gone from its new path. */
function backUpHeld(workspace: Workspace, disk: Disk, journal: Journal, { path, before }: Swap): void {
  if (before.type !== "file" || readBackup(workspace, journal.key, before.sha256)) return;
  const source = placeSwaps(workspace, journal).find((swap) => swap.path === path);
  const held = source && findHeld(workspace, source);
  const backup = statePath(workspace, "undo", journal.key, before.sha256);
  if (held && !fs.existsSync(backup)) disk.copyFile(held, backup, 0o600);
}

function textOf(bytes: Uint8Array | null | undefined): string | null {
  const entry = bytes && entryOfBytes(bytes);
  return entry?.type === "text" ? entry.text : null;
}
