import { editsOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { type Result, succeed } from "../../protocol/result";
import { viewOf } from "../text/file-text";
import {
  badRow,
  ENVELOPE_FILE,
  FENCE,
  isChange,
  isClosing,
  notUnified,
  type PatchHead,
  readHead,
  secondFile,
} from "./patch-head";

export interface PatchLine {
  sign: " " | "-" | "+";
  text: string;
  /** A "\ No newline at end of file" line follows it. */
  unterminated?: boolean;
  /** It ends with CRLF, though the patch's own headers do not: the ending is the file's. */
  crlf?: boolean;
}

export interface PatchHunk {
  /** The header's old line, if it gives one. It only decides between equal places, and places pure additions. */
  line: number | null;
  /** The header reads `-N,0`. */
  inserts: boolean;
  /** The text after `@@`. Several `@@` rows in a run give several, the outermost first. */
  scopes: string[];
  /** An envelope's `*** End of File` follows it. */
  endsFile?: boolean;
  lines: PatchLine[];
}

interface FilePatch {
  head: PatchHead;
  /** Empty only if the headers create, delete or move the file. */
  hunks: PatchHunk[];
}

const MAX_SCOPES = 8;
const EMPTY_HEADER = /^@@ -0,0 \+[01],0 @@/m;
const CRLF_HEADER = /^(?:@@|\+\+\+ |\*\*\* ).*\r\n/m;
const HEADER = /^@@+\s*-(\d+)(?:,(\d+))?/;
const LINE_NUMBERS = /^@@+[ \t]*-\d+[^@\n]*@*/gm;
/** The marker's words depend on the language of the tool that wrote it. */
const NO_NEWLINE = /^\\( |No newline)/;

/** Reads a unified diff of one file, which may stand in a fence or a `*** Begin Patch` envelope. Counts are ignored. */
export function parsePatch(patch: string): Result<FilePatch> {
  const read = readHead(patch);
  if (!read.ok) return read;
  const head = read.value;
  // A patch that has CRLF throughout was converted on its way, and says nothing of the file's endings.
  const rawRows = patch.includes("\r") && !CRLF_HEADER.test(patch) ? patch.split("\n") : [];
  const body = head.bodyRow === null ? succeed([]) : readHunks(viewOf(patch).split("\n"), head.bodyRow, rawRows);
  if (!body.ok) return body;
  if (head.to !== null && head.effect !== "update") {
    return notUnified(`The patch would both ${head.effect} its file and move it; do one of the two.`);
  }
  const needsLines = head.effect === "update" || (head.effect === "create" && !EMPTY_HEADER.test(patch));
  const cutOff = body.value.find((hunk) => hunk.lines.length === 0 && hunk.line !== null && needsLines);
  if (cutOff) {
    return notUnified(`The hunk for line ${cutOff.line} has a header but no lines; send it whole.`);
  }
  const hunks = body.value.filter((hunk) => hunk.lines.length > 0);
  if (hunks.length > 0 || head.effect !== "update" || head.to !== null) return succeed({ head, hunks });
  return notUnified("The patch has no hunk; start each with a line of `@@`.");
}

/** The text of a new file; null if the hunks expect lines in it. An empty row is an empty line that lost its `+`. */
export function textAddedBy(hunks: PatchHunk[]): string | null {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  if (lines.some(({ sign, text }) => sign !== "+" && text !== "")) return null;
  const text = joinLines(lines.flatMap(({ sign, text, crlf }) => (sign === "-" ? [] : crlf ? `${text}\r` : text)));
  return lines.at(-1)?.unterminated ? text.slice(0, -1) : text;
}

function readHunks(rows: string[], from: number, rawRows: string[]): Result<PatchHunk[]> {
  let hunk: PatchHunk = { line: null, inserts: false, scopes: [], lines: [] };
  const hunks = [hunk];
  let emptyRows = 0;
  for (let at = from; at < rows.length; at += 1) {
    const row = rows[at] ?? "";
    const sign = row.charAt(0);
    if (row.startsWith("@@")) {
      hunk = hunkOfHeader(row, hunk.lines.length === 0 ? hunk.scopes : []);
      hunks.push(hunk);
      emptyRows = 0;
    } else if (row === "") emptyRows += 1;
    else if (startsFile(rows, at)) return secondFile(at);
    else if (isSign(sign) || (hunk.lines.length > 0 && NO_NEWLINE.test(row))) {
      // Empty rows are context only once something follows them.
      for (; emptyRows > 0; emptyRows -= 1) hunk.lines.push({ sign: " ", text: "" });
      const previous = hunk.lines.at(-1);
      if (isSign(sign)) hunk.lines.push({ sign, text: row.slice(1), crlf: rawRows[at] === `${row}\r` });
      else if (previous) previous.unterminated = true;
    } else if (row.trimEnd() === "*** End of File") hunk.endsFile = true;
    else if (isClosing(row) && !isFenceOfFile(rows, at)) return checkRest(rows, at) ?? succeed(hunks);
    else return badRow(rows, at, 'does not start with a space, "-" or "+"');
  }
  return succeed(hunks);
}

function hunkOfHeader(row: string, outer: string[]): PatchHunk {
  const [, line, count] = HEADER.exec(row) ?? [];
  const scope = row
    .replace(/^@@+(?:[-+\d,\s.…]*(?:@@+|$))?/, "")
    .replace(/@@\s*$/, "")
    .trim();
  const scopes = scope === "" ? outer : [...outer.slice(-MAX_SCOPES), scope];
  return { line: line === undefined ? null : Number(line), inserts: Number(count) === 0, scopes, lines: [] };
}

/** A fence that pairs with a later one, or with an added one and no opening, is the file's text and has lost its sign. */
function isFenceOfFile(rows: string[], at: number): boolean {
  const mark = rows[at]?.slice(0, 3) ?? "";
  if (!FENCE.test(mark)) return false;
  const count = (start: string, among: string[]): number => among.filter((row) => row.startsWith(start)).length;
  const above = rows.slice(0, at);
  return count(mark, rows.slice(at + 1)) % 2 === 1 || (count(mark, above) === 0 && count(`+${mark}`, above) % 2 === 1);
}

/** Only prose may follow the end of the fence or the envelope. */
function checkRest(rows: string[], end: number): Result<never> | null {
  for (let at = end + 1; at < rows.length; at += 1) {
    const row = rows[at] ?? "";
    if (startsFile(rows, at)) return secondFile(at);
    if (/^(?:@@|\*\*\* Move to:|rename to )/.test(row) || isChange(row))
      return badRow(rows, at, `follows the patch's end on line ${end + 1}`);
  }
  return null;
}

/**
 * A patch whose hunks can be placed only by their text. Line numbers count in the version of the file that the hash
 * names, and mean nothing in another. Any other action is left as it is.
 */
export function withoutPositions<Given extends Action>(action: Given): Given {
  return action.kind === "PATCH_FILE" ? { ...action, patch: action.patch.replace(LINE_NUMBERS, "@@") } : action;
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

function isSign(mark: string): mark is PatchLine["sign"] {
  return mark === " " || mark === "-" || mark === "+";
}

function startsFile(rows: string[], at: number): boolean {
  const row = rows[at] ?? "";
  if (row.startsWith("--- "))
    return rows[at + 1]?.startsWith("+++ ") === true && rows[at + 2]?.startsWith("@@") === true;
  return row.startsWith("diff --git ") || (row[0] === "*" && ENVELOPE_FILE.test(row));
}

/** A hunk as the text before it and after it, with the text after its `@@` as the anchor. */
export function replacementOf(hunk: PatchHunk): Edit {
  return { anchor: hunk.scopes.at(-1) ?? "", before: joinLines(oldLinesOf(hunk)), after: joinLines(newLinesOf(hunk)) };
}

/** An action's edits, or its hunks as edits. A patch that does not parse has none. */
export function replacementsOf(action: Action): Edit[] {
  if (action.kind !== "PATCH_FILE") return editsOf(action);
  const parsed = parsePatch(action.patch ?? "");
  return parsed.ok ? parsed.value.hunks.map(replacementOf) : [];
}
