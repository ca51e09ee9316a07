import type { LineRange } from "../../engine/failure";
import { isCredentialPath } from "../../protocol/paths";
import { whyLeftOut, withholdAll, withholdSecrets } from "../../secrets/gate";
import { ALL_LINES, type ContextFile, countLines, mergeRanges } from "./context";
import type { SecretLines } from "./context-report";
import { outlineOf, rankLines } from "./outline";

/** A file, or some of its lines, as a prompt shows it. */
export interface FileBlock {
  text: string;
  /** The lines that it was made for. */
  ranges: LineRange[];
  /** Those of them that stand in it as they do in the file. */
  shown: LineRange[];
  secret_lines: SecretLines[];
  outline: string[];
  total_lines: number;
}

const LINES_AROUND_A_MATCH = 12;
const OPENING_LINES = 30;
/** What a "left out" marker may take. */
const MARKER_CHARS = 48;
const OUTLINE_HEADING = "OUTLINE (line numbers to use with read_file; not part of the file):";
const END = "END_OF_FILE";

const JSON_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** A notebook keeps a picture under its media type, as one string or as a list of lines, or else in a data URL. */
const EMBEDDED_IMAGE = new RegExp(
  String.raw`(?<=[^\\]"(?:image/[\w+.-]{1,20}|application/pdf)":\s?)(?:${JSON_STRING}|\[(?:\s*${JSON_STRING},?)*\s*\])|(?<=;base64,)[\w+/=]{200,}`,
  "g",
);
const IMAGE_MARKER = "[… image left out …]";
/** Stands for each further line of a picture. No JSON text holds this character. */
const IMAGE_LINE = "\0";

const linesByFile = new WeakMap<ContextFile, string[]>();

/** The lines as matching sees them: no BOM, and CRLF as LF. Secrets and a notebook's pictures are taken out, but their lines count. */
export function linesOf(file: ContextFile): string[] {
  const known = linesByFile.get(file);
  if (known) return known;
  const text = isNotebook(file) ? sendableText(file).replace(EMBEDDED_IMAGE, imageStandIn) : sendableText(file);
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  linesByFile.set(file, lines);
  return lines;
}

/** Every FILE block, outline and search answer is made of this text, wherever the file came from. */
function sendableText({ path, text, secrets }: ContextFile): string {
  if (secrets) return text;
  return isCredentialPath(path) ? withholdAll(text) : withholdSecrets(text, { path });
}

function isNotebook({ path }: ContextFile): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

function imageStandIn(image: string): string {
  return IMAGE_MARKER + `\n${IMAGE_LINE}`.repeat(image.split("\n").length - 1);
}

/** The parts of some ranges whose lines pass a test. */
export function linesWhere(file: ContextFile, ranges: LineRange[], passes: (line: string) => boolean): LineRange[] {
  const lines = linesOf(file);
  const found: LineRange[] = [];
  for (const { start, end } of mergeRanges(ranges, lines.length)) {
    for (let line = start; line <= end; line += 1) {
      if (!passes(lines[line - 1] ?? "")) continue;
      const last = found.at(-1);
      if (last?.end === line - 1) last.end = line;
      else found.push({ start: line, end: line });
    }
  }
  return found;
}

function headingOf({ path, sha256 }: ContextFile): string {
  return `FILE[${path}] (sha256=${sha256}):`;
}

/** Exactly these lines of a file, with a marker for each gap. An outline goes only with a block that has gaps. */
export function fileBlock(file: ContextFile, wanted: LineRange[], outline: string[] = []): FileBlock {
  const lines = linesOf(file);
  const ranges = mergeRanges(wanted, lines.length);
  const secret_lines = linesWhere(file, ranges, (line) => whyLeftOut(line) !== undefined).map((range) => ({
    ...range,
    reason: whyLeftOut(lines[range.start - 1] ?? "") ?? "",
  }));
  const printed = linesWhere(file, ranges, (line) => !line.startsWith(IMAGE_LINE) && !whyLeftOut(line));
  const shown = isNotebook(file) ? linesWhere(file, printed, (line) => !line.includes(IMAGE_MARKER)) : printed;
  const gap = (start: number, end: number): string[] => (start <= end ? [`[… lines ${start}-${end} left out …]`] : []);
  const parts: (LineRange | SecretLines)[] = [...printed, ...secret_lines].sort((a, b) => a.start - b.start);
  const body = parts.flatMap((part, index) => [
    ...gap((parts[index - 1]?.end ?? 0) + 1, part.start - 1),
    "reason" in part ? secretGap(part) : lines.slice(part.start - 1, part.end).join("\n"),
  ]);
  const kept = countLines(ranges) < lines.length ? outline : [];
  const text = [
    headingOf(file),
    ...body,
    ...gap((parts.at(-1)?.end ?? 0) + 1, lines.length),
    END,
    ...(kept.length > 0 ? [OUTLINE_HEADING, ...kept] : []),
  ].join("\n");
  return { text, ranges, shown, secret_lines, outline: kept, total_lines: lines.length };
}

function secretGap({ start, end, reason }: SecretLines): string {
  return `[… ${start === end ? `line ${start}` : `lines ${start}-${end}`} left out: ${reason} …]`;
}

export function sizeOf(file: ContextFile, range = ALL_LINES): number {
  return fileBlock(file, [range]).text.length;
}

/**
 * As much of some ranges as fits in `room` characters, the first ones first. With a request, the rest of the room goes to
 * an outline, the passages that share words with it, and the file's opening. Null if not even the heading fits.
 */
export function cutBlock(file: ContextFile, ranges: LineRange[], room: number, request?: string): FileBlock | null {
  const lines = linesOf(file);
  const isPicked = new Uint8Array(lines.length);
  const picked: LineRange[] = [];
  let left = room - headingOf(file).length - END.length - MARKER_CHARS - 2;
  if (left < 0) return null;

  const pick = ({ start, end }: LineRange): void => {
    let marked = false;
    for (let index = Math.max(start, 1) - 1; index < Math.min(end, lines.length); index += 1) {
      if (isPicked[index]) continue;
      const line = lines[index] ?? "";
      const cost = line.length + 1 + (marked && !line.includes(IMAGE_MARKER) && !whyLeftOut(line) ? 0 : MARKER_CHARS);
      if (cost > left) return;
      isPicked[index] = 1;
      picked.push({ start: index + 1, end: index + 1 });
      marked = true;
      left -= cost;
    }
  };

  ranges.forEach(pick);
  if (request === undefined) return fileBlock(file, picked);

  const outline = outlineOf(file.path, lines, request, Math.floor(left / 3) - OUTLINE_HEADING.length);
  if (outline.length > 0) left -= [OUTLINE_HEADING, ...outline].join("\n").length + 1;
  for (const line of rankLines(lines, request)) {
    // The match and what follows it come first, so that a tight budget never shows only the lines above it.
    pick({ start: line, end: line + LINES_AROUND_A_MATCH });
    if (isPicked[line - 1]) pick({ start: line - LINES_AROUND_A_MATCH, end: line });
  }
  pick({ start: 1, end: OPENING_LINES });
  return fileBlock(file, picked, outline);
}
