import type { Change } from "../engine/change";
import { snapshotAt } from "../engine/snapshot";
import { isUnseenWarning } from "./context/unseen-text";
import { creationsOf } from "./draft";
import type { Proposal } from "./run-state";

/**
 * The changes that lose text which the model never read, because it retyped a file from a part of it, each with its
 * warning. It may write over the file, or delete it and make one like it. A deletion alone loses only what was meant.
 */
export function retypedFiles({ changes, snapshots }: Proposal): Map<Change, string> {
  const created = [...creationsOf({ changes, snapshots })].map(({ path }) => nameOf(path));
  const hasSuccessor = ({ op, path }: Change): boolean => {
    const entry = snapshotAt(snapshots, path)?.entry;
    if (op === "delete_folder" && entry?.type === "folder") {
      return entry.items.some((item) => created.some(({ stem }) => stem === nameOf(item.path).stem));
    }
    const old = nameOf(path);
    return created.some(({ stem, ending }) => stem === old.stem || ending === old.ending);
  };
  return new Map(
    changes.flatMap((change) => {
      const warning = change.warnings.find(isUnseenWarning);
      return warning && (!change.op.startsWith("delete") || hasSuccessor(change)) ? [[change, warning] as const] : [];
    }),
  );
}

function nameOf(path: string): { stem: string; ending: string } {
  const [, stem = "", ending = ""] = /([^/]+?)(\.[^./]*)?$/.exec(path) ?? [];
  return { stem, ending };
}
