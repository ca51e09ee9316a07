// An agent edits one file many times. With the tree of its last version, the parser reads only what has changed.
import type { Edit, Tree } from "web-tree-sitter";
import { countNewlines, lineStart } from "../engine/text/lines";

/** A tree takes about fifty times the memory of its text. */
const MAX_KEPT_CHARS = 500_000;
/** A larger file may reach the parser's limit of steps, which must not depend on what was parsed before. */
const MAX_FILE_CHARS = 100_000;

/** By grammar and path, oldest first. */
const recent = new Map<string, { text: string; tree: Tree }>();
let keptChars = 0;

/** The tree that was kept under a key, fitted to a new text. It is then the caller's to delete. */
export function takeTree(key: string, text: string): Tree | null {
  const kept = text.length <= MAX_FILE_CHARS && forget(key);
  if (!kept) return null;
  kept.tree.edit(editBetween(kept.text, text));
  return kept.tree;
}

/** Takes a tree over, and deletes it in time. */
export function keepTree(key: string, text: string, tree: Tree): void {
  forget(key)?.tree.delete();
  recent.set(key, { text, tree });
  keptChars += text.length;
  if (text.length > MAX_FILE_CHARS) forget(key)?.tree.delete();
  for (const oldest of recent.keys()) {
    if (keptChars <= MAX_KEPT_CHARS) break;
    forget(oldest)?.tree.delete();
  }
}

function forget(key: string): { text: string; tree: Tree } | undefined {
  const kept = recent.get(key);
  recent.delete(key);
  keptChars -= kept?.text.length ?? 0;
  return kept;
}

/** One edit of whole lines, from the first difference to the last. Both texts end with a line break. */
function editBetween(old: string, fresh: string): Edit {
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old.charCodeAt(head) === fresh.charCodeAt(head)) head += 1;
  while (head + tail < shorter && old.charCodeAt(old.length - 1 - tail) === fresh.charCodeAt(fresh.length - 1 - tail))
    tail += 1;
  const startIndex = lineStart(old, head);
  const oldEndIndex = old.indexOf("\n", old.length - tail) + 1 || old.length;
  const newEndIndex = oldEndIndex + fresh.length - old.length;
  const pointAt = (text: string, index: number): Edit["startPosition"] => ({
    row: countNewlines(text.slice(0, index)),
    column: 0,
  });
  return {
    ...{ startIndex, oldEndIndex, newEndIndex },
    startPosition: pointAt(old, startIndex),
    oldEndPosition: pointAt(old, oldEndIndex),
    newEndPosition: pointAt(fresh, newEndIndex),
  } as Edit;
}
