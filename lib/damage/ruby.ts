// Ruby, by Prism, which is Ruby's own parser.
import type { Node } from "@ruby/prism/src/nodes.js";
import { loadLibrary, parseWithPrism } from "./load-parsers";
import { type Duplicate, define, type ParseError, type ParseResult } from "./parse-result";

/** After one of these, such as a `yield` outside a method, the rest of the file can still be read. */
const LOCAL_ERROR = /^(?:invalid_|regexp_|write_target)|_in_method$/;
/** What only the newest Ruby refuses: a keyword or a block in `a[…] = b`. */
const NEW_RULE = /^unexpected_index_/;
/** Ruby keeps a method under an alias before it defines the name anew. */
const KEEPS_METHOD = /^(?:alias|undef|remove_method)/;

export function parseRuby(text: string): ParseResult {
  const { value: program, errors: found } = parseWithPrism(text);
  const faults = found.filter(({ type }) => !NEW_RULE.test(type));
  if (faults.some(({ type }) => type === "nesting_too_deep")) throw new Error("it is nested too deeply");
  const errors = faults.map(({ type, message, location }): ParseError => {
    const line = location.startLine();
    // A lost `end` is noticed at the file's end, and blamed on the outermost block.
    const place = LOCAL_ERROR.test(type) ? { key: type } : { within: [1, line] satisfies ParseError["within"] };
    return { line, reason: message, ...place };
  });

  const { DefNode, StatementsNode } = loadLibrary("prism");
  const duplicates: Duplicate[] = [];
  const pending: Node[] = [program];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const children = node.compactChildNodes();
    const methods = new Map<string, number>();
    for (const [index, child] of children.entries()) {
      pending.push(child);
      if (!(node instanceof StatementsNode && child instanceof DefNode)) continue;
      const owner = child.receiver?.location.slice() ?? "";
      // A variable may hold another object by the time of the second definition.
      if (/^(?!self$)[a-z@]/.test(owner) || KEEPS_METHOD.test(children[index - 1]?.location.slice() ?? "")) continue;
      duplicates.push(...define(methods, child.name, child.nameLoc.startLine(), owner));
    }
  }
  return { errors, duplicates: duplicates.sort((a, b) => a.line - b.line) };
}
