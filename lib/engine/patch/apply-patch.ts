import { diagnoseHunk } from "../diagnosis/diagnose-hunk";
import { failureOfDiagnosis } from "../diagnosis/place";
import { originalOf, suspectReplacement } from "../edit/suspicions";
import type { Failure } from "../failure";
import { type Rewrite, weighSuspicion } from "../plan/rewrite";
import { BOM, type FileText } from "../text/file-text";
import { terminated } from "../text/hunks";
import { LineTable } from "./line-table";
import { joinLines, newLinesOf, oldLinesOf, type PatchHunk } from "./parse-patch";
import { placeHunks } from "./place-hunks";

/** No limit bounds a patch's hunks, and a trace must stay readable. */
const MAX_FAILURES = 200;

/** Applies a patch's hunks to a file, and judges every hunk even after one has failed. */
export function applyPatch(rewrite: Rewrite, file: FileText, hunks: PatchHunk[]): Failure[] {
  const { bom, raw } = file;
  if (bom && !file.view.startsWith(BOM)) dropQuotedBom(hunks[0]);
  const view = terminated(file.view);
  const lines = new LineTable(view);
  // The same lines with their own endings. A last line that has none is given that of the line above.
  const fileEnding = raw[raw.lastIndexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const old = raw.length === file.view.length ? lines : new LineTable(raw.endsWith("\n") ? raw : raw + fileEnding);
  const endingOf = (index: number): string => (old.line(index) === lines.line(index) ? "\n" : "\r\n");

  const original = originalOf(view, rewrite.path);
  const failures: Failure[] = [];
  let isTerminated = view === file.view;
  let [text, lastEnding, line] = ["", "", 0];
  const write = (more: string, ending: string): void => {
    [text, lastEnding] = [text + more, ending];
  };
  for (const [edit_index, placement] of placeHunks(lines, hunks).entries()) {
    const { hunk, start } = placement;
    if (failures.length === MAX_FAILURES) break;
    if (start === null) {
      const diagnosis = diagnoseHunk(view, hunk, placement, rewrite.budget);
      failures.push({ ...failureOfDiagnosis("ERR_PATCH_APPLY_FAILED", diagnosis), edit_index });
      continue;
    }
    if (line < start) write(old.text.slice(old.startOf(line), old.startOf(start)), endingOf(start - 1));
    line = start + oldLinesOf(hunk).length;
    const replacement = { start: lines.startOf(start), end: lines.startOf(line), text: joinLines(newLinesOf(hunk)) };
    const [failure] = weighSuspicion(rewrite, view, suspectReplacement(original, replacement, true));
    if (failure) failures.push({ ...failure, edit_index });

    // An added line that takes a removed one's place keeps its ending. Any other ends as the hunk's first line does.
    const fresh = endingOf(line > start ? start : Math.max(0, start - 1));
    let [next, replaced] = [start, start];
    for (const { sign, text: row } of hunk.lines) {
      if (sign === " ") replaced = next;
      if (sign !== "+") next += 1;
      if (sign === "-") continue;
      const ending = replaced < next ? endingOf(replaced++) : fresh;
      write(row + ending, ending);
    }
    if (replacement.end === view.length) isTerminated = finalNewlineAfter(hunk) ?? isTerminated;
  }
  if (lines.line(line) !== undefined) write(old.text.slice(old.startOf(line)), fileEnding);
  rewrite.text = bom + (isTerminated ? text : text.slice(0, text.length - lastEnding.length));
  return failures;
}

/** What the markers of a hunk at the file's end say of the final newline; null if they leave it as it is. */
function finalNewlineAfter({ lines }: PatchHunk): boolean | null {
  const lastNew = lines.findLast(({ sign }) => sign !== "-");
  const lastOld = lines.findLast(({ sign }) => sign !== "+");
  if (lastNew?.unterminated) return lastNew === lastOld ? null : false;
  return lastOld?.unterminated ? true : null;
}

/** A diff of a file with a BOM shows it as part of the first line. */
function dropQuotedBom(hunk: PatchHunk | undefined): void {
  for (const skipped of ["+", "-"]) {
    const first = hunk?.lines.find(({ sign }) => sign !== skipped);
    if (first?.text.startsWith(BOM) && (hunk?.line ?? 1) <= 1) first.text = first.text.slice(BOM.length);
  }
}
