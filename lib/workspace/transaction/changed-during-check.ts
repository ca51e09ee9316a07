import { entryOfBytes } from "../../engine/snapshot";
import { mergeLines } from "../../engine/text/merge-texts";
import { sha256 } from "../../protocol/sha256";
import type { CheckOutcome } from "../../run/run-state";
import type { Content } from "./disk";
import { readBackup, writeBackup } from "./journal";
import { observe, type Swap, sameState, sourcesOf } from "./path-state";
import type { OpenTransaction } from "./transaction";

/**
 * The files of a change that were written again while its check ran, and the swaps to record for undo. Nothing tells a
 * formatter from an editor's save, so undo takes back the change's own lines alone, and leaves all that lies apart.
 */
export function recordLaterWrites(open: OpenTransaction): { steps: Swap[]; rewritten: CheckOutcome["rewritten"] } {
  const { workspace, disk, journal, folder, contents } = open;
  const rewritten: CheckOutcome["rewritten"] = [];
  const steps = structuredClone(journal.steps);
  const sources = sourcesOf(steps);
  const backupText = ({ before }: Swap): string | null =>
    before.type === "file" ? textOf(readBackup(folder, before.sha256)) : "";

  for (const swap of steps) {
    const { before, after } = swap;
    if (before.type === "folder" && after.type === "absent") continue;
    const { state, bytes } = observe(workspace, swap.path);
    if (after.type === "folder" || !state || state.type === "folder" || sameState(state, after)) continue;
    const current = textOf(bytes);
    rewritten.push({ path: swap.path, text: current });
    const source = sources.get(swap);
    swap.after = state;
    if (state.type !== "file") continue;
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
    if (!undone || undone.overlaps || undone.isOrderGuessed || isBlankRest) swap.overlaps = true;
    if (!origin || !undone || undone.text === old || isBlankRest) continue;
    const hash = sha256(undone.text);
    writeBackup(disk, folder, hash, Buffer.from(undone.text));
    origin.before = { ...(origin.before.type === "file" && origin.before), type: "file", sha256: hash };
  }
  return { steps, rewritten };
}

function textOf(content: Content | null | undefined): string | null {
  const entry = content instanceof Uint8Array ? entryOfBytes(content) : null;
  return entry?.type === "text" ? entry.text : null;
}
