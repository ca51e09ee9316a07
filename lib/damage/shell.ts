// Shell scripts, by unbash, which reads them as Bash does.
import type { ParseError as BashError, SyntaxNode } from "unbash";
import { lineAt, lineCounter, lineStart } from "../engine/text/lines";
import { loadLibrary } from "./load-parsers";
import { type Duplicate, define, type ParseResult } from "./parse-result";

/** A first line that names another interpreter, or an alias that stands for a brace, makes it another language. */
const NO_BASH = /^#!(?!.*\b(?:ba|da|a)?sh\b)|^#compdef|\balias +[\w-]+=["'](?:\}|.*\{["'])/;
const LAST_COMMAND = /^(?:exit\b|["']?exec["']? +[a-z"'$/])[^&|]*$/;
/** A block that has lost its head leaves its `exit` at the top. */
const BLOCK_END = /^(?:fi|else|done|esac|\})\s*?(?:\n|$)/;

export function parseShell(text: string): ParseResult {
  if (NO_BASH.test(text)) return {};
  const { parse, forEachChild } = loadLibrary("unbash");
  const duplicates: Duplicate[] = [];
  let fault: BashError | undefined;
  const lineOf = lineCounter(text);

  /** `functions` has the line of each one that the list of commands around the node has defined. */
  function visit(node: SyntaxNode, functions: Map<string, number>): void {
    // Bash itself parses these only when it runs them.
    if (node.type === "HereDocBody" || (node.type === "CommandExpansion" && text[node.pos] === "`")) return;
    if ("errors" in node) fault ??= node.errors?.[0];
    const runsToTheEnd = node.type === "HereDoc" && !node.closing && node.body.end >= text.trimEnd().length;
    if (runsToTheEnd) fault ??= { message: "unterminated here-document", pos: node.pos };
    // unbash passes over the `(` of a function's head that has lost its `)`.
    if (node.type === "Command" && text[node.name?.end ?? -1] === "(")
      fault ??= { message: "missing `)`", pos: node.pos };
    if (node.type === "Function") duplicates.push(...define(functions, node.name.text, lineOf(node.pos)));
    const scope = "commands" in node ? new Map<string, number>() : functions;
    forEachChild(node, (child) => visit(child, node.type === "AndOr" ? new Map() : scope));
  }

  const script = parse(text);
  visit(script, new Map());
  // Bash reads no further than it runs, so an archive or another language may follow.
  const exit = script.commands.find(
    ({ pos, end }) => /\S/.test(text.charAt(lineStart(text, pos))) && LAST_COMMAND.test(text.slice(pos, end)),
  );
  if (!fault || (exit && exit.end < fault.pos && !BLOCK_END.test(text.slice(fault.pos)))) return { duplicates };
  if (fault.message.includes("nesting depth")) throw new Error(fault.message);
  const last = lineAt(text, fault.pos);
  const isLocal = fault.message.startsWith("expected command");
  return { errors: [{ line: last, within: [isLocal ? last : 1, last], reason: fault.message }] };
}
