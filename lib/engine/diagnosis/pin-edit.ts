import type { Edit } from "../../protocol/reply";
import { isLowSurrogate } from "../../protocol/unicode";
import { originalOf, suspectReplacement } from "../edit/suspicions";
import { tryEdit, unsupportedIn, viewOfEdit } from "../edit/try-edit";
import { deepenUnderIndented, type Replacement } from "../edit/under-indented";
import { findAll } from "../text/find-all";
import { lineEnd, lineStart, type Span } from "../text/lines";
import type { Scene } from "./budget";

/** How many lines a text is widened by, in turn, to make it unique. */
const WIDENINGS = [
  { above: 0, below: 0 },
  ...[1, 2, 4, 8, 16].flatMap((lines) => [
    { above: lines, below: 0 },
    { above: 0, below: lines },
    { above: lines, below: lines },
  ]),
];
/** In a very long line, this many characters stand for one line. */
const LINE_CHARS = 120;
/** Among more matches than this, a number would tell a reader nothing. */
const MAX_COUNTED = 200;

/** An edit to try, and the replacement that it has to make. */
type Proposal = [edit: Edit, replacement: Replacement];

/**
 * An edit, as close to the model's as can be, that makes exactly this replacement. The engine has run it and raised
 * no suspicion; null if there is none. With `lengthen`, its `before` is unique by itself where that is possible.
 */
export function pinEdit(scene: Scene, edit: Edit, wanted: Replacement, lengthen = false): Edit | null {
  const { view, budget } = scene;
  const replacement = deepenUnderIndented(view, wanted) ?? wanted;
  // A longer `before` can hide a suspicion, and so can a shift, so the change is judged as it is.
  const original = originalOf(view);
  if (suspectReplacement(original, wanted) || suspectReplacement(original, replacement)) return null;
  for (const [proposal, expected] of proposalsAt(scene, edit, replacement, lengthen)) {
    if (!budget.affords(2 * view.length)) return null;
    budget.spend(view.length);
    const trial = unsupportedIn(proposal) ? null : tryEdit(view, viewOfEdit(proposal));
    if (trial?.outcome !== "match") continue;
    const made = trial.replacement;
    if (made.start === expected.start && made.end === expected.end && made.text === expected.text) return proposal;
  }
  return null;
}

function* proposalsAt(scene: Scene, edit: Edit, replacement: Replacement, lengthen: boolean): Generator<Proposal> {
  const { view } = scene;
  const { occurrence, ...plain } = edit;
  const proposal = (anchor: string, made: Replacement, chosen?: number): Proposal => {
    const texts = { anchor, before: view.slice(made.start, made.end), after: made.text };
    return [{ ...plain, ...texts, ...(chosen && { occurrence: chosen }) }, made];
  };
  if (!lengthen) {
    yield proposal(edit.anchor, replacement, occurrence);
    const firstLine = widen(view, { start: replacement.start, end: replacement.start + 1 }, 0, 0);
    const nearby = view.slice(firstLine.start, firstLine.end).trim();
    if (nearby !== "") yield proposal(nearby, replacement);
  }
  const unique = uniqueAround(scene, replacement);
  if (unique) {
    const text =
      view.slice(unique.start, replacement.start) + replacement.text + view.slice(replacement.end, unique.end);
    yield proposal(edit.anchor, { ...unique, text });
    yield proposal(view.slice(unique.start, unique.end), { ...unique, text });
  }
  // Where even the surroundings repeat, only counting tells the matches apart.
  const before = view.slice(replacement.start, replacement.end);
  const starts = findAll(view, before, MAX_COUNTED + 1);
  if (starts.length <= MAX_COUNTED) yield proposal(before, replacement, starts.indexOf(replacement.start) + 1);
}

/** The span with as few lines around it as make it unique in the file. */
function uniqueAround({ view, budget }: Scene, span: Span): Span | null {
  for (const { above, below } of WIDENINGS) {
    if (!budget.affords(2 * view.length)) return null;
    budget.spend(view.length / 8);
    const wider = widen(view, span, above, below);
    if (findAll(view, view.slice(wider.start, wider.end), 2).length === 1) return wider;
  }
  return null;
}

/** The span's whole lines, and so many more on each side. */
function widen(view: string, span: Span, above: number, below: number): Span {
  const from = Math.max(0, span.start - (above + 1) * LINE_CHARS);
  const near = view.slice(from, span.end + (below + 1) * LINE_CHARS);
  let start = lineStart(near, span.start - from);
  let end = lineEnd(near, span.end - 1 - from);
  for (let left = above; left > 0 && start > 0; left -= 1) start = lineStart(near, start - 1);
  for (let left = below; left > 0 && end < near.length; left -= 1) end = lineEnd(near, end + 1);
  const whole = (offset: number): number => (isLowSurrogate(view.charCodeAt(offset)) ? offset + 1 : offset);
  return { start: whole(from + start), end: whole(Math.max(span.end, from + end)) };
}
