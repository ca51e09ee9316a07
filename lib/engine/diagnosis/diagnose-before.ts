import { WINDOW_CHARS } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import { countCharacters } from "../../protocol/unicode";
import { type Location, locateEdit } from "../edit/locate-edit";
import { candidateBelowAnchor, replacementAt } from "../edit/try-edit";
import type { Replacement } from "../edit/under-indented";
import type { Fix, Offer } from "../failure";
import { findAll, findInWindows } from "../text/find-all";
import { counted, indentOf, isBlank, lineAt, lineEnd, lineStart, type Span } from "../text/lines";
import type { Scene } from "./budget";
import { explainText, isDistinctive } from "./explain-text";
import { forgive } from "./forgiving/forgive";
import { mendPassage } from "./forgiving/mend-passage";
import { pinEdit } from "./pin-edit";
import { type Diagnosis, listLines, nameLines, placeOf } from "./place";

const MAX_CANDIDATES = 20;

/** Why no match of `before` was picked in the windows, which are the whole file if no anchor was found. */
export function diagnoseBefore(scene: Scene, edit: Edit, location: Location): Diagnosis {
  const { view } = scene;
  if (location.candidates.length > 0) return explainRepeats(scene, edit, location);
  const elsewhere = findAll(view, edit.before);
  if (elsewhere.length > 0) return explainDistance(scene, edit, location, elsewhere);

  const { diagnosis, forgiven } = explainText(scene, edit.before, edit.after, location.windows, "before");
  if (!forgiven) {
    const anchor = anchorSpanOf(edit, location);
    return diagnosis.lines || !anchor ? diagnosis : { ...diagnosis, ...placeOf(view, anchor) };
  }
  const replacements = forgiven.matches.flatMap((match) => mendPassage(scene, forgiven, match) ?? []);
  if (forgiven.matches.length > 1) return { ...diagnosis, candidates: listCandidates(scene, edit, replacements) };
  const [replacement] = replacements;
  if (!replacement) return diagnosis;
  if (isMadeAlready(view, edit, forgiven.first, replacement)) return asMadeAlready(diagnosis);
  const asksForAnother = location.anchors.length <= 1 && (edit.occurrence ?? 1) > 1;
  const isTwin = forgiven.first.reindent.shifts && standsAsSent(view, edit, location.windows);
  return { ...diagnosis, ...fixAt(scene, edit, replacement, forgiven.isInWindow && !asksForAnother && !isTwin) };
}

/** An exact match inside a line's indentation, with the replacement at the line's real depth. */
export function explainUnderIndented(scene: Scene, edit: Edit, location: Location, deepened: Replacement): Diagnosis {
  const real = scene.view.slice(deepened.start, deepened.end);
  const place = placeOf(scene.view, deepened);
  const missing = counted(real.length - edit.before.length, real.startsWith("\t") ? "tab" : "space");
  const message = `\`before\` is indented ${missing} less than ${nameLines(place.lines)}, so the new lines would land at the wrong depth.`;
  const isAboveAnchor = candidateBelowAnchor(edit, location, deepened.end) !== undefined;
  const nearest = { sent: edit.before, real };
  const diagnosis = { cause: "whitespace", message, ...place, nearest } as const;
  const match = { start: deepened.end - edit.before.length, end: deepened.end };
  if (isMadeAlready(scene.view, edit, match, deepened)) return asMadeAlready(diagnosis);
  return { ...diagnosis, ...fixAt(scene, edit, deepened, !isAboveAnchor) };
}

/** A failure's `fix`, if an edit can be found that makes the replacement. */
export function fixAt(scene: Scene, edit: Edit, replacement: Replacement, safe: boolean): { fix?: Fix } {
  return asFix(pinEdit(scene, edit, replacement), safe);
}

export function asFix(edit: Edit | null | undefined, safe: boolean): { fix?: Fix } {
  return edit ? { fix: { safe, edit } } : {};
}

/** An edit of the indentation itself looks shifted once it is made, and shifting it too would make it twice. */
function isMadeAlready(view: string, { after }: Edit, match: Span, replacement: Replacement): boolean {
  if (view.slice(replacement.start, replacement.end) === replacement.text) return false;
  const from = Math.max(0, match.end - after.length);
  return (
    after.length >= match.end - match.start &&
    findAll(view.slice(from, match.start + after.length), after, 1).length > 0
  );
}

function asMadeAlready(diagnosis: Diagnosis): Diagnosis {
  return { ...diagnosis, message: `${diagnosis.message.slice(0, -1)}, where \`after\` already stands.` };
}

/** If the new lines already stand at the depth that the model sent, a match at another depth is likely their twin. */
function standsAsSent(view: string, { before, after }: Edit, windows: Span[]): boolean {
  if (!isDistinctive(after) || before.includes(after.trim())) return false;
  const endsLine = (end: number): boolean => after.endsWith("\n") || end === view.length || view[end] === "\n";
  return findInWindows(view, after, windows).some(
    (at) => (at === 0 || view[at - 1] === "\n") && endsLine(at + after.length),
  );
}

function explainDistance(scene: Scene, edit: Edit, location: Location, starts: number[]): Diagnosis {
  const { view } = scene;
  const { windows, anchors } = location;
  const gap = smallestGap(starts, edit.before.length, windows);
  const replacement = replacementAt(view, edit, gap.match);
  const place = placeOf(view, replacement);
  const distance = counted(countCharacters(view.slice(gap.start, gap.end)) + 1, "character");
  const message = `\`before\` is on ${nameLines(place.lines)}, ${distance} past the window of ${WINDOW_CHARS} around the anchor; pick an anchor next to it.`;

  const anchor = anchors.length === 1 ? anchorSpanOf(edit, location) : null;
  const safe =
    starts.length === 1 &&
    (edit.occurrence ?? 1) === 1 &&
    anchor !== null &&
    contains(blockUnder(view, anchor), replacement) &&
    // Sharing one very long line with the anchor, as in minified code, says nothing of belonging to it.
    replacement.start >= lineEnd(view, anchor.start) &&
    // A damaged copy next to the anchor may be what was meant.
    !forgive(scene, edit.before, edit.after, windows, "before");
  return { cause: "outside_window", message, ...place, ...fixAt(scene, edit, replacement, safe) };
}

/** The shortest stretch between a window and a match, none of which lies in one. Both lists are in order. */
function smallestGap(starts: number[], length: number, windows: Span[]): Span & { match: number } {
  let best = { start: 0, end: Number.POSITIVE_INFINITY, match: starts[0] ?? 0 };
  let next = 0;
  for (const match of starts) {
    while ((windows[next]?.start ?? Number.POSITIVE_INFINITY) <= match) next += 1;
    const [above, below] = [windows[next - 1], windows[next]];
    if (above && match - above.end < best.end - best.start) best = { start: above.end, end: match, match };
    if (below && below.start - match - length < best.end - best.start)
      best = { start: match + length, end: below.start, match };
  }
  return best;
}

/** `before` has several candidates, or `occurrence` is past the last anchor or candidate. */
export function explainRepeats(scene: Scene, edit: Edit, location: Location): Diagnosis {
  const { view } = scene;
  const { anchors } = location;
  const isPastAnchors = anchors.length > 1 && (edit.occurrence ?? 0) > anchors.length;
  const starts = (isPastAnchors ? locateEdit(view, { ...edit, occurrence: undefined }, anchors) : location).candidates;
  const anchor = anchorSpanOf(edit, location);
  const replacements = blockFirst(view, starts, edit.before.length, anchor).map((start) =>
    replacementAt(view, edit, start),
  );
  const candidates = listCandidates(scene, edit, replacements);
  const lines = listLines(
    candidates.map(({ line }) => line),
    starts.length,
  );

  let message = `\`before\` matches ${starts.length} times (${lines}); lengthen it until it is unique.`;
  if (isPastAnchors) {
    message = `\`occurrence\` is ${edit.occurrence}, but the anchor is in the file only ${anchors.length} times; lower it.`;
  } else if (anchors.length <= 1 && edit.occurrence !== undefined) {
    message = `\`occurrence\` is ${edit.occurrence}, but \`before\` matches only ${counted(starts.length, "time")} (${lines}); lower it.`;
  }
  const fix = candidates.find((candidate) => candidate.edit)?.edit;
  const shown = replacements[0] ?? { start: anchors[0] ?? 0, end: (anchors[0] ?? 0) + edit.anchor.length };
  return { cause: "repeated", message, ...placeOf(view, shown), candidates, ...asFix(fix, false) };
}

/** Each place with its line, and an edit that picks it. */
function listCandidates(scene: Scene, edit: Edit, replacements: Replacement[]): Offer[] {
  return replacements.map((replacement) => ({
    line: lineAt(scene.view, replacement.start),
    edit: pinEdit(scene, edit, replacement, true),
  }));
}

/** The one anchor that an edit means, if it is unique or `occurrence` picks it. */
function anchorSpanOf({ anchor, occurrence }: Edit, { anchors }: Location): Span | null {
  const start = anchors[anchors.length === 1 ? 0 : (occurrence ?? 0) - 1];
  return start === undefined ? null : { start, end: start + anchor.length };
}

/** The first few matches, beginning with those in the anchor's block. */
function blockFirst(view: string, starts: number[], length: number, anchor: Span | null): number[] {
  if (!anchor) return starts.slice(0, MAX_CANDIDATES);
  const block = blockUnder(view, anchor);
  const inBlock = starts.filter((start) => contains(block, { start, end: start + length })).slice(0, MAX_CANDIDATES);
  return [...new Set([...inBlock, ...starts.slice(0, MAX_CANDIDATES)])].slice(0, MAX_CANDIDATES);
}

/** An anchor's line, and the lines indented under it: the body of a function, say. */
function blockUnder(view: string, anchor: Span): Span {
  const quoted = view.slice(anchor.start, anchor.end);
  const start = lineStart(view, anchor.start + quoted.length - quoted.trimStart().length);
  let end = lineEnd(view, start);
  const depth = indentOf(view.slice(start, end)).length;
  let hasBody = false;
  while (end < view.length) {
    const next = lineEnd(view, end + 1);
    const line = view.slice(end + 1, next);
    if (!isBlank(line)) {
      const { length } = indentOf(line);
      // The head may go on at its own depth: below a decorator, where a long signature closes, or with a lone brace.
      const isHead = !hasBody && end + 1 + length < anchor.end;
      const goesOn = length === depth && (isHead || /^(?:\{|[)\]].*[:{])$/.test(line.trim()));
      if (length <= depth && !goesOn) break;
      hasBody ||= length > depth;
    }
    end = next;
  }
  return { start, end: Math.min(view.length, end + 1) };
}

function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
