// A file may change on disk while it is in a draft. The outside change always survives.
import { type Change, labelOf, newTextOf, oldEntryOf, pathsOfChange } from "../engine/change";
import { describeChanges } from "../engine/plan/describe-changes";
import { type Snapshot, type Snapshots, snapshotAt } from "../engine/snapshot";
import { mergeTexts } from "../engine/text/merge-texts";
import type { Gate } from "../secrets/gate";
import { clip } from "./prompts/history-text";
import type { Proposal } from "./run-state";

const MERGED = "This file has changed on disk since it was drafted. That change stays, and the diff starts from it.";

export interface RebasedDraft extends Proposal {
  /** The changes that overlap one on disk, and so have left the draft, with the files that they were made for. */
  lost: Proposal;
}

const MAX_LISTED = 60;
const MAX_LOST_CHARS = 20_000;

const VERBS: Record<Change["op"], string> = {
  write: "written",
  move: "moved",
  delete_file: "deleted",
  delete_folder: "deleted, with all in it",
  make_folder: "a new folder",
};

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

/** Tells a model what the draft holds, and what must be made again because the disk has changed under it. */
export function draftText({ changes, lost }: RebasedDraft, chosen: Set<string>, gate: Gate): string {
  const rows = changes.slice(0, MAX_LISTED).map((change) => `- ${labelOf(change)}: ${VERBS[change.op]}`);
  if (changes.length > MAX_LISTED) rows.push(`- and ${changes.length - MAX_LISTED} more`);
  const diffs = describeChanges(lost.changes, lost.snapshots).map(({ path, kind, diff }) =>
    diff && !gate.isWithheld(path) ? gate.diff(path, diff) : `${kind} ${path}\n`,
  );
  const paragraphs = [
    rows.length > 0 &&
      `DRAFT: what has been proposed so far is kept, though it is not on disk yet:
${rows.join("\n")}
FILE blocks, reads and searches show the files with the draft in them. Send only what must change further, under those paths and hashes. To take something back, edit it back.`,
    chosen.size > 0 &&
      `The user has edited by hand, or left out, parts of: ${[...chosen].slice(0, MAX_LISTED).join(", ")}. Keep those choices, unless the request says otherwise.`,
    diffs.length > 0 &&
      `These files changed on disk in the same lines as the draft, so their part has left it. Make it again on the files as they are now, and keep what changed on disk:\n${clip(diffs.join(""), MAX_LOST_CHARS)}`,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
