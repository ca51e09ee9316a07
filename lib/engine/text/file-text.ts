import { originsOf } from "./diff-blocks";
import { countNewlines, lineEnd, type Span } from "./lines";

export const BOM = "\uFEFF";
const PART_CHARS = 16_000;

/** A file's text in both of its forms. */
export interface FileText {
  bom: typeof BOM | "";
  /** What follows the BOM, with each line's own ending. */
  raw: string;
  /** What matching sees: `raw` with CRLF as LF. Every offset in the engine is into this. */
  view: string;
}

export function fileTextOf(text: string): FileText {
  const bom = text.startsWith(BOM) ? BOM : "";
  return withRaw(bom, text.slice(bom.length));
}

/** A text as matching sees it: no BOM, and CRLF as LF. A lone CR is an ordinary character. */
export function viewOf(text: string): string {
  return fileTextOf(text).view;
}

/** A text as parsers and editors hold it: no BOM, and each ending as LF, a lone CR too. */
export function levelled(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/**
 * Puts LF text in place of each span of the view; the spans are in order and apart. No byte outside them changes,
 * and lines within keep their endings.
 */
export function spliceText(file: FileText, spans: Span[], replacement: string): FileText {
  const { bom, raw, view } = file;
  let [newView, viewAt] = ["", 0];
  for (const { start, end } of spans) [newView, viewAt] = [newView + view.slice(viewAt, start) + replacement, end];
  newView += view.slice(viewAt);
  if (raw.length === view.length) return withRaw(bom, newView);

  let [newRaw, rawAt] = ["", 0];
  for (const [index, span] of spans.entries()) {
    const start = rawOffset(raw, rawAt, span.start - (spans[index - 1]?.end ?? 0));
    const end = rawOffset(raw, start, span.end - span.start);
    newRaw +=
      raw.slice(rawAt, start) +
      (replacement.includes("\n") ? withOldEndings(file, span, { start, end }, replacement) : replacement);
    rawAt = end;
  }
  newRaw += raw.slice(rawAt);
  // Converting a large file to LF again after each edit is slow, and needed only where a lone CR may now meet an LF.
  return newView.includes("\r") ? withRaw(bom, newRaw) : { bom, raw: newRaw, view: newView };
}

function withOldEndings({ raw, view }: FileText, span: Span, { start, end }: Span, text: string): string {
  const endings = [...(raw.slice(start, end).match(/\r?\n/g) ?? []), endingAt(raw, end)];
  return withEndings(text, view.slice(span.start, span.end).split("\n"), endings, endingAt(raw, start));
}

/** Ends each line of an LF text as the old line that it keeps or replaces was ended, and a new line with `fresh`. */
export function withEndings(text: string, oldLines: string[], oldEndings: string[], fresh: string): string {
  if (oldEndings.every((ending) => ending === fresh)) return text.replaceAll("\n", fresh);
  const lines = text.split("\n");
  const origins = originsOf(oldLines, lines);
  return lines
    .map((line, at) => (at === lines.length - 1 ? line : line + (oldEndings[origins[at] ?? -1] ?? fresh)))
    .join("");
}

/** The whole new file for UPDATE_FILE, with the old one's BOM and commonest ending; and the endings that changes. */
export function replaceWholeText(file: FileText, content: string): { text: string; converted: number } {
  const next = fileTextOf(content);
  const crlf = file.raw.length - file.view.length;
  const lf = countNewlines(file.view) - crlf;
  const body = crlf > lf ? next.view.replaceAll("\n", "\r\n") : next.view;
  return { text: (file.bom || next.bom) + (crlf + lf === 0 ? next.raw : body), converted: Math.min(crlf, lf) };
}

/** LF endings throughout, and a final newline unless the file is empty. An added newline counts as converted. */
export function normalizeEndings(text: string): { text: string; converted: number; finalNewlineAdded: boolean } {
  const finalNewlineAdded = text !== "" && text !== BOM && !text.endsWith("\n");
  let converted = 0;
  const withLf = text.replace(/(?<!\r)\r+(?:\n|$)/g, (ending): string => {
    if (!ending.endsWith("\n")) return "";
    converted += 1;
    return "\n";
  });
  return finalNewlineAdded
    ? { text: `${withLf}\n`, converted: converted + 1, finalNewlineAdded }
    : { text: withLf, converted, finalNewlineAdded };
}

export function withRaw(bom: FileText["bom"], raw: string): FileText {
  return { bom, raw, view: raw.includes("\r") ? withoutCrlf(raw) : raw };
}

/** V8 needs some hundred bytes for each match that it replaces, so a large text is converted a part at a time. */
function withoutCrlf(raw: string): string {
  let view = "";
  for (let start = 0, end = 0; start < raw.length; start = end) {
    end = lineEnd(raw, start + PART_CHARS) + 1;
    view += raw.slice(start, end).split("\r\n").join("\n");
  }
  return view;
}

/** The offset in `raw` that lies `distance` characters of the view after `from`. It never splits a CRLF. */
function rawOffset(raw: string, from: number, distance: number): number {
  let offset = from + distance;
  // Each CRLF moves the end by one, so nothing past twice the distance matters.
  const near = raw.slice(from, from + 2 * distance + 1);
  for (let at = near.indexOf("\r\n"); at >= 0 && from + at < offset; at = near.indexOf("\r\n", at + 2)) offset += 1;
  return offset;
}

/** The ending of the line at an offset; on a last line with none, that of the line above. */
function endingAt(raw: string, offset: number): string {
  const end = lineEnd(raw, offset);
  const newline = end < raw.length ? end : raw.lastIndexOf("\n");
  return raw[newline - 1] === "\r" ? "\r\n" : "\n";
}
