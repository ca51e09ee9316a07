import type { Change } from "../../engine/change";
import type { Entry, FolderItem, Snapshot, Snapshots } from "../../engine/snapshot";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import type { Workspace } from "../workspace";
import { ABSENT, accessOf, missingParents, type PathState, type Swap } from "./path-state";
import type { TransactionPlan } from "./transaction";

/**
 * Breaks changes into swaps of one path each: a folder is made before its contents, and removed after them.
 * The engine has judged the changes. Whatever it should have refused is refused here again, as the last guard.
 */
export function planSwaps(
  workspace: Workspace,
  changes: readonly Change[],
  snapshots: Snapshots,
): Result<Pick<TransactionPlan, "steps" | "contents">> {
  const steps: Swap[] = [];
  const contents = new Map<string, Uint8Array>();
  for (const change of changes) {
    const snapshot = snapshots[change.path];
    const own = snapshot && swapsOf(workspace, change, snapshots, snapshot, contents);
    if (!own) return refuse("ERR_IO", `${change.path} is not something that can be written. No file was changed.`);
    for (const swap of own) {
      const earlier = steps.find(({ path }) => path === swap.path);
      if (earlier?.after.type === "folder" && swap.after.type === "folder") continue;
      if (earlier) return refuse("ERR_ACTION_CONFLICT", `Two actions touch ${swap.path}.`);
      if (swap.before.type === "absent") steps.push(...missingParents(workspace, swap.path, steps));
      steps.push(withAccess(workspace, swap));
    }
  }
  return succeed({ steps, contents });
}

function swapsOf(
  workspace: Workspace,
  change: Change,
  snapshots: Snapshots,
  snapshot: Snapshot,
  contents: Map<string, Uint8Array>,
): Swap[] | null {
  if (change.op.startsWith("delete")) return removalSwaps(change, snapshot);
  if (change.op !== "move") return creationSwaps(change, snapshot, contents);
  const destination = snapshots[change.to];
  const { link, entry } = snapshot;
  const removal = removalSwaps(change, snapshot);
  if (link || destination?.entry.type !== "absent" || !("sha256" in entry) || !removal) return null;
  const hash = change.text === undefined ? entry.sha256 : sha256(change.text);
  if (change.text !== undefined) contents.set(hash, Buffer.from(change.text));
  return [
    {
      path: destination.real_path,
      before: ABSENT,
      after: { type: "file", sha256: hash, access: accessOf(workspace, snapshot.real_path) },
    },
    ...removal,
  ];
}

function creationSwaps(change: Change, snapshot: Snapshot, contents: Map<string, Uint8Array>): Swap[] | null {
  const { real_path: path, entry } = snapshot;
  if (change.op !== "write") {
    return entry.type === "absent" ? [{ path, before: ABSENT, after: { type: "folder" } }] : null;
  }
  if (entry.type !== "absent" && !(entry.type === "text" && entry.hard_links <= 1)) return null;
  const bytes = Buffer.from(change.text);
  const hash = sha256(bytes);
  contents.set(hash, bytes);
  return [{ path, before: stateOf(entry) ?? ABSENT, after: { type: "file", sha256: hash } }];
}

function removalSwaps(change: Change, { real_path, link, entry }: Snapshot): Swap[] | null {
  if (entry.type === "protected") return null;
  if (link) return [{ path: link.path, before: { type: "link", target: link.target }, after: ABSENT }];
  if ((entry.type === "folder") !== (change.op === "delete_folder")) return null;
  if (entry.type === "folder" && entry.over_limit) return null;
  const steps: Swap[] = [];
  for (const item of [{ ...entry, path: real_path }, ...(entry.type === "folder" ? entry.items : [])].toReversed()) {
    const before = stateOf(item);
    if (!before) return null;
    steps.push({ path: item.path, before, after: ABSENT });
  }
  return steps;
}

function stateOf(found: Entry | FolderItem): PathState | null {
  if ("sha256" in found) return { type: "file", sha256: found.sha256 };
  if (found.type === "link") return { type: "link", target: found.target };
  return found.type === "folder" ? { type: "folder" } : null;
}

function withAccess(workspace: Workspace, swap: Swap): Swap {
  if (swap.before.type === "absent") return swap;
  const access = accessOf(workspace, swap.path);
  const after = swap.after.type === "file" ? { ...swap.after, access } : swap.after;
  return { path: swap.path, before: { ...swap.before, access }, after };
}
