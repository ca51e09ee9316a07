import { editsOf, payloadOf } from "../../protocol/action-kinds";
import {
  MAX_ACTIONS,
  MAX_CONTENT_BYTES,
  MAX_FILE_BYTES,
  MAX_TOUCHED_BYTES,
  MAX_TOUCHED_FILES,
  tooManyActions,
} from "../../protocol/limits";
import type { Action } from "../../protocol/reply";
import { countBytes } from "../../protocol/unicode";
import { type Failure, failureOf } from "../failure";
import type { Entry, FolderItem } from "../snapshot";
import type { Place } from "./intent";

/** The limit that a reply breaks by its own size, if any. */
export function checkReplySize(actions: Action[]): Failure | null {
  if (actions.length > MAX_ACTIONS) return failureOf(tooManyActions(actions.length));
  const texts = actions.flatMap(
    (action) =>
      payloadOf(action)?.text ?? editsOf(action).flatMap(({ anchor, before, after }) => [anchor, before, after]),
  );
  if (texts.reduce((total, text) => total + countBytes(text), 0) <= MAX_CONTENT_BYTES) return null;
  return tooLarge("The reply has over 5 MiB of content, patches and edits.");
}

/** The limit that a reply breaks by what it touches, if any. Two names for one file count once. */
export function checkTouched(places: Place[]): Failure | null {
  const sizes = new Map<string, number>();
  let gaveUp = false;
  for (const { intent, snapshot } of places) {
    const { op } = intent;
    const { entry, real_path, link } = snapshot;
    if (op === "make_folder") continue;
    if (link && op !== "write") sizes.set(link.path, 0);
    else if (entry.type !== "folder") sizes.set(real_path, sizeOf(entry));
    else if (op === "delete_folder" || op === "move") {
      gaveUp ||= entry.over_limit;
      const measure = (item: FolderItem): number => (op !== "move" && "size" in item ? item.size : sizeOf(item));
      for (const item of entry.items) if (item.type !== "folder") sizes.set(item.path, measure(item));
    }
  }
  const bytes = [...sizes.values()].reduce((total, size) => total + size, 0);
  if (!gaveUp && sizes.size <= MAX_TOUCHED_FILES && bytes <= MAX_TOUCHED_BYTES) return null;
  return tooLarge(
    `The reply touches over ${MAX_TOUCHED_FILES} files or 64 MiB, counting what its deleted and moved folders hold.`,
  );
}

/** A file that is too large by itself has a failure of its own, or is only renamed. */
function sizeOf(entry: Entry | FolderItem): number {
  return "size" in entry && entry.size <= MAX_FILE_BYTES ? entry.size : 0;
}

function tooLarge(reason: string): Failure {
  return failureOf({ code: "ERR_CONTENT_TOO_LARGE", message: `${reason} Split the change into smaller ones.` });
}
