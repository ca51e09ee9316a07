import type { Action, Edit } from "../../protocol/reply";
import { runEdit } from "../edit/run-edit";
import { originalOf, suspectNewText } from "../edit/suspicions";
import { type Fault, faultOf } from "../failure";
import { applyPatch } from "../patch/apply-patch";
import { type FileText, fileTextOf, rewriteText, viewOf } from "../text/file-text";
import { hunksBetween } from "../text/hunks";
import { splitLines } from "../text/lines";
import { checkBaseFormat, checkPayload } from "./check-without-files";
import { addSuspicion, type Draft, draftOf, type Judging, overruled } from "./draft";

type RewritingAction = Extract<Action, { content: string } | { kind: "PATCH_FILE" | "EDIT_FILE" }>;

/** What an action makes of an existing text. `sha256` is that of the file on disk, before any joined action. */
export function draftText(action: RewritingAction, text: string, sha256: string, judging: Judging): Draft {
  const refused = (fault: Fault): Draft => ({ ...draftOf(text), faults: [fault] });
  const invalidBase = checkBaseFormat(action);
  if (invalidBase) return refused(invalidBase);
  const draft = draftPayload(action, fileTextOf(text), judging);
  if (!("base_sha256" in action) || action.base_sha256?.toLowerCase() === sha256) return draft;

  const isEdit = action.kind === "EDIT_FILE";
  const verdict = `the ${isEdit ? "edits" : "patch"} would ${draft.faults.length === 0 ? "still" : "not"} apply to it`;
  const message = `The file is not the version that \`base_sha256\` names, and ${verdict}; read it again, and use its new hash.`;
  const code = isEdit ? "ERR_EDIT_BASE_MISMATCH" : "ERR_BASE_MISMATCH";
  return { ...draftOf(draft.faults.length === 0 ? draft.text : text), faults: [faultOf({ code, message }, "stale")] };
}

function draftPayload(action: RewritingAction, file: FileText, judging: Judging): Draft {
  const fault = checkPayload(action);
  if (fault) return { ...draftOf(file.bom + file.raw), faults: [fault] };
  if (action.kind === "EDIT_FILE") return applyEdits(file, action.edits ?? [], judging);
  if (action.kind === "PATCH_FILE") return applyPatch(file, action.patch, judging);
  return applyUpdate(file, action.content, judging);
}

/** Each edit runs on the result of those before it. A failed one is skipped, so that the rest can be judged. */
function applyEdits(original: FileText, edits: Edit[], { force, budget }: Judging): Draft {
  const draft = draftOf("");
  let file = original;
  for (const [index, edit] of edits.entries()) {
    const outcome = runEdit(file, edit, force, budget);
    if (!outcome.ok) {
      draft.faults.push({ ...outcome.miss, edit_index: index });
      continue;
    }
    file = outcome.file;
    if (outcome.note) draft.notes.push(`Edit ${index + 1}: ${outcome.note}`);
    if (outcome.warning) draft.warnings.push(overruled(outcome.warning));
  }
  return { ...draft, text: file.bom + file.raw };
}

/** Each changed part is judged by itself: a comment stands only for code that went missing near it. */
function applyUpdate(file: FileText, content: string, judging: Judging): Draft {
  const draft = { ...draftOf(""), ...rewriteText(file, content) };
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
    addSuspicion(draft, file.view, suspicion, null, judging);
    break;
  }
  return draft;
}
