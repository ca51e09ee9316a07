import type { LineRange } from "../../engine/failure";
import type { ContextFile } from "./context";
import { outlineOf, rankLines } from "./relevant-lines";

/** A file as a prompt shows it. */
export interface FileBlock {
  text: string;
  shown: LineRange[];
  total_lines: number;
  whole: boolean;
}

const LINES_AROUND_A_MATCH = 12;
const OPENING_LINES = 30;
/** What a "left out" marker may take, and the outline's heading. */
const MARKER_CHARS = 48;
const OUTLINE_HEADING = "OUTLINE (line numbers to use with read_file; not part of the file):";
const END = "END_OF_FILE";

function headingOf({ path, sha256 }: ContextFile): string {
  return `FILE[${path}] (sha256=${sha256}):`;
}

/** The lines as matching sees them: no BOM, and CRLF as LF. */
function linesOf({ text }: ContextFile): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

export function wholeBlock(file: ContextFile): FileBlock {
  const lines = linesOf(file);
  const text = [headingOf(file), ...lines, END].join("\n");
  const shown = lines.length > 0 ? [{ start: 1, end: lines.length }] : [];
  return { text, shown, total_lines: lines.length, whole: true };
}

/** The characters that the lines someone asked for would take. */
export function requestedChars(file: ContextFile): number {
  if (file.ranges.length === 0) return 0;
  const lines = linesOf(file);
  const wanted = lines.filter((_, index) => file.ranges.some(({ start, end }) => start <= index + 1 && index < end));
  const overhead = headingOf(file).length + (file.ranges.length + 3) * MARKER_CHARS;
  return wanted.reduce((sum, line) => sum + line.length + 1, overhead);
}

/**
 * A file that does not fit, within `room` characters: the lines asked for, an outline, the passages that share words
 * with the request, and its opening. Null if there is no room even for its heading.
 */
export function cutBlock(file: ContextFile, request: string, room: number): FileBlock | null {
  const lines = linesOf(file);
  const picked = new Uint8Array(lines.length);
  let left = room - headingOf(file).length - END.length - MARKER_CHARS - 2;
  if (left < 0) return null;

  const pick = ({ start, end }: LineRange): void => {
    let marked = false;
    for (let index = Math.max(start, 1) - 1; index < Math.min(end, lines.length); index += 1) {
      if (picked[index]) continue;
      const cost = (lines[index]?.length ?? 0) + 1 + (marked ? 0 : MARKER_CHARS);
      if (cost > left) return;
      picked[index] = 1;
      marked = true;
      left -= cost;
    }
  };

  file.ranges.forEach(pick);
  const outline = outlineOf(lines, Math.floor(left / 3) - OUTLINE_HEADING.length);
  const outlinePart = outline.length > 0 ? [OUTLINE_HEADING, ...outline] : [];
  left -= outlinePart.reduce((sum, line) => sum + line.length + 1, 0);
  for (const line of rankLines(lines, request)) {
    // The match and what follows it come first, so that a tight budget never shows only the lines above it.
    pick({ start: line, end: line + LINES_AROUND_A_MATCH });
    if (picked[line - 1]) pick({ start: line - LINES_AROUND_A_MATCH, end: line });
  }
  pick({ start: 1, end: OPENING_LINES });

  const stretches = stretchesOf(picked);
  const body = stretches.map(({ start, end, isShown }) =>
    isShown ? lines.slice(start - 1, end).join("\n") : `[… lines ${start}-${end} left out …]`,
  );
  return {
    text: [headingOf(file), ...body, END, ...outlinePart].join("\n"),
    shown: stretches.filter(({ isShown }) => isShown).map(({ start, end }) => ({ start, end })),
    total_lines: lines.length,
    whole: false,
  };
}

function stretchesOf(picked: Uint8Array): (LineRange & { isShown: boolean })[] {
  const stretches: (LineRange & { isShown: boolean })[] = [];
  picked.forEach((mark, index) => {
    const last = stretches.at(-1);
    if (last?.isShown === (mark === 1)) last.end = index + 1;
    else stretches.push({ start: index + 1, end: index + 1, isShown: mark === 1 });
  });
  return stretches;
}
