// A failure as a compiler would print it: code, place, the real lines, the differing characters, and what to do.
import { type ChangeObject, diffChars } from "diff";
import { explainCode } from "../protocol/error-codes";
import type { TraceFailure } from "../traces/trace-format";
import { colors, printable } from "./command-context";

const MAX_DIFFERING_LINES = 8;
const MAX_CANDIDATES = 10;
const MAX_LINE_CHARS = 160;
/** Past this many changed characters, marking them one by one would be slow and of no help. */
const MAX_CHARACTER_EDITS = 400;

/** `canFix`: the reader has a command at hand to which `--fix` can be added. */
export function formatFailure(failure: TraceFailure, canFix: boolean): string {
  const { code, cause, message, nearest, candidates = [], fix } = failure;
  const note = (label: string, text: string): string => `  ${colors.cyan(`= ${label}:`)} ${printable(text)}`;
  const lines = candidates.slice(0, MAX_CANDIDATES).map(({ line }) => line);
  const cure = explainCode(code)?.cure;
  return [
    `${colors.bold(colors.red(`error[${printable(code)}]`))}: ${colors.bold(printable(message))}`,
    ...placeOf(failure),
    ...excerptOf(failure),
    ...(nearest ? differencesOf(nearest.sent, nearest.real) : []),
    ...(cause ? [note("cause", cause)] : []),
    ...(lines.length > 0
      ? [note("matches", `lines ${lines.join(", ")}${candidates.length > lines.length ? ", …" : ""}`)]
      : []),
    ...(fix?.safe && canFix
      ? [note("help", "A safe fix exists: run again with --fix.")]
      : cure
        ? [note("help", cure)]
        : []),
  ].join("\n");
}

function placeOf({ path, lines, action_index, edit_index }: TraceFailure): string[] {
  if (path === null) return [];
  const parts = [
    action_index !== null && `action ${action_index + 1}`,
    edit_index !== null && `edit ${edit_index + 1}`,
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
  const side = (
    label: string,
    isOwn: (part: ChangeObject<string>) => boolean,
    paint: (text: string) => string,
  ): string[] => {
    const rows: Cell[][] = [[]];
    for (const part of parts.filter((each) => isOwn(each) || (!each.added && !each.removed))) {
      for (const character of part.value) {
        const differs = isOwn(part);
        if (character !== "\n" || differs)
          rows.at(-1)?.push({ text: differs ? visible(character) : printable(character), differs });
        if (character === "\n") rows.push([]);
      }
    }
    const differing = rows.filter((row) => row.some(({ differs }) => differs));
    // Where one side only lacks something, its single line is still worth seeing beside the other's.
    const shown = differing.length === 0 && rows.length === 1 ? rows : differing;
    return shown.slice(0, MAX_DIFFERING_LINES).flatMap((row) => drawRow(label, row, paint));
  };
  return [...side("sent", (part) => part.removed, colors.red), ...side("file", (part) => part.added, colors.green)];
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
