import { sha256 } from "../../protocol/sha256";
import { countBytes } from "../../protocol/unicode";
import { type Change, type FileChange, finalPathOf, oldEntryOf } from "../change";
import { type FolderItem, type Snapshots, snapshotAt } from "../snapshot";
import { DiffBudget } from "../text/diff-blocks";
import { viewOf } from "../text/file-text";
import { headerOf, hunksBetween, terminated } from "../text/hunks";
import { counted } from "../text/lines";

/**
 * Each change of a plan as people and traces see it, in the same order: hashes, sizes and a unified diff.
 * @param snapshots The ones that the plan was made from.
 */
export function describeChanges(changes: Change[], snapshots: Snapshots): FileChange[] {
  const budget = new DiffBudget();
  return changes.map((change) => describeChange(change, changes, snapshots, budget));
}

/**
 * A unified diff of two whole files, or "" if they are alike. It shows no BOM, and no change of CRLF to LF.
 * The work is bounded, so the diff of two very different texts is right, but may not be the shortest.
 * @param before Null for a file that is created, as `after` is for one that is deleted.
 * @param to The name in the `+++` line, for a file that moves.
 */
export function unifiedDiff(path: string, before: string | null, after: string | null, to = path): string {
  return diffWithin(new DiffBudget(), path, before, after, to);
}

function diffWithin(budget: DiffBudget, path: string, before: string | null, after: string | null, to: string): string {
  const hunks = hunksBetween(viewOf(before ?? ""), viewOf(after ?? ""), budget);
  if (hunks.length === 0 && before !== null && after !== null) return "";
  const header = `--- ${before === null ? "/dev/null" : `a/${path}`}\n+++ ${after === null ? "/dev/null" : `b/${to}`}\n`;
  return header + hunks.map((hunk) => `${headerOf(hunk)}\n${hunk.lines.join("\n")}\n`).join("");
}

function describeChange(change: Change, changes: Change[], snapshots: Snapshots, budget: DiffBudget): FileChange {
  const { path, kind, notes, warnings } = change;
  const named = { path, kind, notes, warnings };
  const isLink = snapshotAt(snapshots, path)?.link && change.op !== "write";
  const entry = isLink ? undefined : oldEntryOf(change, changes, snapshots);
  const old = entry && "sha256" in entry ? entry : null;
  const oldText = old?.type === "text" ? old.text : null;
  const [sha256_before, bytes_before] = [old?.sha256 ?? null, old?.size ?? null];
  const gone = { ...named, sha256_before, sha256_after: null, bytes_before, bytes_after: null, diff: "" };
  const written = (text: string, final_newline_added = false): FileChange => {
    const before = oldText !== null && final_newline_added && viewOf(oldText) !== "" ? terminated(oldText) : oldText;
    const diff = diffWithin(budget, path, before, text, finalPathOf(change));
    return { ...gone, sha256_after: sha256(text), bytes_after: countBytes(text), diff };
  };
  switch (change.op) {
    case "write":
      return written(change.text, change.final_newline_added);
    case "move": {
      const { to, text } = change;
      const same = { ...gone, sha256_after: sha256_before, bytes_after: bytes_before };
      const after = text === undefined ? same : written(text, change.final_newline_added);
      const header = `diff --git a/${path} b/${to}\nrename from ${path}\nrename to ${to}\n`;
      return { ...after, to, diff: header + after.diff };
    }
    case "delete_file":
      return { ...gone, diff: unifiedDiff(path, oldText ?? "", null) };
    case "delete_folder": {
      const moved = new Set(changes.flatMap((other) => (other.op === "move" ? other.path : [])));
      const items = entry?.type === "folder" ? entry.items.filter((item) => !moved.has(item.path)) : [];
      return describeDeletedFolder(gone, items);
    }
    case "make_folder":
      return gone;
  }
}

/** The diff names each file that goes, without its text. */
function describeDeletedFolder(described: FileChange, items: FolderItem[]): FileChange {
  const files = items.filter((item) => item.type !== "folder");
  return {
    ...described,
    notes: [...described.notes, `Deletes the folder and ${counted(files.length, "file")} in it`],
    bytes_before: files.reduce((total, item) => total + ("size" in item ? item.size : 0), 0),
    diff: files.map((item) => unifiedDiff(item.path, "", null)).join(""),
  };
}
