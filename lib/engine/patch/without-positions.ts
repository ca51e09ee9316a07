import type { Action } from "../../protocol/reply";

const LINE_NUMBERS = /^@@+[ \t]*-\d+[^@\n]*@*/gm;

/**
 * A patch whose hunks can be placed only by their text. Line numbers count in the version of the file that the hash
 * names, and mean nothing in another. Any other action is left as it is.
 */
export function withoutPositions<Given extends Action>(action: Given): Given {
  return action.kind === "PATCH_FILE" ? { ...action, patch: action.patch.replace(LINE_NUMBERS, "@@") } : action;
}
