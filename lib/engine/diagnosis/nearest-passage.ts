import { isLowSurrogate } from "../../protocol/unicode";
import { diffBlocks } from "../text/diff-blocks";
import { lineEnd, lineStart, type Span } from "../text/lines";
import { commonEnds, commonLength } from "../text/similarity";
import type { Budget, Scene } from "./budget";
import { fold, foldedSpans, isSoft } from "./forgiving/fold";

/** A passage of the file, and how alike it is to what was sent, from 0 to 1. */
export interface Nearest extends Span {
  score: number;
}

const MIN_SCORE = 0.6;
/** Texts over this length are compared line by line first, which leaves little to compare by character. */
const LONG_TEXT = 1500;
/** A stretch that shares fewer of its grams is not worth comparing in full. */
const MIN_SHARED = 0.12;
const BUCKET_BITS = 16;
/** The rolling hash shifts by this many bits in all over one gram, which pushes older characters out. */
const HASH_BITS = 32;

/** The passage most like a text, if one is about 60% alike. One in the windows beats any outside them. */
export function findNearestPassage(scene: Scene, sent: string, windows: Span[]): Nearest | null {
  const needle = fold(sent).text.trim();
  if (needle === "") return null;
  const folded = scene.folded();
  const { text, offsets } = folded;
  const reaches = foldedSpans(folded, windows, needle.length);
  const near = nearestWithin(text, needle, reaches, scene.budget);
  const isAll = reaches[0]?.start === 0 && reaches[0].end === text.length;
  const found = near ?? (isAll ? null : nearestWithin(text, needle, [{ start: 0, end: text.length }], scene.budget));
  if (!found) return null;

  const { view } = scene;
  let [start, end] = [offsets[found.start] ?? 0, (offsets[found.end - 1] ?? 0) + 1];
  // Shown beside the model's text, the passage should begin and end as that does.
  if (isSoft(sent.replace(/^\n+/, "")[0])) while (isSoft(view[start - 1])) start -= 1;
  if (isLowSurrogate(view.charCodeAt(start))) start -= 1;
  if (isLowSurrogate(view.charCodeAt(end)) || (sent.endsWith("\n") && view[end] === "\n")) end += 1;
  return { start, end, score: found.score };
}

function nearestWithin(text: string, needle: string, reaches: Span[], budget: Budget): Nearest | null {
  const rough = densestStretch(text, needle, reaches, budget);
  if (!rough) return null;
  const scored = (span: Span | null): Nearest[] =>
    span && span.end > span.start ? [{ ...span, score: score(needle, text.slice(span.start, span.end), budget) }] : [];
  const aligned = scored(alignByLines(text, needle, rough));
  if (aligned[0] && aligned[0].score > 0.9) return aligned[0];
  const [lines] = [...aligned, ...scored(snapToLines(text, rough))].sort((a, b) => b.score - a.score);
  // Whole lines read better, so a part of a line has to be clearly nearer.
  const [part] = lines && needle.includes("\n") ? [] : scored(rough);
  const best = lines && lines.score >= MIN_SCORE && lines.score + 0.1 >= (part?.score ?? 0) ? lines : part;
  return best && best.score >= MIN_SCORE ? best : null;
}

/** The lines that a stretch mostly covers, unless they are far longer than it is. */
function snapToLines(text: string, rough: Span): Span | null {
  const middle = (rough.start + rough.end) >>> 1;
  let [start, end] = [lineStart(text, rough.start), lineEnd(text, rough.end - 1)];
  const [firstEnd, lastStart] = [lineEnd(text, rough.start), lineStart(text, rough.end - 1)];
  if (firstEnd < middle && firstEnd - rough.start < rough.start - start + 1) start = firstEnd + 1;
  if (lastStart > middle && rough.end - lastStart < end - rough.end) end = lastStart - 1;
  return end - start <= 2 * (rough.end - rough.start) + 20 ? { start, end } : null;
}

/** The extent that the needle's first and last distinctive lines mark out, however many the model left out between. */
function alignByLines(text: string, needle: string, rough: Span): Span | null {
  const wanted = needle.split("\n");
  if (wanted.length < 2) return null;
  const reach = needle.length + 200;
  let offset = Math.max(0, rough.start - reach);
  const lines = text
    .slice(offset, rough.end + reach)
    .split("\n")
    .map((line) => {
      offset += line.length + 1;
      return { line, start: offset - line.length - 1, end: offset - 1 };
    });
  const places = new Map<string, number>();
  for (const [at, { line }] of lines.entries()) places.set(line, places.has(line) || line === "" ? -1 : at);
  const placeOf = (line: string | undefined): number => places.get(line ?? "") ?? -1;
  const first = wanted.findIndex((line) => placeOf(line) >= 0);
  const last = wanted.findLastIndex((line) => placeOf(line) >= 0);
  if (first < 0) return null;
  const top = lines[Math.max(0, placeOf(wanted[first]) - first)];
  const bottom = lines[Math.min(lines.length - 1, placeOf(wanted[last]) + wanted.length - 1 - last)];
  return top && bottom ? { start: top.start, end: bottom.end } : null;
}

function score(needle: string, passage: string, budget: Budget): number {
  const compare = (a: string, b: string): number => {
    // What both start and end with needs no comparing, and in one very long line that may be nearly all.
    const [head, tail] = commonEnds(a, b);
    const [restOfA, restOfB] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
    budget.spend((restOfA.length * restOfB.length) / 32 + 20 * a.length + b.length);
    return head + tail + commonLength(restOfA, restOfB);
  };
  if (needle.length <= LONG_TEXT) return (2 * compare(needle, passage)) / (needle.length + passage.length);
  // Blank lines go with the line above: by themselves they would tie unrelated parts together.
  const [wanted = [], real = []] = [needle, passage].map((text) => text.split(/(?<=\n)(?!\n)/));
  let common = needle.length;
  for (const block of diffBlocks(wanted, real)) {
    const missing = wanted.slice(block.oldStart, block.oldEnd).join("");
    common += compare(missing, real.slice(block.newStart, block.newEnd).join("")) - missing.length;
  }
  return (2 * common) / (needle.length + passage.length);
}

/**
 * Slides a stretch as long as the needle over parts of a text, and finds where the two share most grams (short runs
 * of characters). It reads each character once, so its cost does not grow with the needle.
 */
function densestStretch(text: string, needle: string, reaches: Span[], budget: Budget): Span | null {
  // A long needle shares short grams with any code, and a short one may have no long gram intact.
  const size = needle.length < 4 ? 1 : needle.length < 40 ? 2 : needle.length < 400 ? 4 : 8;
  const wanted = new Int32Array(1 << BUCKET_BITS);
  const needleGrams = gramsOf(needle, { start: 0, end: needle.length }, size);
  addGrams(wanted, needleGrams);

  let best = { shared: 0, start: 0, end: 0 };
  for (const reach of reaches) {
    budget.spend(reach.end - reach.start);
    const { shared, start } = slide(wanted, gramsOf(text, reach, size), needleGrams.length);
    if (shared > best.shared) best = { shared, start: reach.start + start, end: reach.end };
  }
  if (best.shared < MIN_SHARED * needleGrams.length) return null;
  return { start: best.start, end: Math.min(best.end, best.start + needle.length) };
}

/** The bucket of the gram that starts at each offset of a span. */
function gramsOf(text: string, { start, end }: Span, size: number): Uint16Array {
  const grams = new Uint16Array(Math.max(0, end - start - size + 1));
  const shift = HASH_BITS / size;
  let hash = 0;
  for (let at = start; at < end; at += 1) {
    hash = (size === 1 ? 0 : hash << shift) + text.charCodeAt(at);
    if (at - start >= size - 1)
      grams[at - start - size + 1] = Math.imul(hash, 0x9e3779b1) >>> (HASH_BITS - BUCKET_BITS);
  }
  return grams;
}

/** `wanted` counts the needle's grams that the stretch lacks. It is left as it was found. */
function slide(wanted: Int32Array, grams: Uint16Array, width: number): { shared: number; start: number } {
  let [shared, most, start] = [0, 0, 0];
  for (let at = 0; at < grams.length; at += 1) {
    if (at >= width) {
      const leaving = grams[at - width] ?? 0;
      const lacking = wanted[leaving] ?? 0;
      wanted[leaving] = lacking + 1;
      if (lacking >= 0) shared -= 1;
    }
    const entering = grams[at] ?? 0;
    const lacking = wanted[entering] ?? 0;
    wanted[entering] = lacking - 1;
    if (lacking > 0) shared += 1;
    if (shared <= most) continue;
    most = shared;
    start = Math.max(0, at + 1 - width);
  }
  addGrams(wanted, grams.subarray(-width));
  return { shared: most, start };
}

function addGrams(wanted: Int32Array, grams: Uint16Array): void {
  for (const gram of grams) wanted[gram] = (wanted[gram] ?? 0) + 1;
}
