// The three shapes that agents' edit tools take: a replacement, a whole file, and a patch.
import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import type { Action, Edit } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import { stringIn, textIn } from "../../traces/loose-json";
import type { AgentRules } from "./agent-rules";

/** The errors of `apply_patch`, which other agents have copied from Codex along with the tool. */
export const PATCH_ERRORS: AgentRules["errors"] = [
  ["no_anchor", /Failed to find context/],
  ["not_found", /Failed to find expected lines/i],
  ["no_file", /Failed to (read|delete) .*file|Failed to read .*No such file|failed: .*No such file/i],
  ["exists", /already exists/i],
  ["malformed", /invalid (hunk|patch)|no hunks|empty patch/i],
];

export function editOf(before: unknown, after: unknown, isAll: unknown): Edit | null {
  if (typeof before !== "string" || typeof after !== "string") return null;
  return { anchor: "", before, after, ...(isAll === true && { replace_all: true }) };
}

export function replacing(file: unknown, given: (Edit | null)[]): Result<Action[]> {
  const path = textIn(file);
  const edits = given.filter((edit) => edit !== null);
  if (path !== null && edits.length === given.length) return succeed([{ kind: "EDIT_FILE", path, edits }]);
  return refuse("ERR_SCHEMA_VALIDATION", "The call lacks its path, its old text or its new text.");
}

export function writing(file: unknown, given: unknown): Result<Action[]> {
  const [path, content] = [textIn(file), stringIn(given)];
  if (path !== null && content !== null) return succeed([{ kind: "CREATE_FILE", path, content }]);
  return refuse("ERR_SCHEMA_VALIDATION", "The call lacks its path or its content.");
}

export function patching(patch: unknown): Result<Action[]> {
  const text = stringIn(patch) ?? "";
  const parsed = actionsOfPatch(text);
  if (parsed.ok) return parsed;
  // A malformed patch still names its files. The trace shows each part, and keeps none if a file is protected.
  const parts = [...text.matchAll(/^\*\*\* \w+ File: (.+)\r?\n((?:(?!\*\*\* (?:\w+ File:|End Patch)).*\r?\n)*)/gm)];
  const actions = parts.map(([, path = "", patch = ""]): Action => ({ kind: "PATCH_FILE", path: path.trim(), patch }));
  return actions.length > 0 ? succeed(actions) : parsed;
}
