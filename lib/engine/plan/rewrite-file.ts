import { ACTION_KINDS, editsOf, isHashed } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { runEdit } from "../edit/run-edit";
import { originalOf, suspectNewText } from "../edit/suspicions";
import { type Failure, failureOf } from "../failure";
import { applyPatch } from "../patch/apply-patch";
import { withoutPositions } from "../patch/without-positions";
import { type FileText, fileTextOf, replaceWholeText, viewOf } from "../text/file-text";
import { hunksBetween } from "../text/hunks";
import { splitLines } from "../text/lines";
import { checkBaseFormat, checkPayload } from "./check-without-files";
import { addSuspicion, type Judging, overruled, type Rewrite, rewriteOf } from "./rewrite";

export type RewritingAction = Extract<Action, { content: string } | { kind: "PATCH_FILE" | "EDIT_FILE" }>;

/** What an action makes of an existing text. `sha256` is that of the file on disk, before any joined action. */
export function rewriteFile(action: RewritingAction, text: string, sha256: string, judging: Judging): Rewrite {
  const refused = (failure: Failure): Rewrite => ({ ...rewriteOf(text), failures: [failure] });
  const invalidBase = checkBaseFormat(action);
  if (invalidBase) return refused(invalidBase);
  const file = fileTextOf(text);
  if (!isHashed(action) || action.base_sha256?.toLowerCase() === sha256) return applyPayload(action, file, judging);

  const rewrite = applyPayload(withoutPositions(action), file, judging);
  const { part, hashCodes } = ACTION_KINDS[action.kind];
  const verdict = `the ${part === "edit" ? "edits" : "patch"} would ${rewrite.failures.length === 0 ? "still" : "not"} apply to it`;
  const message = `The file is not the version that \`base_sha256\` names, and ${verdict}; read it again, and use its new hash.`;
  const code = hashCodes.stale;
  return {
    ...rewriteOf(rewrite.failures.length === 0 ? rewrite.text : text),
    failures: [failureOf({ code, message }, "stale")],
  };
}

function applyPayload(action: RewritingAction, file: FileText, judging: Judging): Rewrite {
  const failure = checkPayload(action);
  if (failure) return { ...rewriteOf(file.bom + file.raw), failures: [failure] };
  switch (action.kind) {
    case "EDIT_FILE":
      return applyEdits(file, editsOf(action), judging);
    case "PATCH_FILE":
      return applyPatch(file, action.patch, judging);
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return applyUpdate(file, action.content, judging);
  }
}

/** Each edit runs on the result of those before it. A failed one is skipped, so that the rest can be judged. */
function applyEdits(original: FileText, edits: Edit[], { force, budget }: Judging): Rewrite {
  const rewrite = rewriteOf("");
  let file = original;
  for (const [index, edit] of edits.entries()) {
    const outcome = runEdit(file, edit, force, budget);
    if (!outcome.ok) {
      rewrite.failures.push({ ...outcome.failure, edit_index: index });
      continue;
    }
    file = outcome.file;
    if (outcome.note) rewrite.notes.push(`Edit ${index + 1}: ${outcome.note}`);
    if (outcome.warning) rewrite.warnings.push(overruled(outcome.warning));
  }
  return { ...rewrite, text: file.bom + file.raw };
}

/** Each changed part is judged by itself: a comment stands only for code that went missing near it. */
function applyUpdate(file: FileText, content: string, judging: Judging): Rewrite {
  const rewrite = { ...rewriteOf(""), ...replaceWholeText(file, content) };
  const oldLines = splitLines(file.view);
  const newLines = splitLines(viewOf(content));
  const original = originalOf(file.view);
  let [line, start] = [0, 0];
  for (const hunk of hunksBetween(oldLines, newLines)) {
    for (; line < hunk.old_start - 1; line += 1) start += oldLines[line]?.length ?? 0;
    const end = start + oldLines.slice(line, line + hunk.old_lines).join("").length;
    const text = newLines.slice(hunk.new_start - 1, hunk.new_start - 1 + hunk.new_lines).join("");
    const suspicion = suspectNewText(original, { start, end, text });
    if (!suspicion) continue;
    addSuspicion(rewrite, file.view, suspicion, null, judging);
    break;
  }
  return rewrite;
}
