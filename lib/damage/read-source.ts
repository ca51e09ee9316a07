import type { Node } from "web-tree-sitter";
import { shorten } from "../protocol/unicode";
import { type Definitions, duplicatesIn } from "./definitions";
import { parserFor } from "./load-parsers";
import type { ParseResult, SyntaxFault } from "./parse-result";

/** Rewrites valid code that a grammar rejects into something that it takes. Lines keep their numbers. */
export type Gap = (text: string) => string;

export interface Grammar {
  /** Its name in @vscode/tree-sitter-wasm. */
  name: string;
  definitions?: Definitions;
  gaps?: Gap[];
  /** Finds a fault that the grammar lets pass. */
  overlooked?: (text: string) => SyntaxFault | null;
  /** The same, in a tree that has no error. */
  overlookedIn?: (root: Node) => SyntaxFault | null;
  /** For a grammar with more gaps than can be listed: whether a fault that it reports is to be believed. */
  isSure?: (text: string, fault: SyntaxFault) => boolean;
}

/** The parser reports after each hundred steps. Counting these, and not time, gives a replay the same answer. */
const MAX_PROGRESS_REPORTS = 30_000;

export function readSource(text: string, grammar: Grammar): ParseResult | null {
  const fault = grammar.overlooked?.(text);
  if (fault) return { fault };
  // Several grammars want the last line ended.
  const ended = text.endsWith("\n") ? text : `${text}\n`;
  const reading = parse(ended, grammar);
  if (!reading || "duplicates" in reading) return reading;
  // A stand-in may look like a second definition, so the second reading is of the syntax alone.
  const bridged = (grammar.gaps ?? []).reduce((held, bridge) => bridge(held), ended);
  const second = bridged === ended ? reading : parse(bridged, { ...grammar, definitions: undefined });
  return second && "fault" in second && grammar.isSure?.(ended, second.fault) === false ? { duplicates: [] } : second;
}

function parse(text: string, { name, definitions, overlookedIn }: Grammar): ParseResult | null {
  const parser = parserFor(name);
  let reports = 0;
  const tree = parser.parse(text, null, { progressCallback: () => ++reports > MAX_PROGRESS_REPORTS });
  if (!tree) {
    parser.reset();
    return null;
  }
  try {
    const root = tree.rootNode;
    const fault = root.hasError ? firstFault(root) : overlookedIn?.(root);
    return fault ? { fault } : { duplicates: definitions ? duplicatesIn(root, definitions) : [] };
  } finally {
    tree.delete();
  }
}

function firstFault(root: Node): SyntaxFault {
  let node = root;
  for (let inner: Node | undefined = root; inner; inner = node.children.find((child) => child.hasError)) node = inner;
  const [line, last_line] = [node.startPosition.row + 1, node.endPosition.row + 1];
  if (node.isMissing)
    return { line, reason: `missing ${node.isNamed ? node.type.replaceAll("_", " ") : `\`${node.type}\``}` };
  const isOneLine = node.isError && line === last_line && node.text.trim() !== "";
  return { line, last_line, reason: isOneLine ? `unexpected \`${shorten(node.text.trim(), 40)}\`` : "invalid syntax" };
}
