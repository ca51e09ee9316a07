import { lstatSync, readdirSync, statSync } from "node:fs";
import { type Change, finalPathOf, isBelow, newTextOf } from "../../engine/change";
import type { Entry, FolderItem, Snapshot, Snapshots } from "../../engine/snapshot";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { whyReadOnly } from "../read/resolve-path";
import type { Workspace } from "../workspace";
import { ABSENT, accessOf, observe, type PathState, parentsOf, type Swap } from "./path-state";

/** The swaps so far, by path. */
type Swaps = Map<string, Swap>;

/**
 * Turns changes, in any order, into one swap for each path. All that goes is taken first, so what comes may reuse its
 * path. The engine has judged the changes. Whatever it should have refused is refused here again, as the last guard.
 */
export function planSwaps(
  workspace: Workspace,
  changes: readonly Change[],
  snapshots: Snapshots,
): Result<{ steps: Swap[]; contents: Map<string, Uint8Array> }> {
  const swaps: Swaps = new Map();
  const contents = new Map<string, Uint8Array>();
  const sources = new Map<Change, Swap>();
  for (const change of changes.filter(({ op }) => op !== "write" && op !== "make_folder")) {
    const removals = removalsOf(workspace, change, snapshots[change.path]);
    if (!removals?.[0]) return unwritable(change);
    for (const swap of removals) swaps.set(swap.path, swap);
    if (change.op === "move") sources.set(change, removals[0]);
  }
  const emptied = removeEmptiedFolders(workspace, swaps, [...sources.values()], snapshots);

  for (const change of changes.filter(({ op }) => !op.startsWith("delete"))) {
    const source = sources.get(change);
    const swap = placeOf(workspace, swaps, change, snapshots[finalPathOf(change)]);
    if (!swap) return unwritable(change);
    if (swap.after.type === "folder" && change.op === "make_folder") continue;
    if (swap.after.type !== "absent" || !makeParents(workspace, swaps, swap.path)) {
      return refuse("ERR_ACTION_CONFLICT", `Two actions touch ${swap.path}.`);
    }
    const text = newTextOf(change);
    if (text === undefined) swap.after = source?.before ?? { type: "folder" };
    else {
      const bytes = Buffer.from(text);
      const { before } = source ?? swap;
      swap.after = { type: "file", sha256: sha256(bytes), ...(before.type === "file" && { access: before.access }) };
      contents.set(swap.after.sha256, bytes);
    }
    if (source?.before.type === "file") swap.from = source.path;
    swaps.set(swap.path, swap);
    if (source) inheritAccess(swaps, emptied, source.path, swap.path);
  }

  // A folder is made before its contents and removed after them, and a move's destination comes before its source.
  const steps = [...swaps.values()]
    .filter(({ before, after }) => before.type !== "folder" || after.type !== "folder")
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const isRemoval = ({ before, after }: Swap): boolean => after.type === "absent" || before.type === "folder";
  return succeed({
    steps: [...steps.filter((swap) => !isRemoval(swap)), ...steps.filter(isRemoval).reverse()],
    contents,
  });
}

function unwritable({ path }: Change): Refusal {
  return refuse("ERR_IO", `${path} is not something that can be written. No file was changed.`);
}

/** The swaps that take away what a deletion or a move names, that thing itself first. */
function removalsOf(workspace: Workspace, { op }: Change, snapshot: Snapshot | undefined): Swap[] | null {
  if (!snapshot || snapshot.entry.type === "protected") return null;
  const { real_path, link, entry } = snapshot;
  const isFolder = entry.type === "folder" && !link;
  if (!link && op !== "move" && isFolder !== (op === "delete_folder")) return null;
  if (isFolder && entry.over_limit) return null;
  const own = link ? ({ type: "link", ...link } as const) : { ...entry, path: real_path };
  const removals: Swap[] = [];
  for (const item of [own, ...(isFolder && op !== "move" ? entry.items : [])]) {
    const before = stateOf(item);
    if (!before) return null;
    removals.push({ path: item.path, before: { ...before, access: accessOf(workspace, item.path) }, after: ABSENT });
  }
  return removals;
}

/** Adds the removal of each folder that moves leave empty, and gives those swaps as they are now. */
function removeEmptiedFolders(workspace: Workspace, swaps: Swaps, sources: Swap[], snapshots: Snapshots): Swaps {
  const moved = Object.values(snapshots).filter(({ entry }) => entry.type === "folder" && entry.moves_to !== undefined);
  const inMoved = [...swaps.values()].filter(({ path }) => moved.some(({ real_path }) => isBelow(path, real_path)));
  const folders = new Set([...sources, ...inMoved].flatMap(({ path }) => parentsOf(path)));
  const emptied: Swaps = new Map();
  for (const path of [...folders].sort().reverse()) {
    const absolute = `${workspace.root}/${path}`;
    if (!readdirSync(absolute).every((name) => swaps.has(`${path}/${name}`))) continue;
    const isMount = lstatSync(absolute).dev !== statSync(`${absolute}/..`).dev;
    if (isMount || whyReadOnly(workspace, path)) continue;
    const swap: Swap = { path, before: { type: "folder", access: accessOf(workspace, path) }, after: ABSENT };
    emptied.set(path, swap);
    swaps.set(path, swap);
  }
  return emptied;
}

/** The swap of the path that a change fills, so far; or null if what lies there may not be replaced. */
function placeOf(workspace: Workspace, swaps: Swaps, { op }: Change, snapshot: Snapshot | undefined): Swap | null {
  if (!snapshot || snapshot.entry.type === "protected") return null;
  const { real_path: path, link, entry } = snapshot;
  const known = (link && swaps.get(link.path)) ?? swaps.get(path);
  if (known) return known;
  if (entry.type === "absent" || (entry.type === "blocked" && swaps.has(entry.by))) {
    return { path, before: ABSENT, after: ABSENT };
  }
  if (op === "make_folder" && entry.type === "folder") return { path, before: { type: "folder" }, after: ABSENT };
  if (op !== "write" || entry.type !== "text" || entry.hard_links > 1) return null;
  return { path, before: { type: "file", sha256: entry.sha256, access: accessOf(workspace, path) }, after: ABSENT };
}

/** Sees to it that the folders above a path exist afterwards. False if one of them is to be a file. */
function makeParents(workspace: Workspace, swaps: Swaps, relative: string): boolean {
  return parentsOf(relative).every((path) => {
    const isMissing = !swaps.has(path) && observe(workspace, path).state?.type === "absent";
    if (isMissing) swaps.set(path, { path, before: ABSENT, after: ABSENT });
    const swap = swaps.get(path);
    if (swap?.after.type === "absent") swap.after = { type: "folder" };
    return !swap || swap.after.type === "folder";
  });
}

/** A new folder that takes over from an emptied one gets its mode, owner and attributes, as a rename would give it. */
function inheritAccess(swaps: Swaps, emptied: Swaps, from: string, to: string): void {
  const oldParents = parentsOf(from);
  for (const parent of parentsOf(to).reverse()) {
    const [old, swap] = [emptied.get(oldParents.pop() ?? ""), swaps.get(parent)];
    if (!old || swap?.after.type !== "folder") return;
    if (!swap.after.access) swap.after = old.before;
  }
}

function stateOf(found: Entry | FolderItem): Exclude<PathState, { type: "absent" }> | null {
  if ("sha256" in found) return { type: "file", sha256: found.sha256 };
  if (found.type === "link") return { type: "link", target: found.target };
  return found.type === "folder" ? { type: "folder" } : null;
}
