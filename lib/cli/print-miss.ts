// A failure as a compiler would print it: code, place, the real lines, the differing characters, and what to do.

import { hasSafeFix } from "../engine/failure";
import { compareTexts, type Piece } from "../engine/text/compare-texts";
import { glyphsOf } from "../engine/text/visible-text";
import { partOfCode } from "../protocol/action-kinds";
import { missingAdvice } from "../protocol/error-codes";
import type { Edit } from "../protocol/reply";
import { shorten } from "../protocol/unicode";
import type { TraceFailure } from "../traces/trace-format";
import { colors, printable } from "./output";

const MAX_DIFFERING_LINES = 8;
const MAX_CANDIDATES = 10;
const MAX_EDIT_CHARS = 400;
const MAX_LINE_CHARS = 160;

/** The options that would get the reader's command past a failure. */
export interface Remedies {
  fix?: boolean;
  force?: boolean;
  /** Another agent made the edit, and our advice on anchors and hashes would mean nothing to it. */
  isAgents?: boolean;
}

export function formatFailure(failure: TraceFailure, remedies: Remedies): string {
  const { code, cause, message, origin, origin_message, nearest, candidates = [] } = failure;
  const note = (label: string, text: string): string => `  ${colors.cyan(`= ${label}:`)} ${printable(text)}`;
  const help = helpFor(failure, remedies);
  return [
    `${colors.bold(colors.red(`error[${printable(code)}]`))}: ${colors.bold(printable(message))}`,
    ...placeOf(failure),
    ...excerptOf(failure),
    ...(nearest ? differencesOf(nearest.sent, nearest.real) : []),
    ...(cause ? [note("cause", cause)] : []),
    ...(origin ? [note("origin", [origin, origin_message].filter(Boolean).join(". "))] : []),
    ...candidates
      .slice(0, MAX_CANDIDATES)
      .map(({ line, edit }) =>
        note("match", [`line ${line}`, !remedies.isAgents && shortEdit(edit)].filter(Boolean).join(", as ")),
      ),
    ...(help ? [note("help", help)] : []),
  ].join("\n");
}

function helpFor(failure: TraceFailure, remedies: Remedies): string | null {
  const { code, candidates, fix } = failure;
  if (remedies.isAgents) return null;
  if (hasSafeFix(failure) && remedies.fix) return "A safe fix exists: run again with --fix.";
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
    edit_index !== null && `${partOfCode(code)} ${edit_index + 1}`,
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
    const shown = printable(shorten(text, MAX_LINE_CHARS + "…".length));
    return `${colors.cyan(gutter)} ${isConcerned(line) ? shown : colors.dim(shown)}`;
  });
}

interface Cell {
  text: string;
  differs: boolean;
}

/** The lines of each side that hold a difference, with carets under it, so that it shows without colour too. */
function differencesOf(sent: string, real: string): string[] {
  const rows = compareTexts(sent, real).filter((row) => "side" in row);
  const side = (name: "sent" | "real", label: string, paint: (text: string) => string): string[] =>
    rows
      .filter((row) => row.side === name)
      .slice(0, MAX_DIFFERING_LINES)
      .flatMap(({ pieces }) => drawRow(label, pieces.flatMap(cellsOf), paint));
  return [...side("sent", "sent", colors.red), ...side("real", "file", colors.green)];
}

function cellsOf(piece: Piece): Cell[] {
  if (piece.folded) return [{ text: "…", differs: false }];
  const text = glyphsOf(piece)
    .map((glyphs) => (glyphs.kind === "code_point" ? `<${glyphs.text}>` : glyphs.text))
    .join("");
  return Array.from(text, (character) => ({ text: character, differs: piece.differs }));
}

function drawRow(label: string, row: Cell[], paint: (text: string) => string): string[] {
  const first = Math.max(0, row.findIndex(({ differs }) => differs) - MAX_LINE_CHARS / 2);
  const cells = row.slice(first, first + MAX_LINE_CHARS);
  const text = cells.map((cell) => (cell.differs ? paint(cell.text) : cell.text)).join("");
  const carets = cells.map((cell) => (cell.differs ? "^" : " ")).join("");
  const marks = carets.trim() === "" ? [] : [`  ${" ".repeat(label.length)}  ${paint(carets.trimEnd())}`];
  return [`  ${colors.cyan(`${label}:`)} ${text}`, ...marks];
}
