import type { Node, Tree } from "web-tree-sitter";
import { shorten } from "../protocol/unicode";
import { type Definitions, repeatsIn } from "./definitions";
import { parserFor } from "./load-parsers";
import type { Reading, SyntaxFault } from "./reading";
import { keepTree, takeTree } from "./recent-trees";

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

export function readSource(text: string, grammar: Grammar, path: string): Reading | null {
  const fault = grammar.overlooked?.(text);
  if (fault) return { fault };
  // Several grammars want the last line ended.
  const ended = text.endsWith("\n") ? text : `${text}\n`;
  const reading = parse(ended, grammar, path);
  if (!reading || "repeats" in reading) return reading;
  // A stand-in may look like a second definition, so the second reading is of the syntax alone.
  const bridged = (grammar.gaps ?? []).reduce((held, bridge) => bridge(held), ended);
  const second = bridged === ended ? reading : parse(bridged, { ...grammar, definitions: undefined }, path);
  return second && "fault" in second && grammar.isSure?.(ended, second.fault) === false ? { repeats: [] } : second;
}

function parse(text: string, { name, definitions, overlookedIn }: Grammar, path: string): Reading | null {
  const key = `${name} ${path}`;
  const tree = treeOf(text, name, takeTree(key, text));
  if (!tree) return null;
  const root = tree.rootNode;
  const isSound = !root.hasError;
  try {
    const fault = isSound ? overlookedIn?.(root) : firstFault(root);
    return fault ? { fault } : { repeats: definitions ? repeatsIn(root, definitions) : [] };
  } finally {
    if (isSound) keepTree(key, text, tree);
    else tree.delete();
  }
}

function treeOf(text: string, grammar: string, earlier: Tree | null): Tree | null {
  const parser = parserFor(grammar);
  let reports = 0;
  const tree = parser.parse(text, earlier, { progressCallback: () => ++reports > MAX_PROGRESS_REPORTS });
  if (!tree) parser.reset();
  earlier?.delete();
  if (!earlier || tree?.rootNode.hasError === false) return tree;
  // Where an error is placed depends on what was reused, and a replay must name the same line.
  tree?.delete();
  return treeOf(text, grammar, null);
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
