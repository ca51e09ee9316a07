// A failure as a compiler would print it: code, place, the real lines, the differing characters, and what to do.
import { type ChangeObject, diffChars } from "diff";
import type { Edit } from "../protocol/reply";
import { missingAdvice } from "../run/advice";
import type { TraceFailure } from "../traces/trace-format";
import { colors, printable } from "./command-context";

const MAX_DIFFERING_LINES = 8;
const MAX_CANDIDATES = 10;
const MAX_EDIT_CHARS = 400;
const MAX_LINE_CHARS = 160;
/** Past this many changed characters, marking them one by one would be slow and of no help. */
const MAX_CHARACTER_EDITS = 400;

/** The options that would get the reader's command past a failure. */
export interface Remedies {
  fix?: boolean;
  force?: boolean;
}

export function formatFailure(failure: TraceFailure, remedies: Remedies): string {
  const { code, cause, message, nearest, candidates = [] } = failure;
  const note = (label: string, text: string): string => `  ${colors.cyan(`= ${label}:`)} ${printable(text)}`;
  const help = helpFor(failure, remedies);
  return [
    `${colors.bold(colors.red(`error[${printable(code)}]`))}: ${colors.bold(printable(message))}`,
    ...placeOf(failure),
    ...excerptOf(failure),
    ...(nearest ? differencesOf(nearest.sent, nearest.real) : []),
    ...(cause ? [note("cause", cause)] : []),
    ...candidates
      .slice(0, MAX_CANDIDATES)
      .map(({ line, edit }) => note("match", [`line ${line}`, shortEdit(edit)].filter(Boolean).join(", as "))),
    ...(help ? [note("help", help)] : []),
  ].join("\n");
}

function helpFor(failure: TraceFailure, remedies: Remedies): string | null {
  const { code, candidates, fix } = failure;
  if (fix?.safe && remedies.fix) return "A safe fix exists: run again with --fix.";
  if (code === "ERR_EDIT_SUSPICIOUS") return remedies.force ? "If it is what you want, run again with --force." : null;
  const edit = !candidates && shortEdit(fix?.edit);
  return edit ? `This edit would apply: ${edit}` : missingAdvice(failure);
}

/** A verified edit, where it is short enough to read. It is given whole, as `after` changes along with `before`. */
function shortEdit(edit: Edit | null | undefined): string | null {
  if (!edit) return null;
  const text = JSON.stringify({ ...edit, op: undefined });
  return text.length <= MAX_EDIT_CHARS ? text : null;
}

function placeOf({ code, path, lines, action_index, edit_index }: TraceFailure): string[] {
  if (path === null) return [];
  const parts = [
    action_index !== null && `action ${action_index + 1}`,
    edit_index !== null && `${code.startsWith("ERR_PATCH_") ? "hunk" : "edit"} ${edit_index + 1}`,
  ];
  const within = parts.filter(Boolean).join(", ");
  return [
    `  ${colors.cyan("-->")} ${printable(path)}${lines ? `:${lines.start}` : ""}${within && colors.dim(` (${within})`)}`,
  ];
}

function excerptOf({ excerpt, lines, candidates }: TraceFailure): string[] {
  if (!excerpt) return [];
  const texts = excerpt.text.replace(/\n$/, "").split("\n");
  const width = String(excerpt.start_line + texts.length).length;
  const isConcerned = (line: number): boolean =>
    candidates
      ? candidates.some((candidate) => candidate.line === line)
      : !!lines && lines.start <= line && line <= lines.end;
  return texts.map((text, index) => {
    const line = excerpt.start_line + index;
    const gutter = `${isConcerned(line) ? ">" : " "} ${String(line).padStart(width)} |`;
    const shown = printable(shorten(text));
    return `${colors.cyan(gutter)} ${isConcerned(line) ? shown : colors.dim(shown)}`;
  });
}

interface Cell {
  text: string;
  differs: boolean;
}

/** The lines of each side that hold a difference, with carets under it, so that it shows without colour too. */
function differencesOf(sent: string, real: string): string[] {
  const parts = diffChars(sent, real, { maxEditLength: MAX_CHARACTER_EDITS });
  if (!parts) return [];
  const sentRows = rowsOf(parts.filter(({ added }) => !added));
  const realRows = rowsOf(parts.filter(({ removed }) => !removed));
  const differs = (row: Cell[] | undefined): boolean => row?.some((cell) => cell.differs) ?? false;
  // Where one side only lacks something, its line is still worth seeing beside the other's.
  const arePaired = sentRows.length === realRows.length;
  const side = (label: string, own: Cell[][], other: Cell[][], paint: (text: string) => string): string[] =>
    own
      .filter((row, index) => differs(row) || own.length === 1 || (arePaired && differs(other[index])))
      .slice(0, MAX_DIFFERING_LINES)
      .flatMap((row) => drawRow(label, row, paint));
  return [...side("sent", sentRows, realRows, colors.red), ...side("file", realRows, sentRows, colors.green)];
}

function rowsOf(parts: ChangeObject<string>[]): Cell[][] {
  const rows: Cell[][] = [[]];
  for (const { value, added, removed } of parts) {
    const differs = added || removed;
    for (const character of value) {
      if (character !== "\n" || differs)
        rows.at(-1)?.push({ text: differs ? visible(character) : printable(character), differs });
      if (character === "\n") rows.push([]);
    }
  }
  return rows;
}

function drawRow(label: string, row: Cell[], paint: (text: string) => string): string[] {
  const first = Math.max(0, row.findIndex(({ differs }) => differs) - MAX_LINE_CHARS / 2);
  const cells = row.slice(first, first + MAX_LINE_CHARS);
  const text = cells.map((cell) => (cell.differs ? paint(cell.text) : cell.text)).join("");
  const carets = cells
    .map((cell) => (cell.differs ? "^".repeat([...cell.text].length) : cell.text.replace(/[^\t]/gu, " ")))
    .join("");
  const marks = carets.trim() === "" ? [] : [`  ${" ".repeat(label.length)}  ${paint(carets.trimEnd())}`];
  return [`  ${colors.cyan(`${label}:`)} ${text}`, ...marks];
}

function visible(character: string): string {
  const known = { " ": "·", "\t": "→", "\n": "↵" }[character];
  if (known) return known;
  const code = character.codePointAt(0) ?? 0;
  return /[\p{C}\p{Z}\p{M}]/u.test(character) ? `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>` : character;
}

function shorten(line: string): string {
  return line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS).toWellFormed()}…` : line;
}
