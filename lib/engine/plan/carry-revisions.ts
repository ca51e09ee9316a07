import { type Change, newTextOf } from "../change";
import { type Snapshots, snapshotAt } from "../snapshot";
import { type Block, diffBlocks } from "../text/diff-blocks";
import { viewOf } from "../text/file-text";
import { type Hunk, hunksOf } from "../text/hunks";
import { splitLines } from "../text/lines";
import type { Revision } from "./revise";

/** An edit is recognised with the fewest lines around it that tell it from the text without it. */
const CONTEXT_SIZES = [1, 3, 10];

/** Changes, and the files that they were worked out against. */
export interface Proposal {
  changes: Change[];
  snapshots: Snapshots;
}

export interface Carried {
  revisions: Revision[];
  /** Hand edits that have no place in the new proposal, as lines of a diff. */
  misfits: { path: string; lines: string[] }[];
}

/** Makes of a new proposal what the user's revisions made of an earlier one, as far as they still fit. */
export function carryRevisions(revisions: Revision[], earlier: Proposal, next: Proposal): Carried {
  const carried: Carried = { revisions: [], misfits: [] };
  for (const { path, drop, dropped_hunks = [], text } of revisions) {
    const [old, fresh] = [textsOf(earlier, path), textsOf(next, path)];
    if (drop) {
      if (next.changes.some((change) => change.path === path)) carried.revisions.push({ path, drop });
    } else if (old && text !== undefined) {
      const merged = mergeEdits(old.after, viewOf(text), fresh?.after ?? null);
      if (fresh && merged.text !== fresh.after) carried.revisions.push({ path, text: merged.text });
      if (merged.misfits.length > 0) carried.misfits.push({ path, lines: merged.misfits });
    } else if (old && fresh) {
      const again = droppedAgain(hunksOf(old.before, old.after), dropped_hunks, hunksOf(fresh.before, fresh.after));
      if (again.length > 0) carried.revisions.push({ path, dropped_hunks: again });
    }
  }
  return carried;
}

function textsOf({ changes, snapshots }: Proposal, path: string): { before: string; after: string } | null {
  const change = changes.find((each) => each.path === path);
  const text = change && newTextOf(change);
  if (text === undefined) return null;
  const entry = snapshotAt(snapshots, path)?.entry;
  return { before: entry?.type === "text" ? entry.text : "", after: viewOf(text) };
}

/** The new hunks that make the same change as an unticked one. Context only tells apart hunks that are otherwise equal. */
function droppedAgain(old: Hunk[], dropped: number[], fresh: Hunk[]): number[] {
  const whole = ({ lines }: Hunk): string => lines.join("\n");
  const changed = ({ lines }: Hunk): string => lines.filter((line) => !line.startsWith(" ")).join("\n");
  const isUnticked = new Map<string, boolean>();
  for (const [index, hunk] of old.entries()) {
    for (const key of [whole(hunk), changed(hunk)]) {
      isUnticked.set(key, dropped.includes(index) && isUnticked.get(key) !== false);
    }
  }
  return fresh.flatMap((hunk, index) =>
    (isUnticked.get(whole(hunk)) ?? isUnticked.get(changed(hunk))) ? [index] : [],
  );
}

/** Repeats on `theirs` each edit that made `ours` of `base`. Where both changed a line, theirs stands. */
function mergeEdits(base: string, ours: string, theirs: string | null): { text: string; misfits: string[] } {
  const [baseLines, ourLines, theirLines] = [splitLines(base), splitLines(ours), splitLines(theirs ?? "")];
  const theirBlocks = diffBlocks(baseLines, theirLines);
  const misfits: string[] = [];
  let [text, copied] = ["", 0];
  for (const edit of diffBlocks(baseLines, ourLines)) {
    const added = ourLines.slice(edit.newStart, edit.newEnd);
    const near = theirBlocks.filter(({ oldStart, oldEnd }) => oldStart <= edit.oldEnd && edit.oldStart <= oldEnd);
    // A model that was shown the edit often makes it itself, and it must not be made twice.
    const telling = CONTEXT_SIZES.map((size) =>
      ourLines.slice(Math.max(0, edit.newStart - size), edit.newEnd + size).join(""),
    ).find((passage) => countPassages(ours, passage) > countPassages(base, passage));
    const holdsAdded = ({ newStart, newEnd }: Block): boolean =>
      added.length > 0 && countPassages(theirLines.slice(newStart, newEnd).join(""), added.join("")) > 0;
    const isInPlace = telling && countPassages(theirs ?? "", telling) >= countPassages(ours, telling);
    if (isInPlace || near.some(holdsAdded)) continue;

    if (theirs === null || near.some((block) => collide(block, edit))) {
      const removed = baseLines.slice(edit.oldStart, edit.oldEnd);
      misfits.push(...removed.map((line) => `- ${line.trimEnd()}`), ...added.map((line) => `+ ${line.trimEnd()}`));
      continue;
    }
    const above = theirBlocks.findLast(({ oldEnd }) => oldEnd <= edit.oldStart);
    const shift = above ? above.newEnd - above.oldEnd : 0;
    text += theirLines.slice(copied, edit.oldStart + shift).join("") + added.join("");
    copied = edit.oldEnd + shift;
  }
  return { text: text + theirLines.slice(copied).join(""), misfits };
}

/** Whether two edits of one text change the same line, or one adds lines inside what the other changes. */
function collide(first: Block, second: Block): boolean {
  return first.oldStart < second.oldEnd && second.oldStart < first.oldEnd;
}

function countPassages(text: string, lines: string): number {
  return `\n${text}`.split(`\n${lines}`).length - 1;
}
