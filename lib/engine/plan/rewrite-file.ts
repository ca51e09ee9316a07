import { ACTION_KINDS, editsOf, hashCodesOf, isHashed, payloadOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { EditedFile } from "../edit/edited-file";
import { runEdit } from "../edit/judge-edit";
import { originalOf, suspectNewText } from "../edit/suspicions";
import { type Failure, failureOf } from "../failure";
import { applyPatch } from "../patch/apply-patch";
import { parsePatch, textAddedBy, withoutPositions } from "../patch/parse-patch";
import { fileTextOf, replaceWholeText, viewOf } from "../text/file-text";
import { passagesBetween } from "../text/hunks";
import { isBlank } from "../text/lines";
import { baseHashOf, checkBaseFormat, checkPayload } from "./check-without-files";
import type { Intent } from "./intent";
import { overruled, type Rewrite, weighSuspicion } from "./rewrite";

/**
 * Carries out an action on a file's text, and gives its failures.
 * @param sha256 That of the file's bytes on disk, before any joined action. Null where no file is.
 */
export function rewriteFile(rewrite: Rewrite, intent: Intent, sha256: string | null): Failure[] {
  const { action } = intent;
  const invalid = checkBaseFormat(intent);
  if (invalid) return [invalid];
  const hash = baseHashOf(intent);
  // A folder has no hash to compare.
  if (!hash || hash === sha256 || sha256 === null) return applyPayload(rewrite, action);

  let verdict = "";
  if (isHashed(action)) {
    const { text } = rewrite;
    const applies = applyPayload(rewrite, withoutPositions(action)).length === 0;
    if (!applies) [rewrite.text, rewrite.edited] = [text, undefined];
    const payload = ACTION_KINDS[action.kind].part === "edit" ? "edits" : "patch";
    verdict = `, and the ${payload} would ${applies ? "still" : "not"} apply to it`;
  }
  const message = `The file is not the version that \`base_sha256\` names${verdict}; read it again, and use its new hash.`;
  return [failureOf({ code: hashCodesOf(action.kind).stale, message }, "stale")];
}

function applyPayload(rewrite: Rewrite, action: Action): Failure[] {
  const unusable = checkPayload(action);
  if (unusable) return [unusable];
  if (action.kind === "EDIT_FILE") return applyEdits(rewrite, editsOf(action));
  if (action.kind === "PATCH_FILE") return applyFilePatch(rewrite, action.patch);
  const content = payloadOf(action)?.text;
  return content === undefined ? [] : applyContent(rewrite, content);
}

/** Each edit runs on the result of those before it. A failed one is skipped, so that the rest can be judged. */
function applyEdits(rewrite: Rewrite, edits: Edit[]): Failure[] {
  const { force, budget, path, edited = new EditedFile(rewrite.text) } = rewrite;
  const failures = edits.flatMap((edit, index) => {
    const outcome = runEdit(edited, edit, force, budget, path);
    if (!outcome.ok) return { ...outcome.failure, edit_index: index };
    if (outcome.note) rewrite.notes.push(`Edit ${index + 1}: ${outcome.note}`);
    if (outcome.warning) rewrite.warnings.push(overruled(outcome.warning));
    return [];
  });
  [rewrite.text, rewrite.edited] = [edited.text, edited];
  return failures;
}

function applyFilePatch(rewrite: Rewrite, patch: string): Failure[] {
  const parsed = parsePatch(patch);
  if (!parsed.ok) return [failureOf(parsed)];
  const { head, hunks } = parsed.value;
  if (hunks.length === 0) return [];
  const file = fileTextOf(rewrite.text);
  const added = file.view === "" ? textAddedBy(hunks) : null;
  if (added !== null && head.effect !== "delete") return applyContent(rewrite, added);
  const failures = applyPatch(rewrite, file, hunks);
  if (head.effect !== "delete" || failures.length > 0 || isBlank(viewOf(rewrite.text))) return failures;
  const message =
    "The patch deletes the file, but its hunks don't remove every line; send DELETE_FILE, or a diff that keeps it.";
  return [failureOf({ code: "ERR_PATCH_APPLY_FAILED", message })];
}

/** Each changed part is judged by itself: a comment stands only for code that went missing near it. */
function applyContent(rewrite: Rewrite, content: string): Failure[] {
  const [file, view] = [fileTextOf(rewrite.text), viewOf(content)];
  Object.assign(rewrite, replaceWholeText(file, content));
  const original = originalOf(file.view, rewrite.path);
  const whole = { oldSpan: { start: 0, end: 0 }, newSpan: { start: 0, end: view.length } };
  const passages = file.view === "" ? [whole] : passagesBetween(file.view, view, rewrite.diffBudget);
  for (const { oldSpan, newSpan } of passages) {
    const suspicion = suspectNewText(original, { ...oldSpan, text: view.slice(newSpan.start, newSpan.end) });
    if (suspicion) return weighSuspicion(rewrite, file.view, suspicion);
  }
  return [];
}
