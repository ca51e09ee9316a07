// Python's grammar for tree-sitter forgives most faults of indentation, which are the commonest way to break Python.
import { countNewlines } from "../engine/text/lines";
import type { SyntaxFault } from "./parse-result";
import { argumentFault } from "./python-arguments";

/** A logical line, with its strings emptied and its comments gone. */
interface Statement {
  line: number;
  indent: string;
  code: string;
}

/** A block, with the first word of its latest statement. */
interface Block {
  indent: string;
  latest: string;
}

const TOKEN =
  /#.*|"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^\\"\n])*"|'(?:\\[\s\S]|[^\\'\n])*'|\\\n|[^#"'\\()[\]{}\n]+|[\s\S]/g;

/** The statements that each of these must follow, at its own depth. */
const FOLLOWS = new Map([
  ["elif", ["if", "elif"]],
  ["else", ["if", "elif", "for", "while", "except"]],
  ["except", ["try", "except"]],
  ["finally", ["try", "except", "else"]],
]);

const NO_HANDLER = "`try` has no `except` or `finally`";

/** The first fault of indentation or arguments. Null also where brackets or quotes don't pair, which is for the grammar to say. */
export function statementFault(text: string): SyntaxFault | null {
  const blocks: Block[] = [{ indent: "", latest: "" }];
  let previous: Statement | undefined;
  for (const statement of statementsOf(text)) {
    const reason =
      enterBlock(blocks, statement.indent, previous?.code.endsWith(":") ?? false) ??
      follow(blocks, statement) ??
      argumentFault(statement.code);
    if (reason) return { line: statement.line, reason };
    previous = statement;
  }
  if (previous?.code.endsWith(":")) return { line: previous.line, reason: "expected an indented block" };
  return previous && blocks.some(isUnfinished) ? { line: previous.line, reason: NO_HANDLER } : null;
}

function isUnfinished({ latest }: Block): boolean {
  return latest === "try";
}

function enterBlock(blocks: Block[], indent: string, isOpened: boolean): string | null {
  const depthOf = (block: Block | undefined): number => widthOf(block?.indent ?? "");
  const outer = blocks.at(-1);
  const isDeeper = widthOf(indent) > depthOf(outer);
  if (isDeeper !== isOpened) return isDeeper ? "unexpected indent" : "expected an indented block";
  if (isDeeper) blocks.push({ indent, latest: "" });
  while (widthOf(indent) < depthOf(blocks.at(-1))) {
    const closed = blocks.pop();
    if (closed && isUnfinished(closed)) return NO_HANDLER;
  }
  if (widthOf(indent) !== depthOf(blocks.at(-1))) return "the indentation matches no outer level";
  // Python wants the same answer whether a tab is one column or eight.
  const agrees = isDeeper
    ? indent.length > (outer?.indent.length ?? 0)
    : indent.length === blocks.at(-1)?.indent.length;
  return agrees ? null : "tabs and spaces are mixed in the indentation";
}

function follow(blocks: Block[], { code }: Statement): string | null {
  const block = blocks.at(-1);
  if (!block) return null;
  const word = /^(?:async\s+)?([\p{ID_Continue}]*)/u.exec(code)?.[1] ?? "";
  const openers = FOLLOWS.get(word);
  if (openers && !openers.includes(block.latest)) return `\`${word}\` follows nothing that it could belong to`;
  if (isUnfinished(block) && !openers) return NO_HANDLER;
  if (word === "return" && !blocks.slice(0, -1).some(({ latest }) => latest === "def"))
    return "`return` is outside a function";
  block.latest = word;
  return null;
}

function widthOf(indent: string): number {
  let width = 0;
  for (const character of indent) width += character === "\t" ? 8 - (width % 8) : 1;
  return width;
}

function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let [line, firstLine, depth, source] = [1, 1, 0, ""];
  for (const [token] of `${text}\n`.matchAll(TOKEN)) {
    if (token === '"' || token === "'") return [];
    if ("([{".includes(token)) depth += 1;
    if (")]}".includes(token)) depth -= 1;
    line += countNewlines(token);
    if (token === "\n" && depth === 0) {
      const code = source.trim();
      // A form feed starts the count of columns again.
      if (code) statements.push({ line: firstLine, indent: /^(?:\s*\f)?([ \t]*)/.exec(source)?.[1] ?? "", code });
      [firstLine, source] = [line, ""];
    } else if (token[0] !== "#") {
      source += token[0] === '"' || token[0] === "'" ? '""' : token;
    }
  }
  return depth === 0 ? statements : [];
}
