// The languages of braces, which have only an approximate grammar here. Such a grammar rejects syntax that is newer than
// itself, so its word alone proves nothing: an error counts only if a delimiter or a semicolon is missing as well.
import type { Node } from "web-tree-sitter";
import { terminated } from "../engine/text/hunks";
import { indentOf, type Span } from "../engine/text/lines";
import { type Definitions, duplicatesIn } from "./definitions";
import { type Scanned, scanBranches, scanDelimiters } from "./delimiters";
import { parserFor } from "./load-parsers";
import type { ParseError, ParseResult } from "./parse-result";

export interface BraceLanguage {
  /** Its name in @vscode/tree-sitter-wasm. */
  grammar: string;
  definitions: Definitions;
  /** Its comments and literals, in which a bracket is only text. */
  literals: RegExp[];
  hasPreprocessor?: boolean;
  /** A line break ends a statement, so no semicolon can be missing. */
  endsAtLineBreak?: boolean;
}

/**
 * Recovering from a long run of errors takes time that grows with its square. So a parser is stopped once it has said
 * this often that it is lost, which it does at most every 100 steps. Real files seldom make it say so at all.
 */
const MAX_TIMES_LOST = 100;
/** The types of the grammars' nodes in which a bracket or a quote is only text. */
const LITERAL_NODE =
  /(?:string|char|character|number|rune)_literal$|string(?:_expression)?$|comment$|^(?:here|now)doc$/;
/** A return, an assignment or a call, with nothing at its end that asks for more. */
const PLAIN_STATEMENT =
  /^\s+(?!(?:if|else|for|foreach|while|switch|using|lock|fixed|catch|template)\s*[(<])(?:return\b|[\w\s*&:<>.$[\]-]+ [-+|]?= |[\w.:>$-]+\(.*\)$)(?=$|.*[\w)\]"?]$)/;
/** Any other word may go on with the line above, as an operator that is newer than the grammar. */
const STATEMENT_START =
  /^\s*(?:(?:return|throw|let|if|for|foreach|while)\b|(?![A-Z_]{2})[\w$][\w$.:>-]*!?\(|[\w$][\w*&:<>.$[\] -]* [-+|]?= )/;
/** In C, a call or a name in capitals may be a macro, which can bring its own semicolon. */
const MAY_END_IN_MACRO = /(?:\)|[A-Z_]{2}\w*)$/;

export function parseBraces(text: string, language: BraceLanguage, changed?: Span): ParseResult {
  if (changed && hasSoundOutline(text, language, changed)) return {};
  const scanned = scan(text, language);
  const parsed = parseWithGrammar(text, language, (root) => {
    if ("code" in scanned) return language.endsAtLineBreak ? [] : lostSemicolons(scanned.code, root, language);
    // The scanner may have misread a literal that the grammar knows.
    return "error" in scan(withoutLiterals(text, root), language) ? [scanned.error] : [];
  });
  return parsed ?? { errors: "error" in scanned ? [scanned.error] : [], isPartial: true };
}

/**
 * A block that a change has not touched has the faults that it had, and parsing those is most of the work. So this
 * parses the text with them emptied. False proves nothing: at any doubt, the whole text decides.
 */
function hasSoundOutline(text: string, language: BraceLanguage, changed: Span): boolean {
  const scanned = scanDelimiters(text, language.literals);
  if ("error" in scanned) return false;
  let [rest, cutAt] = ["", text.length];
  for (const { start, end } of scanned.bodies.toReversed()) {
    if (end > cutAt || (end >= changed.start && start <= changed.end)) continue;
    [rest, cutAt] = [text.slice(end, cutAt) + rest, start];
  }
  const parsed = parseWithGrammar(text.slice(0, cutAt) + rest, language, () => [{ line: 1, reason: "rejected" }]);
  return parsed?.errors?.length === 0 && parsed.duplicates?.length === 0;
}

/** Null if the grammar can make nothing of the text. `confirm` picks the errors that are to be believed. */
function parseWithGrammar(
  text: string,
  { grammar, definitions }: BraceLanguage,
  confirm: (root: Node) => ParseError[],
): ParseResult | null {
  const parser = parserFor(grammar);
  let timesLost = 0;
  // Several grammars want the last line ended.
  const tree = parser.parse(terminated(text), null, {
    progressCallback: ({ hasError }) => hasError && ++timesLost > MAX_TIMES_LOST,
  });
  // Or else the next text would be taken for the rest of this one.
  parser.reset();
  if (!tree) return null;
  try {
    // The grammars don't always see that two definitions stand in different branches of an `#if`.
    let branch = 0;
    const branches = text.split("\n").map((line) => (/^\s*#(?:else|elif)/.test(line) ? ++branch : branch));
    const duplicates = duplicatesIn(tree.rootNode, definitions).filter(
      ({ first_line, line }) => branches[first_line - 1] === branches[line - 1],
    );
    return { errors: tree.rootNode.hasError ? confirm(tree.rootNode) : [], duplicates };
  } finally {
    tree.delete();
  }
}

function scan(text: string, { literals, hasPreprocessor }: BraceLanguage): Scanned {
  return (hasPreprocessor ? scanBranches : scanDelimiters)(text, literals);
}

/** The text with spaces for each string and comment that the grammar could read. */
function withoutLiterals(text: string, root: Node): string {
  const types = root.tree.language.types.filter((type) => LITERAL_NODE.test(type));
  let [code, copied] = ["", 0];
  for (const { isNamed, hasError, startIndex, endIndex } of root.descendantsOfType(types)) {
    if (!isNamed || hasError || startIndex < copied) continue;
    code += text.slice(copied, startIndex) + text.slice(startIndex, endIndex).replace(/[^\n]+/g, " ");
    copied = endIndex;
  }
  return code + text.slice(copied);
}

/** The plain statements with no semicolon that lie where the grammar stumbles. `code` has no literals. */
function lostSemicolons(code: string, root: Node, { grammar }: BraceLanguage): ParseError[] {
  const rejected = root.descendantsOfType(["ERROR", ";"]).filter(({ isError, isMissing }) => isError || isMissing);
  const rows = new Set(rejected.flatMap(({ startPosition, endPosition }) => [startPosition.row, endPosition.row]));
  const missingRows = new Set(rejected.filter(({ isMissing }) => isMissing).map((node) => node.startPosition.row));
  const lines = code.split("\n").flatMap((line, row) => (line.trim() ? { text: line.trimEnd(), row } : []));
  return lines.flatMap(({ text, row }, index) => {
    const [above, next] = [lines[index - 1], lines[index + 1]];
    if (!above || !next || !(rows.has(row) || rows.has(next.row))) return [];
    const isPlain = /[;{}]$/.test(above.text) && PLAIN_STATEMENT.test(text);
    if (!isPlain || (grammar === "cpp" && MAY_END_IN_MACRO.test(text))) return [];
    const startsAnother = STATEMENT_START.test(next.text) && indentOf(next.text) === indentOf(text);
    // Before a `}`, some lists need no semicolon.
    const isLost = startsAnother || (missingRows.has(row) && /^\s*\}/.test(next.text));
    return isLost ? { line: row + 1, reason: "missing `;`", key: text } : [];
  });
}
