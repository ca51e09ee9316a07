import type { Edit } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import { type EditVerdict, judgeEdit } from "../edit/judge-edit";
import { viewOfEdit } from "../edit/try-edit";
import type { Offer } from "../failure";
import { indentOf, isBlank, lineCounter, lineEnd, lineStart, type Span } from "../text/lines";
import { Budget } from "./budget";
import { pinEdit } from "./pin-edit";

const MAX_LINES_ABOVE = 500;
const MAX_HEADING_CHARS = 120;

/** One of several places where an edit's `before` matches. */
export interface Candidate {
  /** From 1, in the file's order. */
  number: number;
  line: number;
  span: Span;
  /** The edit that picks this place, if one can. */
  readonly edit: Edit | null;
}

/** The places to choose from, those in the anchor's block first; none where there is no choice. */
export function candidatesOf(view: string, edit: Edit, verdict: EditVerdict): Candidate[] {
  const { anchors, candidates: spans } = verdict.marks;
  // The diagnosis lists the likeliest first, and not all of them.
  const offers = [...((!verdict.ok && verdict.failure.candidates) || [])];
  if (spans.length === 0) return offeredElsewhere(view, offers);
  if (spans.length === 1 && offers.length === 0) return [];
  const lineOf = lineCounter(view);
  const offeredLines = offers.map((offer) => offer.line);
  const candidates = spans.map((span, index) => {
    const line = lineOf(span.start);
    const at = offers.findIndex((offer) => offer.line === line);
    const [offer] = at < 0 ? [] : offers.splice(at, 1);
    // With several anchors, `occurrence` counts those instead.
    const byOccurrence = anchors.length <= 1 ? { ...edit, occurrence: index + 1 } : undefined;
    let own: Edit | null | undefined = offer?.edit ?? byOccurrence;
    return {
      number: index + 1,
      line,
      span,
      // There may be thousands, so one that the diagnosis left out is worked out only when it is listed or clicked.
      get edit(): Edit | null {
        if (own === undefined) own = editAt(view, edit, span);
        return own;
      },
    };
  });
  const rankOf = ({ line }: Candidate): number =>
    offeredLines.includes(line) ? offeredLines.indexOf(line) : offeredLines.length;
  return candidates.sort((a, b) => rankOf(a) - rankOf(b));
}

function editAt(view: string, edit: Edit, span: Span): Edit | null {
  const seen = viewOfEdit(edit);
  return new Budget().within(view, (scene) => pinEdit(scene, seen, { ...span, text: seen.after }, true));
}

/** Places that the edit as it stands does not reach. Each is marked where the offered edit matches. */
function offeredElsewhere(view: string, offers: Offer[]): Candidate[] {
  const placed = offers.flatMap(({ line, edit }) => {
    const span = edit && judgeEdit(view, edit).marks.match;
    return span ? { line, span, edit } : [];
  });
  return placed.sort((a, b) => a.line - b.line).map((candidate, index) => ({ number: index + 1, ...candidate }));
}

/** A few words for each match that tell it from the others: its headings, less those that all share. */
export function labelsOf(view: string, offsets: number[]): string[] {
  const chains = offsets.map((offset) => headingsOf(view, offset));
  const isShared = (depth: number): boolean =>
    chains.every((chain) => depth < chain.length - 1 && chain[depth] === chains[0]?.[depth]);
  let shared = 0;
  while (chains.length > 1 && isShared(shared)) shared += 1;
  const labels = chains.map((chain) => chain.slice(shared).join(" › "));
  return labels.map((label, index) => {
    const hasTwin = labels.indexOf(label) !== labels.lastIndexOf(label);
    const above = hasTwin ? lineAbove(view, offsets[index] ?? 0) : "";
    return above ? `below “${above}”` : label;
  });
}

/** The nearest line above that has a word in it. */
function lineAbove(view: string, offset: number): string {
  const line = linesUpFrom(view, offset).find((each, above) => above > 0 && /[\p{L}\p{N}]/u.test(each));
  return shorten(line?.trim() ?? "", MAX_HEADING_CHARS);
}

/** The lines that a match is indented under, outermost first, then its own. */
export function headingsOf(view: string, offset: number): string[] {
  const headings: string[] = [];
  let depth = Number.POSITIVE_INFINITY;
  for (const line of linesUpFrom(view, offset)) {
    if (isBlank(line) || indentOf(line).length >= depth) continue;
    depth = indentOf(line).length;
    headings.unshift(shorten(line.trim(), MAX_HEADING_CHARS));
  }
  return headings;
}

/** The line at an offset, and those above it, nearest first. */
function linesUpFrom(view: string, offset: number): string[] {
  const lines: string[] = [];
  for (let end = lineEnd(view, offset); end >= 0 && lines.length < MAX_LINES_ABOVE; end = lineStart(view, end) - 1) {
    lines.push(view.slice(lineStart(view, end), end));
  }
  return lines;
}
