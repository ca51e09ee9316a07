// A miss in a file of which the log shows only some lines. Nothing is claimed that would need the rest of it.

import { Budget } from "../../engine/diagnosis/budget";
import { explainText } from "../../engine/diagnosis/explain-text";
import { type Diagnosis, nameLines } from "../../engine/diagnosis/place";
import type { Failure, LineRange } from "../../engine/failure";
import { joinLines } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { linesOf } from "../../engine/text/lines";
import type { Action, Edit } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import type { AgentRules } from "./agent-rules";
import type { Passage } from "./edit-call";
import { placesOf, replayActions } from "./replay-actions";

const MAX_TRIED_PASSAGES = 4;
/** What the trace keeps: so many lines on each side of the place, and other passages while there is room. */
const LINES_AROUND = 25;
const MAX_KEPT_CHARS = 16_000;
const LINE_NUMBERS = /\blines? \d+(?:(?:, | to | and )\d+)*/g;

/** One edit or hunk that the agent did not find. */
export interface MissedPart {
  agent: AgentRules;
  edit: Edit;
  isHunk: boolean;
}

/** Whether the agent finds the part in these lines. Then the file was another at the miss. */
export function isFoundIn({ agent, edit, isHunk }: MissedPart, lines: string[]): boolean {
  const context = linesOf(edit.before).map((line) => ` ${line}`);
  const action: Action = isHunk
    ? { kind: "PATCH_FILE", path: "", patch: joinLines(["@@", ...context, "+"]) }
    : { kind: "EDIT_FILE", path: "", edits: [edit] };
  return replayActions(agent, [action], joinLines(lines)) !== null;
}

/** The cause, if one of the passages shows it, and the passages to draw. Null if none of them can be trusted. */
export function diagnosePartial(part: MissedPart, given: Passage[]): Partial<Diagnosis> | null {
  const passages = given.flatMap(withoutGarbled).filter(({ lines, isPicked }) => !isPicked && !isFoundIn(part, lines));
  const [sent, after] = [viewOf(part.edit.before), viewOf(part.edit.after)];
  const quoted = new Set(linesOf(sent).flatMap((line) => line.trim() || []));
  const shareOf = ({ start, lines }: Passage): number =>
    new Set(lines.map((line) => line.trim()).filter((line) => quoted.has(line))).size + (start === null ? 0 : 0.5);
  const ranked = passages.sort((a, b) => shareOf(b) - shareOf(a));
  const budget = new Budget();
  for (const passage of ranked.slice(0, MAX_TRIED_PASSAGES)) {
    const before = overlapOf(sent, passage);
    // It holds the quoted lines as far as it goes, so the fault lies beyond it.
    if (isFoundIn({ ...part, edit: { ...part.edit, before } }, passage.lines)) continue;
    const view = joinLines(passage.lines);
    const role = part.isHunk ? "hunk" : "before";
    const windows = [{ start: 0, end: view.length }];
    const found = budget.within(view, (scene) => explainText(scene, before, after, windows, role).diagnosis);
    if (!found?.lines) continue;
    return { ...renumbered(found, passage, before !== sent), passages: kept(ranked, passage, found.lines) };
  }
  const [first] = ranked.filter(({ isMixed }) => !isMixed);
  return first ? { passages: kept(ranked, first, { start: 1, end: 1 }) } : null;
}

/** A hunk that the log shows in the file, but above the place of one of the `earlier` hunks of its patch. */
export function misplacedHunk({ edit, isHunk }: MissedPart, earlier: Edit[], passages: Passage[]): Diagnosis | null {
  const matchesOf = ({ before }: Edit): { passage: Passage; inPassage: LineRange; lines: LineRange }[] => {
    const sought = linesOf(viewOf(before));
    const rangeAt = (start: number): LineRange => ({ start, end: start + sought.length - 1 });
    return passages.flatMap((passage) => {
      const { start, lines } = passage;
      if (start === null || sought.length === 0) return [];
      return placesOf(lines, sought).map((at) => ({ passage, inPassage: rangeAt(at + 1), lines: rangeAt(start + at) }));
    });
  };
  const own = isHunk ? matchesOf(edit).at(-1) : undefined;
  if (!own) return null;
  const { passage, inPassage, lines } = own;
  const blocker = earlier.findIndex((other) => (matchesOf(other)[0]?.lines.end ?? 0) >= lines.start);
  if (blocker < 0) return null;
  return {
    cause: "outside_window",
    message: `The hunk matches ${nameLines(lines)}, which is not below hunk ${blocker + 1}; put the hunks in order, and change each line once.`,
    lines,
    passages: kept(passages, passage, inPassage),
  };
}

/** A line that a shell garbled is not the file's, and so is a gap. */
function withoutGarbled(passage: Passage): Passage[] {
  const { start, lines } = passage;
  const gaps = lines.flatMap((line, at) => (line.includes("\uFFFD") ? at : []));
  return [-1, ...gaps]
    .map((gap, at) => ({
      ...passage,
      start: start === null ? null : start + gap + 1,
      lines: lines.slice(gap + 1, gaps[at]),
    }))
    .filter((piece) => piece.lines.some((line) => line.trim() !== ""));
}

/** The quoted text without what would lie above or below the passage, going by the lines that both have. */
function overlapOf(before: string, { start, lines, reachesEnd }: Passage): string {
  const [sent, own] = [linesOf(before), lines.map((line) => line.trim())];
  const places = sent.map((line) =>
    /\w/.test(line) && own.indexOf(line.trim()) === own.lastIndexOf(line.trim()) ? own.indexOf(line.trim()) : -1,
  );
  const [first, last] = [places.findIndex((at) => at >= 0), places.findLastIndex((at) => at >= 0)];
  const from = first < 0 || start === 1 ? 0 : Math.max(0, first - (places[first] ?? 0));
  const to = first < 0 || reachesEnd ? sent.length : Math.min(sent.length, last + own.length - (places[last] ?? 0));
  const overlap = sent.slice(from, to);
  // The old text of an edit may start and end within a line.
  const [top = "", bottom = ""] = [lines[0], lines.at(-1)];
  if (start === null && /\S/.test(top) && overlap[0]?.endsWith(top)) overlap[0] = top;
  if (start === null && /\S/.test(bottom) && overlap.at(-1)?.startsWith(bottom)) overlap[overlap.length - 1] = bottom;
  return overlap.join("\n") + (before.endsWith("\n") ? "\n" : "");
}

/** A diagnosis of a passage, with the line numbers of the file, or with none. */
function renumbered(diagnosis: Diagnosis, { start }: Passage, isCut: boolean): Diagnosis {
  const { cause, message, lines, excerpt, nearest } = diagnosis;
  const shift = (start ?? 1) - 1;
  const sentence =
    start === null
      ? message
          .replace(/, but it first differs on line \d+/, ", but not the same")
          .replace(LINE_NUMBERS, "a passage that the log shows")
          .replace("on a passage", "in a passage")
      : message.replace(LINE_NUMBERS, (words) => words.replace(/\d+/g, (line) => String(Number(line) + shift)));
  return {
    cause,
    message: isCut ? `${sentence} The log shows only a part of that place, so only that was compared.` : sentence,
    ...(nearest && { nearest }),
    ...(start !== null && lines && { lines: { start: lines.start + shift, end: lines.end + shift } }),
    ...(start !== null && excerpt && { excerpt: { ...excerpt, start_line: excerpt.start_line + shift } }),
  };
}

/** In the file's order, as far as that is known. */
function kept(all: Passage[], chosen: Passage, place: LineRange): Failure["passages"] {
  // Mixed output may hold another file's lines, even a protected one's.
  const around = chosen.isMixed ? 0 : LINES_AROUND;
  const from = Math.max(0, place.start - 1 - around);
  const text = shorten(chosen.lines.slice(from, place.end + around).join("\n"), MAX_KEPT_CHARS);
  const passages = [{ start_line: chosen.start === null ? null : chosen.start + from, text }];
  // Nobody can tell where the others would stand beside it.
  if (chosen.start === null) return passages;
  let room = MAX_KEPT_CHARS - text.length;
  for (const { start, lines } of all.filter((passage) => passage !== chosen && passage.start !== null)) {
    const other = lines.slice(0, LINES_AROUND).join("\n");
    room -= other.length;
    if (room >= 0) passages.push({ start_line: start, text: other });
  }
  return passages.sort((a, b) => (a.start_line ?? 0) - (b.start_line ?? 0));
}
