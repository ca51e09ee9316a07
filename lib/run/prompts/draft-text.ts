import { type Change, labelOf } from "../../engine/change";
import { describeChanges } from "../../engine/plan/describe-changes";
import type { Gate } from "../../secrets/gate";
import type { RebasedDraft } from "../rebase-draft";
import { clip } from "./history-text";

const MAX_LISTED = 60;
const MAX_LOST_CHARS = 20_000;

const VERBS: Record<Change["op"], string> = {
  write: "written",
  move: "moved",
  delete_file: "deleted",
  delete_folder: "deleted, with all in it",
  make_folder: "a new folder",
};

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
