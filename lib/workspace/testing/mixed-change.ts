import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { applyChanges } from "../transaction/apply-changes";
import { readHistory } from "../transaction/undo";
import type { Workspace } from "../workspace";
import { faultyDisk } from "./faulty-disk";
import { DELETE_FILE, DELETE_FOLDER, requestFor } from "./requests";
import { IS_ROOT, scratchWorkspace, treeOf } from "./scratch";

/** A workspace for a change with a step of every kind. Only root can give files to another owner. */
export function mixedWorkspace(): Workspace {
  const workspace = scratchWorkspace({
    "run.sh": { text: "old run", mode: 0o750 },
    "b.txt": "old b",
    "to-b": { link: "b.txt" },
    "gone.txt": "gone",
    "moved.sh": { text: "moved", mode: 0o751 },
    "old/x.bin": Buffer.from([0, 255, 1]),
    "old/empty": { folder: 0o711 },
    "old/link": { link: "../b.txt" },
  });
  if (IS_ROOT) for (const name of ["run.sh", "old/link"]) fs.lchownSync(path.join(workspace.root, name), 1234, 4321);
  return workspace;
}

export function mixedRequest(workspace: Workspace, command?: string) {
  const wishes = {
    "run.sh": "new run",
    "new/c.txt": "c",
    "gone.txt": DELETE_FILE,
    "moved.sh": { op: "move", to: "new/moved.sh" } as const,
    old: DELETE_FOLDER,
    "to-b": "new b",
  };
  return requestFor(workspace, "mixed", wishes, command);
}

/** The whole tree, with modes and owners, before and after that change. */
export async function mixedTrees() {
  const workspace = mixedWorkspace();
  const before = treeOf(workspace.root, true);
  await applyChanges(workspace, mixedRequest(workspace));
  return { before, after: treeOf(workspace.root, true) };
}

/** Counts the disk operations of an apply up to its commit. */
export async function stepsToCommit(): Promise<number> {
  const workspace = mixedWorkspace();
  let commit = 0;
  const disk = faultyDisk((count, _, args) => {
    if (String(args[1]).endsWith("history.json")) commit = count;
  });
  await applyChanges(workspace, mixedRequest(workspace), disk);
  return commit;
}

/** The tree is all old or all new, as the history says, and nothing stray lies in the state folder. Says which. */
export function expectSettled(workspace: Workspace, trees: Awaited<ReturnType<typeof mixedTrees>>, context: string) {
  const { applied, undone } = readHistory(workspace);
  const side = applied.length > 0 ? "after" : "before";
  expect(treeOf(workspace.root, true), context).toEqual(trees[side]);
  const state = Object.keys(treeOf(workspace.stateFolder));
  const known = /^(lock|history\.json|undo(\/\w{16}(\/(steps\.json|\w{64}))?)?)$/;
  expect(
    state.filter((name) => !known.test(name)),
    context,
  ).toEqual([]);
  expect(
    state.filter((name) => /^undo\/\w+$/.test(name)),
    context,
  ).toHaveLength(applied.length + undone.length);
  return side;
}
