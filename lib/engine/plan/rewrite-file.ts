import { ACTION_KINDS, editsOf, isHashed } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import type { Problem } from "../../protocol/result";
import { EditedFile } from "../edit/edited-file";
import { runEdit } from "../edit/judge-edit";
import { originalOf, suspectNewText } from "../edit/suspicions";
import { type Failure, failureOf } from "../failure";
import { applyPatch } from "../patch/apply-patch";
import { parsePatch, textAddedBy } from "../patch/parse-patch";
import { withoutPositions } from "../patch/without-positions";
import { type FileText, fileTextOf, replaceWholeText, viewOf } from "../text/file-text";
import { passagesBetween } from "../text/hunks";
import { isBlank } from "../text/lines";
import { baseHashOf, checkBaseFormat, checkPayload, hashCodesOf } from "./check-without-files";
import type { Intent } from "./intent";
import { addSuspicion, type Judging, overruled, type Rewrite, rewriteOf } from "./rewrite";

/** A file's text so far, and the hash of its bytes on disk, before any joined action. The hash is null where no file is. */
interface Base extends Pick<Rewrite, "text" | "edited"> {
  sha256: string | null;
}

/** What an action makes of a file's text. */
export function rewriteFile(intent: Intent, base: Base, judging: Judging): Rewrite {
  const { text, sha256 } = base;
  const { action } = intent;
  const invalidBase = checkBaseFormat(intent);
  if (invalidBase) return failedRewrite(text, invalidBase);
  const apply = (given: Action): Rewrite => {
    const unusable = checkPayload(given);
    return unusable ? failedRewrite(text, unusable) : applyPayload(given, base, judging);
  };
  const hash = baseHashOf(intent);
  // A folder has no hash to compare.
  if (!hash || hash === sha256 || sha256 === null) return apply(action);
  if (!isHashed(action)) {
    const message = "The file is not the version that `base_sha256` names; read it again, and use its new hash.";
    return failedRewrite(text, failureOf({ code: hashCodesOf(action).stale, message }, "stale"));
  }

  const rewrite = apply(withoutPositions(action));
  const { part, hashCodes } = ACTION_KINDS[action.kind];
  const applies = rewrite.failures.length === 0;
  const verdict = `the ${part === "edit" ? "edits" : "patch"} would ${applies ? "still" : "not"} apply to it`;
  const message = `The file is not the version that \`base_sha256\` names, and ${verdict}; read it again, and use its new hash.`;
  const failure = failureOf({ code: hashCodes.stale, message }, "stale");
  return applies ? { ...failedRewrite(rewrite.text, failure), edited: rewrite.edited } : failedRewrite(text, failure);
}

export function failedRewrite(text: string, failure: Failure): Rewrite {
  return { ...rewriteOf(text), failures: [failure] };
}

function applyPayload(action: Action, { text, edited }: Base, judging: Judging): Rewrite {
  switch (action.kind) {
    case "EDIT_FILE":
      return applyEdits(edited ?? new EditedFile(text), editsOf(action), judging);
    case "PATCH_FILE":
      return applyFilePatch(fileTextOf(text), action.patch, judging);
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return applyUpdate(fileTextOf(text), action.content, judging);
    case "MOVE_FILE":
    case "DELETE_FILE":
    case "CREATE_DIR":
    case "DELETE_DIR":
      return rewriteOf(text);
  }
}

function applyFilePatch(file: FileText, patch: string, judging: Judging): Rewrite {
  const failed = (problem: Problem): Rewrite => failedRewrite(file.bom + file.raw, failureOf(problem));
  const parsed = parsePatch(patch);
  if (!parsed.ok) return failed(parsed);
  const { head, hunks } = parsed.value;
  if (hunks.length === 0) return rewriteOf(file.bom + file.raw);
  const added = file.view === "" ? textAddedBy(hunks) : null;
  if (added !== null && head.effect !== "delete") return fill(file, added, judging);
  const rewrite = applyPatch(file, hunks, judging);
  if (head.effect !== "delete" || rewrite.failures.length > 0 || isBlank(viewOf(rewrite.text))) return rewrite;
  const message =
    "The patch deletes the file, but its hunks don't remove every line; send DELETE_FILE, or a diff that keeps it.";
  return failed({ code: "ERR_PATCH_APPLY_FAILED", message });
}

/** Gives a new or empty file its text. */
function fill(file: FileText, content: string, judging: Judging): Rewrite {
  const rewrite = { ...rewriteOf(""), ...replaceWholeText(file, content) };
  const suspicion = suspectNewText(originalOf("", judging.path), { start: 0, end: 0, text: viewOf(content) });
  if (suspicion) addSuspicion(rewrite, "", suspicion, null, judging);
  return rewrite;
}

/** Each edit runs on the result of those before it. A failed one is skipped, so that the rest can be judged. */
function applyEdits(file: EditedFile, edits: Edit[], { force, budget, path }: Judging): Rewrite {
  const rewrite = rewriteOf("");
  for (const [index, edit] of edits.entries()) {
    const outcome = runEdit(file, edit, force, budget, path);
    if (!outcome.ok) {
      rewrite.failures.push({ ...outcome.failure, edit_index: index });
      continue;
    }
    if (outcome.note) rewrite.notes.push(`Edit ${index + 1}: ${outcome.note}`);
    if (outcome.warning) rewrite.warnings.push(overruled(outcome.warning));
  }
  return { ...rewrite, text: file.text, edited: file };
}

/** Each changed part is judged by itself: a comment stands only for code that went missing near it. */
function applyUpdate(file: FileText, content: string, judging: Judging): Rewrite {
  if (file.view === "") return fill(file, content, judging);
  const rewrite = { ...rewriteOf(""), ...replaceWholeText(file, content) };
  const view = viewOf(content);
  const original = originalOf(file.view, judging.path);
  for (const whole of passagesBetween(file.view, view, judging.diffBudget)) {
    const text = view.slice(whole.newSpan.start, whole.newSpan.end);
    const suspicion = suspectNewText(original, { ...whole.oldSpan, text });
    if (!suspicion) continue;
    addSuspicion(rewrite, file.view, suspicion, null, judging);
    break;
  }
  return rewrite;
}
