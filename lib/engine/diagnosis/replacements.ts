import { editsOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { joinLines, newLinesOf, oldLinesOf, type PatchHunk, parsePatch } from "../patch/parse-patch";

/** A hunk as the text before it and after it, with the text after its `@@` as the anchor. */
export function replacementOf(hunk: PatchHunk): Edit {
  return { anchor: hunk.scopes.at(-1) ?? "", before: joinLines(oldLinesOf(hunk)), after: joinLines(newLinesOf(hunk)) };
}

/** An action's edits, or its hunks as edits. A patch that does not parse has none. */
export function replacementsOf(action: Action): Edit[] {
  if (action.kind !== "PATCH_FILE") return editsOf(action);
  const parsed = parsePatch(action.patch ?? "");
  return parsed.ok ? parsed.value.hunks.map(replacementOf) : [];
}
