import { countBytes } from "../../../protocol/unicode";
import type { Span } from "../../text/lines";

/** A text without the differences that can be forgiven, and for each of its units, the offset that it came from. */
export interface Folded {
  text: string;
  offsets: Int32Array;
}

const WIDE_SPACES = "\\u00a0\\u2000-\\u200a\\u202f\\u205f\\u3000";
const ZERO_WIDTH = "\\u200b-\\u200d\\u2060\\ufeff";
const SOFT = new RegExp(`[ \\t${WIDE_SPACES}${ZERO_WIDTH}]`);
const PLAIN_FORMS: [RegExp, string][] = [
  [new RegExp(`[${WIDE_SPACES}]`), " "],
  [new RegExp(`[${ZERO_WIDTH}]`), ""],
  [/[‘’‚‛]/, "'"],
  [/[“”„‟]/, '"'],
  [/[\u2010-\u2015\u2212]/, "-"],
];
const [TAB, NEWLINE, SPACE] = [9, 10, 32];
const utf16 = new TextDecoder("utf-16le");

const plainForms = new Map<number, string>();

/**
 * Trims every line, makes each inner run of spaces one space, and gives look-alike characters their plain form.
 * It serves only to find text: what is written always comes from the file and the edit themselves.
 */
export function fold(source: string): Folded {
  // A character falls into at most three parts if it takes two bytes, and four if it takes three.
  const units = new Uint16Array(2 * countBytes(source) - source.length);
  const offsets = new Int32Array(units.length);
  let length = 0;
  let spaceAt = -1;
  for (let at = 0; at < source.length; at += 1) {
    const unit = source.charCodeAt(at);
    const form = unit < 0x80 ? null : plainForm(unit);
    if (unit === SPACE || unit === TAB || form === " ") {
      if (spaceAt < 0) spaceAt = at;
      continue;
    }
    if (form === "") continue;
    if (spaceAt >= 0 && unit !== NEWLINE && length > 0 && units[length - 1] !== NEWLINE) {
      units[length] = SPACE;
      offsets[length++] = spaceAt;
    }
    spaceAt = -1;
    units[length] = form === null ? unit : form.charCodeAt(0);
    offsets[length++] = at;
    for (let part = 1; form !== null && part < form.length; part += 1) {
      units[length] = form.charCodeAt(part);
      offsets[length++] = at;
    }
  }
  return { text: utf16.decode(units.subarray(0, length)), offsets: offsets.subarray(0, length) };
}

/** The index of the first folded unit that came from this offset or later. */
export function foldedIndex({ offsets }: Folded, offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((offsets[middle] ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Spans of the source as spans of its folded text, each with `margin` more on both sides. */
export function foldedSpans(folded: Folded, spans: Span[], margin = 0): Span[] {
  return spans.map(({ start, end }) => ({
    start: Math.max(0, foldedIndex(folded, start) - margin),
    end: Math.min(folded.text.length, foldedIndex(folded, end) + margin),
  }));
}

/** Whether a character is one that folding drops at the ends of a line. */
export function isSoft(character: string | undefined): boolean {
  return character !== undefined && SOFT.test(character);
}

export function isZeroWidth(character: string | undefined): boolean {
  return character !== undefined && plainForm(character.charCodeAt(0)) === "";
}

/** A line in three parts. A blank one is all `lead`. */
export function partsOf(line: string): { lead: string; body: string; trail: string } {
  let [start, end] = [0, line.length];
  while (isSoft(line[start])) start += 1;
  while (end > start && isSoft(line[end - 1])) end -= 1;
  return { lead: line.slice(0, start), body: line.slice(start, end), trail: line.slice(end) };
}

/** A line's lead as plain spaces and tabs. */
export function plainIndent(lead: string): string {
  return lead.replace(/[^ \t]/g, (character) => plainForm(character.charCodeAt(0)));
}

function plainForm(unit: number): string {
  let form = plainForms.get(unit);
  if (form === undefined) {
    const character = String.fromCharCode(unit);
    form = PLAIN_FORMS.find(([pattern]) => pattern.test(character))?.[1] ?? character.normalize("NFD");
    plainForms.set(unit, form);
  }
  return form;
}
