import { diagnoseHunk } from "../diagnosis/diagnose-hunk";
import { failureOfDiagnosis } from "../diagnosis/place";
import { originalOf, suspectReplacement } from "../edit/suspicions";
import { addSuspicion, type Judging, type Rewrite, rewriteOf } from "../plan/rewrite";
import { BOM, type FileText } from "../text/file-text";
import { terminated } from "../text/hunks";
import { LineTable } from "./line-table";
import { joinLines, newLinesOf, oldLinesOf, type PatchHunk, type PatchLine } from "./parse-patch";
import { contextOf, type Placement, placeHunks } from "./place-hunks";

/** No limit bounds a patch's hunks, and a trace must stay readable. */
const MAX_FAILURES = 200;

/** A file's lines with their own endings. A last line that has none is given that of the line above. */
interface EndedLines {
  between(from: number, to: number): string;
  from(index: number): string;
  endingOf(index: number): string;
  lastEnding: string;
}

/** Applies a patch's hunks to a file, and judges every hunk even after one has failed. */
export function applyPatch(file: FileText, hunks: PatchHunk[], judging: Judging): Rewrite {
  const rewrite = rewriteOf("");
  if (file.bom && !file.view.startsWith(BOM)) dropQuotedBom(hunks[0]);

  const view = terminated(file.view);
  const lines = new LineTable(view);
  const old = endedLines(file, lines);
  const original = originalOf(view, judging.path);
  let isTerminated = view === file.view;
  let [text, lastEnding, line] = ["", "", 0];
  const write = (more: string, ending: string): void => {
    [text, lastEnding] = [text + more, ending];
  };

  for (const [index, { hunk, placement }] of withoutSharedContext(hunks, placeHunks(lines, hunks)).entries()) {
    if (rewrite.failures.length === MAX_FAILURES) break;
    if (placement.start === null) {
      const diagnosis = diagnoseHunk(view, hunk, placement, judging.budget);
      rewrite.failures.push({ ...failureOfDiagnosis("ERR_PATCH_APPLY_FAILED", diagnosis), edit_index: index });
      continue;
    }
    const { start } = placement;
    if (line < start) write(old.between(line, start), old.endingOf(start - 1));
    line = start + oldLinesOf(hunk).length;
    const replacement = { start: lines.startOf(start), end: lines.startOf(line), text: joinLines(newLinesOf(hunk)) };
    const suspicion = suspectReplacement(original, replacement, true);
    if (suspicion) addSuspicion(rewrite, view, suspicion, index, judging);
    const fresh = old.endingOf(line > start ? start : Math.max(0, start - 1));
    for (const [added, ending] of linesWrittenBy(hunk, old, start, fresh)) write(added + ending, ending);
    if (replacement.end === view.length) isTerminated = finalNewlineAfter(hunk) ?? isTerminated;
  }
  if (lines.line(line) !== undefined) write(old.from(line), old.lastEnding);
  return { ...rewrite, text: file.bom + (isTerminated ? text : text.slice(0, text.length - lastEnding.length)) };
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

function endedLines({ raw, view }: FileText, lines: LineTable): EndedLines {
  const lastEnding = raw[raw.lastIndexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const ended = raw.length === view.length ? lines : new LineTable(raw.endsWith("\n") ? raw : raw + lastEnding);
  return {
    between: (from, to) => ended.text.slice(ended.startOf(from), ended.startOf(to)),
    from: (index) => ended.text.slice(ended.startOf(index)),
    lastEnding,
    endingOf: (index) => (ended.line(index) === lines.line(index) ? "\n" : "\r\n"),
  };
}

/** An added line that takes a removed one's place keeps its ending; any other gets `fresh`. */
function* linesWrittenBy(
  hunk: PatchHunk,
  old: EndedLines,
  start: number,
  fresh: string,
): Generator<[text: string, ending: string]> {
  let next = start;
  let replaced = start;
  for (const { sign, text } of hunk.lines) {
    if (sign === "+") yield [text, replaced < next ? old.endingOf(replaced++) : fresh];
    else next += 1;
    if (sign !== " ") continue;
    yield [text, old.endingOf(next - 1)];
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
