import { rescaling, smallestLevel } from "../../text/indent-levels";
import { counted } from "../../text/lines";

/** The one rule that turns the indentation that a model sent into the file's. */
export interface Reindent {
  apply(indent: string): string;
  /** Whether lines move, rather than only being spelled with other characters. */
  shifts: boolean;
  /** What was wrong, to follow "`before` "; null if nothing was. */
  difference: string | null;
}

/** The indentation of one line as it was sent, and as the file has it. */
export type IndentPair = [sent: string, real: string];

const TAB_WIDTHS = [4, 2, 8, 3, 5, 6, 7];

/**
 * The rule that fits every pair, or null. `newIndents` are those of `after`, which show how deep one level is.
 * `fileLevel` is how deep one is in the file, for lines that are all of one depth.
 */
export function findReindent(pairs: IndentPair[], newIndents: string[], fileLevel: number | null): Reindent | null {
  if (pairs.every(([sent, real]) => sent === real))
    return { apply: (indent) => indent, shifts: false, difference: null };
  const sent = pairs.map(([indent]) => indent);
  const fileHasTabs = pairs.some(([, real]) => real.includes("\t"));
  const otherKind = fileHasTabs ? " " : "\t";
  const swapsKind =
    pairs.some(([, real]) => real !== "") && [...sent, ...newIndents].some((indent) => indent.startsWith(otherKind));
  const byColumns = (): Reindent | null => convertTabs(pairs, smallestLevel([sent, newIndents]), fileHasTabs);
  // Tabs on both sides mean that the model knew the file's style, whatever else it mixed in.
  if (swapsKind && sent.some((indent) => indent.includes("\t")) !== fileHasTabs) return byColumns() ?? shift(pairs);
  return rescale(pairs, newIndents, fileLevel) ?? shift(pairs) ?? byColumns();
}

/** Two spaces a level where the file has four, or the other way round. */
function rescale(pairs: IndentPair[], newIndents: string[], fileLevel: number | null): Reindent | null {
  const [sent, real] = [pairs.map(([indent]) => indent), pairs.map(([, indent]) => indent)];
  const [from, to] = [smallestLevel([sent]) ?? smallestLevel([newIndents]), smallestLevel([real]) ?? fileLevel];
  const widthOf = rescaling(from, to);
  if (!widthOf || [...sent, ...real, ...newIndents].some((indent) => indent.includes("\t"))) return null;
  if (pairs.some(([ours, theirs]) => theirs.length !== widthOf(ours))) return null;
  return {
    apply: (indent) => " ".repeat(widthOf(indent)),
    shifts: true,
    difference: `is indented ${from} spaces a level where the file has ${to}`,
  };
}

function shift(pairs: IndentPair[]): Reindent | null {
  const [sent = "", real = ""] = pairs[0] ?? [];
  const adds = real.length > sent.length;
  const prefix = (adds ? real : sent).slice(0, Math.abs(real.length - sent.length));
  if (!pairs.every(([from, to]) => (adds ? prefix + from === to : from === prefix + to))) return null;
  const amount = counted(prefix.length, prefix.includes("\t") ? "tab" : "space");
  return {
    apply: (indent) => (adds ? prefix + indent : indent.slice(prefix.length)),
    shifts: true,
    difference: `is indented ${amount} ${adds ? "less" : "more"} than the file`,
  };
}

function convertTabs(pairs: IndentPair[], level: number | null, toTabs: boolean): Reindent | null {
  const fits = TAB_WIDTHS.flatMap((width) => {
    const moves = new Set(pairs.map(([sent, real]) => columnOf(real, width) - columnOf(sent, width)));
    const [move = 0] = moves;
    return moves.size === 1 ? [{ width, move }] : [];
  });
  // Lines of a single depth fit every width, so the model's own levels have a say.
  const best =
    fits.find(({ width, move }) => move === 0 && (width === 4 || level === null || width >= level)) ??
    fits.find(({ width }) => width === level) ??
    fits.find(({ move }) => move === 0) ??
    fits[0];
  if (!best) return null;
  const { width, move } = best;
  const known = new Map(pairs);
  const spell = (column: number): string =>
    toTabs ? "\t".repeat(Math.floor(column / width)) + " ".repeat(column % width) : " ".repeat(column);
  return {
    apply: (indent) => known.get(indent) ?? spell(Math.max(0, columnOf(indent, width) + move)),
    shifts: move !== 0,
    difference: toTabs
      ? "is indented with spaces where the file has tabs"
      : "is indented with tabs where the file has spaces",
  };
}

function columnOf(indent: string, tabWidth: number): number {
  let column = 0;
  for (const character of indent) column += character === "\t" ? tabWidth - (column % tabWidth) : 1;
  return column;
}
