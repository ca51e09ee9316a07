// The three shapes that agents' edit tools take: a replacement, a whole file, and a patch.
import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import type { Action, Edit } from "../../protocol/reply";
import { stringIn, textIn } from "../../traces/loose-json";
import type { AgentRules, Asked } from "./agent-rules";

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

function lacking(what: string): Asked {
  return { actions: [], problem: { code: "ERR_SCHEMA_VALIDATION", message: `The call lacks ${what}.` } };
}

export function replacing(file: unknown, given: (Edit | null)[]): Asked {
  const path = textIn(file);
  const edits = given.filter((edit) => edit !== null);
  if (path === null || edits.length < given.length) return lacking("its path, its old text or its new text");
  return { actions: [{ kind: "EDIT_FILE", path, edits }] };
}

export function writing(file: unknown, content: unknown): Asked {
  const path = textIn(file);
  if (path === null || typeof content !== "string") return lacking("its path or its content");
  return { actions: [{ kind: "CREATE_FILE", path, content }] };
}

export function patching(patch: unknown): Asked {
  const text = stringIn(patch) ?? "";
  const parsed = actionsOfPatch(text);
  if (parsed.ok) return { actions: parsed.value };
  // A malformed patch still names its files. The trace shows each part, and keeps none if a file is protected.
  const parts = [...text.matchAll(/^\*\*\* \w+ File: (.+)\r?\n((?:(?!\*\*\* (?:\w+ File:|End Patch)).*\r?\n)*)/gm)];
  const actions = parts.map(([, path = "", patch = ""]): Action => ({ kind: "PATCH_FILE", path: path.trim(), patch }));
  return actions.length > 0 ? { actions } : { actions, problem: parsed };
}
