// A file may change on disk while it is in a draft. The outside change always survives.
import { type Change, newTextOf, oldEntryOf, pathsOfChange } from "../engine/change";
import { type Snapshot, type Snapshots, snapshotAt } from "../engine/snapshot";
import { mergeTexts } from "../engine/text/merge-texts";
import type { Proposal } from "./run-state";

const MERGED = "This file has changed on disk since it was drafted. That change stays, and the diff starts from it.";

export interface RebasedDraft extends Proposal {
  /** The changes that overlap one on disk, and so have left the draft, with the files that they were made for. */
  lost: Proposal;
}

/** The draft on the files as they are `now`. */
export function rebaseDraft({ changes, snapshots }: Proposal, now: Snapshots): RebasedDraft {
  const isSame = (path: string): boolean => isSameFile(snapshotAt(snapshots, path), snapshotAt(now, path));
  const lost: Change[] = [];
  const kept = changes.flatMap((change): Change | Change[] => {
    if (pathsOfChange(change).every(isSame)) return change;
    const [old, fresh] = [oldEntryOf(change, changes, snapshots), snapshotAt(now, change.path)?.entry];
    const text = newTextOf(change);
    const isDone = change.op.startsWith("delete")
      ? fresh?.type === "absent"
      : fresh?.type === "text" && fresh.text === text;
    if (isDone && change.op !== "move") return [];
    const mayMerge = change.op === "write" || (change.op === "move" && isSame(change.to));
    if (mayMerge && old?.type === "text" && fresh?.type === "text") {
      const merged = text === undefined ? undefined : mergeTexts(old.text, text, fresh.text);
      if (change.op === "write" && merged === fresh.text) return [];
      if (merged !== null) return { ...change, ...(merged !== undefined && { text: merged }), notes: [MERGED] };
    }
    lost.push(change);
    return [];
  });
  return { changes: kept, snapshots: now, lost: { changes: lost, snapshots } };
}

/** The hash stands for the text, and being git-ignored changes no byte. */
export function isSameFile(first: Snapshot | undefined, second: Snapshot | undefined): boolean {
  const essence = (snapshot: Snapshot | undefined): string =>
    JSON.stringify(snapshot && [snapshot.real_path, snapshot.link, { ...snapshot.entry, text: undefined }]);
  return essence(first) === essence(second);
}
