import { WINDOW_CHARS } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import { countCharacters } from "../../protocol/unicode";
import type { Location } from "../edit/locate-edit";
import { candidateBelowAnchor } from "../edit/try-edit";
import type { Replacement } from "../edit/under-indented";
import type { Fix } from "../failure";
import { findAll, findInWindows } from "../text/find-all";
import { counted, lineEnd, type Span } from "../text/lines";
import { blockUnder, contains } from "./anchor-block";
import { anchorSpanOf, explainRepeats, listCandidates } from "./explain-repeats";
import { explainText, isDistinctive } from "./explain-text";
import { forgive } from "./forgiving/forgive";
import { pinEdit } from "./pin-edit";
import { type Diagnosis, nameLines, placeOf } from "./place";
import type { Scene } from "./scene";

/** Why no match of `before` was picked in the windows, which are the whole file if no anchor was found. */
export function diagnoseBefore(scene: Scene, edit: Edit, location: Location): Diagnosis {
  const { view } = scene;
  if (location.candidates.length > 0) return explainRepeats(scene, edit, location);
  const elsewhere = findAll(view, edit.before);
  if (elsewhere.length > 0) return explainDistance(scene, edit, location, elsewhere);

  const { before, after } = edit;
  const { diagnosis, forgiven } = explainText(scene, { role: "before", before, after, windows: location.windows });
  if (!forgiven) {
    const anchor = anchorSpanOf(edit, location);
    return diagnosis.lines || !anchor ? diagnosis : { ...diagnosis, ...placeOf(view, anchor) };
  }
  const replacements = forgiven.matches.flatMap((match) => forgiven.mend(match) ?? []);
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
  const pinned = pinEdit(scene, edit, replacement);
  return pinned ? { fix: { safe, edit: pinned } } : {};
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
  const replacement = { start: gap.match, end: gap.match + edit.before.length, text: edit.after };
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
