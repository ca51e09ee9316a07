// Languages that have only an approximate grammar here. Such a grammar rejects syntax that is newer than itself, so its
// word alone proves nothing: an error counts only if a delimiter or a plain statement's semicolon is missing as well.
import type { Node } from "web-tree-sitter";
import { indentOf } from "../engine/text/lines";
import { type Definitions, duplicatesIn } from "./definitions";
import { scanDelimiters } from "./delimiters";
import { parserFor } from "./load-parsers";
import type { ParseError, ParseResult } from "./parse-result";

export interface Grammar {
  /** Its name in @vscode/tree-sitter-wasm. */
  name: string;
  definitions: Definitions;
  /** Picks the errors that are to be believed. */
  confirm: (text: string, root: Node) => ParseError[];
}

export function parseWithGrammar(text: string, { name, definitions, confirm }: Grammar): ParseResult {
  // Several grammars want the last line ended.
  const tree = parserFor(name).parse(text.endsWith("\n") ? text : `${text}\n`);
  if (!tree) return {};
  try {
    // The grammars don't always see that two definitions stand in different branches of an `#if`.
    let branch = 0;
    const branches = text.split("\n").map((line) => (/^\s*#(?:else|elif)/.test(line) ? ++branch : branch));
    const duplicates = duplicatesIn(tree.rootNode, definitions).filter(
      ({ first_line, line }) => branches[first_line - 1] === branches[line - 1],
    );
    return { errors: confirm(text, tree.rootNode), duplicates };
  } finally {
    tree.delete();
  }
}

/** The nodes that the parser could not place, and those that it had to make up. */
function rejectedIn(node: Node): Node[] {
  const below = node.children.filter(({ hasError }) => hasError).flatMap(rejectedIn);
  return node.isError || node.isMissing ? [node, ...below] : below;
}

/** A return, an assignment or a call, with nothing at its end that asks for more. */
const PLAIN_STATEMENT =
  /^\s+(?!(?:if|else|for|foreach|while|switch|using|lock|fixed|catch|template)\s*[(<])(?:return\b|[\w\s*&:<>.$[\]-]+ [-+|]?= |[\w.:>$-]+\(.*\)$)/;
/** A macro of C can stand for anything, a semicolon included. */
const MACRO = /^\s*(?:[A-Z][A-Z\d]*_|[A-Z]{2}|_[_A-Z])/;

/** For the languages of braces, by their `LITERALS`. */
export function byDelimiters(literals: RegExp[], scan = scanDelimiters): Grammar["confirm"] {
  return (text, root) => {
    if (!root.hasError) return [];
    const scanned = scan(text, literals);
    if ("error" in scanned) return [scanned.error];
    const lines = scanned.code.split("\n").flatMap((line, row) => (line.trim() ? { code: line.trimEnd(), row } : []));
    const written = text.split("\n");
    const rejected = rejectedIn(root);
    const rejectedRows = new Set(
      rejected.flatMap(({ startPosition, endPosition }) => [startPosition.row, endPosition.row]),
    );
    const wantsSemicolon = new Set(
      rejected.flatMap(({ type, startPosition }) => (type === ";" ? startPosition.row : [])),
    );
    return lines.flatMap(({ code, row }, index) => {
      const next = lines[index + 1];
      const isWhole = /[;{}]$/.test(lines[index - 1]?.code ?? "") && !/^\s*#/.test(written[row + 1] ?? "");
      if (!next || !isWhole || !(rejectedRows.has(row) || rejectedRows.has(next.row))) return [];
      // A statement that went on would do so further in, or with an operator. Before a `}`, some lists need no semicolon.
      const startsAnother =
        /^\s*[\w$]/.test(next.code) && indentOf(next.code) === indentOf(code) && !MACRO.test(next.code);
      const isEnded =
        /[\w)\]"?]$/.test(code) && (startsAnother || (wantsSemicolon.has(row) && /^\s*\}/.test(next.code)));
      const isLost = isEnded && PLAIN_STATEMENT.test(code) && !MACRO.test(code);
      return isLost ? { line: row + 1, reason: "missing `;`", key: code } : [];
    });
  };
}

/** By a token of Ruby: the closer that it needs. */
const RUBY_CLOSERS = new Map([
  ...["(", "%w(", "%i("].map((opener) => [opener, ")"] as const),
  ...["def", "class", "module", "begin", "case", "do"].map((opener) => [opener, "end"] as const),
  ["[", "]"],
  ["{", "}"],
  ["#{", "}"],
]);
/** These need an `end` only where they start a statement. */
const RUBY_MODIFIER = /^(?:if|unless|while|until)$/;

/**
 * Only a parser can find Ruby's strings, so the delimiters are counted in the tree. Those of a sound node pair up.
 * If those that the parser left over or made up do too, it only stumbled over something between them.
 */
export function byRubyTokens(text: string, root: Node): ParseError[] {
  const lines = text.split("\n");
  // The grammar takes an `end` that closes nothing for a variable.
  const strays = lines.flatMap((line, row) => {
    const node = /^\s*end\b(?!:)/.test(line) ? root.descendantForPosition({ row, column: line.indexOf("end") }) : null;
    return node?.type === "identifier" ? node : [];
  });
  const tokens = rejectedIn(root).flatMap((node) =>
    node.isMissing ? node : node.children.filter((each) => !each.isNamed && !each.isMissing),
  );
  const lacking = new Map([["end", -strays.length]]);
  const count = (closer: string, by: number): unknown => lacking.set(closer, (lacking.get(closer) ?? 0) + by);
  for (const { type, isMissing, startPosition } of tokens) {
    const startsStatement = /^$|[=(;]$/.test(lines[startPosition.row]?.slice(0, startPosition.column).trim() ?? "");
    const closer = RUBY_MODIFIER.test(type) && startsStatement ? "end" : RUBY_CLOSERS.get(type);
    if (closer) count(closer, 1);
    else if (/^(?:end|[)\]}"])$/.test(type)) count(type, isMissing ? 1 : -1);
  }
  const [closer, surplus = 0] = [...lacking].find(([type, n]) => (type === '"' ? n % 2 : n) !== 0) ?? [];
  if (!closer) return [];
  const reason = surplus > 0 || closer === '"' ? `missing \`${closer}\`` : `one \`${closer}\` too many`;
  return [{ line: ((strays[0] ?? tokens[0])?.startPosition.row ?? 0) + 1, within: [1, lines.length], reason }];
}
