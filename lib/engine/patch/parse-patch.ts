import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { shorten } from "../../protocol/unicode";
import { viewOf } from "../text/file-text";

export interface PatchLine {
  sign: " " | "-" | "+";
  text: string;
  /** A "\ No newline at end of file" line follows it. */
  unterminated?: boolean;
}

export interface PatchHunk {
  /** The header's old line, if it gives one. It only decides between equal places, and places pure additions. */
  line: number | null;
  /** The header reads `-N,0`. */
  inserts: boolean;
  lines: PatchLine[];
}

const HEADER = /^@@+\s*-(\d+)(?:,(\d+))?/;

/** Reads a unified diff of one file. The body is the truth: file headers and line counts are ignored. */
export function parsePatch(patch: string): Result<PatchHunk[]> {
  const rows = viewOf(patch).split("\n");
  const hunks: PatchHunk[] = [];
  let emptyRows = 0;
  for (const [at, row] of rows.entries()) {
    const hunk = hunks.at(-1);
    if (row.startsWith("@@")) {
      const [, line, count] = HEADER.exec(row) ?? [];
      hunks.push({ line: line === undefined ? null : Number(line), inserts: Number(count) === 0, lines: [] });
      emptyRows = 0;
    } else if (hunk && row === "") emptyRows += 1;
    else if (hunk) {
      if (row.startsWith("diff --git ") || startsSecondFile(rows, at)) {
        return notUnified(`Line ${at + 1} of the patch starts a second file; give each file an action of its own.`);
      }
      // Empty rows are context only once something follows them.
      for (; emptyRows > 0; emptyRows -= 1) hunk.lines.push({ sign: " ", text: "" });
      if (!addRow(hunk, row)) {
        const shown = JSON.stringify(shorten(row, 60));
        return notUnified(`Line ${at + 1} of the patch, ${shown}, does not start with a space, "-" or "+".`);
      }
    }
  }
  const cutOff = hunks.find((hunk) => hunk.lines.length === 0 && hunk.line !== null);
  if (cutOff) return notUnified(`The hunk for line ${cutOff.line} has a header but no lines; send it whole.`);
  const filled = hunks.filter((hunk) => hunk.lines.length > 0);
  return filled.length > 0 ? succeed(filled) : notUnified("The patch has no hunk; start each with a line of `@@`.");
}

/** The lines that a hunk expects in the file. */
export function oldLinesOf(hunk: PatchHunk): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
}

/** The lines that a hunk leaves in their place. */
export function newLinesOf(hunk: PatchHunk): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "-").map(({ text }) => text);
}

/** Lines as a text, each with its newline. */
export function joinLines(lines: string[]): string {
  return lines.length === 0 ? "" : `${lines.join("\n")}\n`;
}

function addRow(hunk: PatchHunk, row: string): boolean {
  const sign = row[0];
  const previous = hunk.lines.at(-1);
  if (sign === " " || sign === "-" || sign === "+") hunk.lines.push({ sign, text: row.slice(1) });
  // The marker's words depend on the language of the tool that wrote it.
  else if (previous && /^\\( |No newline)/.test(row)) previous.unterminated = true;
  else return false;
  return true;
}

function startsSecondFile(rows: string[], at: number): boolean {
  return ["--- ", "+++ ", "@@"].every((start, ahead) => rows[at + ahead]?.startsWith(start));
}

function notUnified(message: string): Refusal {
  return refuse("ERR_PATCH_NOT_UNIFIED", message);
}
