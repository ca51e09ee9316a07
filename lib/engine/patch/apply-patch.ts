import { diagnoseHunk } from "../diagnosis/diagnose-hunk";
import { failureOfDiagnosis } from "../diagnosis/place";
import { originalOf, suspectReplacement } from "../edit/suspicions";
import { addSuspicion, type Judging, type Rewrite, rewriteOf } from "../plan/rewrite";
import { BOM, type FileText } from "../text/file-text";
import { splitLines } from "../text/lines";
import { joinLines, newLinesOf, oldLinesOf, type PatchHunk, type PatchLine } from "./parse-patch";
import { contextOf, type Placement, placeHunks } from "./place-hunks";

/** No limit bounds a patch's hunks, and a trace must stay readable. */
const MAX_FAILURES = 200;

/** A file's lines, and beside them their endings. A last line that has none is given that of the line above. */
interface Lines {
  texts: string[];
  endings: string[];
}

/** Applies a patch's hunks to a file, and judges every hunk even after one has failed. */
export function applyPatch(file: FileText, hunks: PatchHunk[], judging: Judging): Rewrite {
  const rewrite = rewriteOf("");
  if (file.bom && !file.view.startsWith(BOM)) dropQuotedBom(hunks[0]);

  const old = linesOf(file.raw);
  const view = joinLines(old.texts);
  const original = originalOf(view, judging.path);
  const result: Lines = { texts: [], endings: [] };
  let isTerminated = file.view === "" || file.view.endsWith("\n");
  let [line, offset] = [0, 0];
  const copyUpTo = (end: number): void => {
    for (; line < end; line += 1) {
      const text = old.texts[line] ?? "";
      addLine(result, text, old.endings[line]);
      offset += text.length + 1;
    }
  };

  for (const [index, { hunk, placement }] of withoutSharedContext(hunks, placeHunks(old.texts, hunks)).entries()) {
    if (rewrite.failures.length === MAX_FAILURES) break;
    if (placement.start === null) {
      const diagnosis = diagnoseHunk(view, hunk, placement, judging.budget);
      rewrite.failures.push({ ...failureOfDiagnosis("ERR_PATCH_APPLY_FAILED", diagnosis), edit_index: index });
      continue;
    }
    const { start } = placement;
    copyUpTo(start);
    const replaced = oldLinesOf(hunk);
    const end = offset + joinLines(replaced).length;
    const suspicion = suspectReplacement(original, { start: offset, end, text: joinLines(newLinesOf(hunk)) }, true);
    if (suspicion) addSuspicion(rewrite, view, suspicion, index, judging);
    writeHunk(result, hunk, old.endings, start, old.endings[replaced.length > 0 ? start : Math.max(0, start - 1)]);
    [line, offset] = [start + replaced.length, end];
    if (line === old.texts.length) isTerminated = finalNewlineAfter(hunk) ?? isTerminated;
  }
  copyUpTo(old.texts.length);

  if (!isTerminated) result.endings[result.endings.length - 1] = "";
  return { ...rewrite, text: file.bom + result.texts.map((text, at) => text + result.endings[at]).join("") };
}

/** Gives each line that two neighbouring hunks both quote to one of them, so that they can be written in turn. */
function withoutSharedContext(
  hunks: PatchHunk[],
  placements: Placement[],
): { hunk: PatchHunk; placement: Placement }[] {
  let previous: { lines: PatchLine[]; end: number } | null = null;
  return hunks.map((whole, index) => {
    const placement = placements[index] ?? { start: null, floor: 0, scope: null };
    if (placement.start === null) return { hunk: whole, placement };
    const shared = previous ? Math.max(0, previous.end - placement.start) : 0;
    const own = Math.min(shared, contextOf(whole).above);
    previous?.lines.splice(previous.lines.length - (shared - own));
    const hunk = { ...whole, lines: whole.lines.slice(own) };
    previous = { lines: hunk.lines, end: placement.start + oldLinesOf(whole).length };
    return { hunk, placement: { start: placement.start + own } };
  });
}

function linesOf(raw: string): Lines {
  const lines: Lines = { texts: [], endings: [] };
  for (const line of splitLines(raw)) {
    const ending = line.endsWith("\r\n") ? "\r\n" : "\n";
    if (line.endsWith(ending)) addLine(lines, line.slice(0, -ending.length), ending);
    else addLine(lines, line, lines.endings.at(-1));
  }
  return lines;
}

function addLine(lines: Lines, text: string, ending = "\n"): void {
  lines.texts.push(text);
  lines.endings.push(ending);
}

/** An added line that takes a removed one's place keeps its ending; any other gets `fresh`. */
function writeHunk(result: Lines, hunk: PatchHunk, endings: string[], start: number, fresh: string | undefined): void {
  let next = start;
  let replaced = start;
  for (const { sign, text } of hunk.lines) {
    if (sign === "+") addLine(result, text, replaced < next ? endings[replaced++] : fresh);
    else next += 1;
    if (sign !== " ") continue;
    addLine(result, text, endings[next - 1]);
    replaced = next;
  }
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
