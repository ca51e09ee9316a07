// Languages that have only an approximate grammar here. Such a grammar rejects syntax that is newer than itself, so its
// word alone proves nothing: an error counts only if a delimiter or a plain statement's semicolon is missing as well.
import type { Node } from "web-tree-sitter";
import { indentOf } from "../engine/text/lines";
import { type Definitions, duplicatesIn } from "./definitions";
import { firstBranches, scanDelimiters } from "./delimiters";
import { parserFor } from "./load-parsers";
import type { ParseError, ParseResult } from "./parse-result";

export interface Grammar {
  /** Its name in @vscode/tree-sitter-wasm. */
  name: string;
  definitions: Definitions;
  /** The errors that are to be believed, in a text that the grammar rejects. */
  confirm?: (text: string, rejected: Node[]) => ParseError[];
}

export function parseWithGrammar(text: string, { name, definitions, confirm }: Grammar): ParseResult {
  // Several grammars want the last line ended.
  const tree = parserFor(name).parse(text.endsWith("\n") ? text : `${text}\n`);
  if (!tree) return {};
  try {
    const root = tree.rootNode;
    const errors = root.hasError ? confirm?.(text, rejectedIn(root)) : [];
    return { errors, duplicates: duplicatesIn(root, definitions) };
  } finally {
    tree.delete();
  }
}

/** The nodes that the parser could not place, and those that it had to make up. */
function rejectedIn(node: Node): Node[] {
  const below = node.children.filter(({ hasError }) => hasError).flatMap(rejectedIn);
  return node.isError || node.isMissing ? [node, ...below] : below;
}

const PLAIN_STATEMENT = /^\s+(?:return\b|[\w\s*&:<>.$[\]-]+=|[\w.:>$-]+\(.*\)\s*$)/;
/** A macro can stand for anything, a semicolon included. */
const MACRO = /\b(?:[A-Z][A-Z\d]*_\w*|[A-Z]{3,}\w*|__?[a-zA-Z]\w*|va_arg|operator|template|typename|asm)\b|\w!/;

/** For the languages of braces. With a preprocessor, only the first branch of each `#if` is read. */
export function byDelimiters(literals: RegExp[], { hasPreprocessor = false } = {}): Grammar["confirm"] {
  return (text, rejected) => {
    const scanned = scanDelimiters(hasPreprocessor ? firstBranches(text) : text, literals);
    if ("error" in scanned) return [scanned.error];
    const lines = scanned.code.split("\n");
    return rejected.flatMap(({ isMissing, type, startPosition: { row } }) => {
      if (!isMissing || type !== ";") return [];
      const statement = lines[row]?.trimEnd() ?? "";
      const next = lines.slice(row + 1, row + 20).find((line) => line.trim() !== "") ?? "";
      // A statement that went on would do so further in, or with an operator.
      const isEnded = /[\w)\]"]$/.test(statement) && /^\s*[\w$}]/.test(next) && indentOf(next) <= indentOf(statement);
      const isLost = isEnded && PLAIN_STATEMENT.test(statement) && !MACRO.test(statement);
      return isLost ? { line: row + 1, reason: "missing `;`", key: statement } : [];
    });
  };
}

/** By a token of Ruby: the closer that it needs. These keywords also end statements, and then need none. */
const RUBY_CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}", "#{": "}", "%w(": ")", "%i(": ")" };
const RUBY_OPENER = /^(?:def|class|module|begin|case|do)$/;
const RUBY_MODIFIER = /^(?:if|unless|while|until)$/;

/**
 * Only a parser can find Ruby's strings, so the delimiters are counted in the tree. Those of a sound node pair up.
 * If those that the parser left over or made up do too, it only stumbled over something between them.
 */
export function byRubyTokens(text: string, rejected: Node[]): ParseError[] {
  const lines = text.split("\n");
  const lacking = new Map<string, number>();
  const count = (closer: string, by: number): unknown => lacking.set(closer, (lacking.get(closer) ?? 0) + by);
  for (const node of rejected) {
    for (const { type, isMissing, startPosition, text: word } of node.isMissing
      ? [node]
      : node.children.filter((each) => !each.isMissing && each.childCount === 0)) {
      const startsStatement = /(?:^|[=(;])\s*$/.test(lines[startPosition.row]?.slice(0, startPosition.column) ?? "");
      if (RUBY_OPENER.test(type) || (RUBY_MODIFIER.test(type) && startsStatement)) count("end", 1);
      else if (Object.hasOwn(RUBY_CLOSERS, type)) count(RUBY_CLOSERS[type] ?? "", 1);
      else if (/^(?:end|[)\]}"])$/.test(type)) count(type, isMissing ? 1 : -1);
      else if (word === "end") count(word, -1);
    }
  }
  const [closer, surplus = 0] = [...lacking].find(([type, n]) => (type === '"' ? n % 2 : n) !== 0) ?? [];
  if (!closer) return [];
  const reason = surplus > 0 || closer === '"' ? `missing \`${closer}\`` : `one \`${closer}\` too many`;
  return [{ line: (rejected[0]?.startPosition.row ?? 0) + 1, within: [1, lines.length], reason }];
}
