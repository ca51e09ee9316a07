// A request has one draft: all that was proposed for it so far, as changes of the disk. A reply is judged against the
// draft's files, and what it does to them is then folded in.
import { type Change, finalPathOf, isBelow, newTextOf, oldEntryOf, pathsOfChange } from "../engine/change";
import {
  type Entry,
  entryOfText,
  type FolderItem,
  type Snapshot,
  type Snapshots,
  snapshotAt,
  type Target,
} from "../engine/snapshot";
import { pathOf } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import type { Draft, Proposal } from "./run-state";

/** What a draft has at a path that it changes. A moved file has its path on disk in `from`, and is `generated` if that is. */
export interface DraftFile {
  entry: Entry;
  generated?: boolean;
  from?: string;
}

export type DraftFiles = ReadonlyMap<string, DraftFile>;

const ABSENT = { entry: { type: "absent" } } as const;
const RESTATED = "The reply was written against the file on disk, so it replaces what the draft had for this file.";

/** Each path that a draft changes, under its real name and as the reply spelled it. */
export function draftFiles({ changes, snapshots }: Proposal): DraftFiles {
  const files = new Map<string, DraftFile>();
  const put = (path: string, op: Change["op"], file: DraftFile): void => {
    files.set(path, file).set(placeOf(snapshots, path, op), file);
  };
  // What leaves comes first, since another file may take its path.
  for (const { op, path } of changes.filter(({ op }) => op !== "write" && op !== "make_folder")) {
    put(path, op, ABSENT);
    const entry = snapshotAt(snapshots, path)?.entry;
    if (entry?.type === "folder") for (const item of entry.items) files.set(item.path, ABSENT);
  }
  for (const change of changes.filter(({ op }) => !op.startsWith("delete"))) {
    const { entry: old, generated } = snapshotAt(snapshots, change.path) ?? { ...ABSENT, generated: false };
    const text = newTextOf(change);
    const kept: Entry = change.op === "move" ? old : { type: "folder", items: [], over_limit: false };
    const entry = text === undefined ? kept : entryOfText(text);
    put(finalPathOf(change), change.op, { entry, generated, ...(change.op === "move" && { from: change.path }) });
  }
  return files;
}

/** The thing that an operation acts on. Only a write goes through a link. */
function placeOf(snapshots: Snapshots, path: string, op: Change["op"]): string {
  const snapshot = snapshotAt(snapshots, path);
  return (op === "write" ? undefined : snapshot?.link?.path) ?? snapshot?.real_path ?? path;
}

/** Snapshots of the disk, as they would be with the draft applied. */
export function throughDraft(disk: Snapshots, files: DraftFiles, targets: Target[]): Snapshots {
  const destinations = new Map(targets.map(({ path, to }) => [path, to]));
  const present = [...files].filter(([, { entry }]) => entry.type !== "absent");

  function overlay(path: string, snapshot: Snapshot): Snapshot {
    const { real_path, read_only, generated } = snapshot;
    const file = files.get(path) ?? files.get(real_path);
    const isUnblocked = snapshot.entry.type === "blocked" && files.has(snapshot.entry.by);
    const entry = file?.entry ?? (isUnblocked ? ABSENT.entry : snapshot.entry);
    const link = files.get(snapshot.link?.path ?? "") === ABSENT ? undefined : snapshot.link;
    const changed = { real_path, link, read_only, generated: generated || file?.generated, entry };
    if (entry.type !== "absent" && entry.type !== "folder") return file ? changed : snapshot;

    const listed = entry.type === "folder" ? entry.items : [];
    const added = present.filter(([inner]) => isBelow(inner, real_path));
    const items = [...itemsLeft(listed, files), ...added.map(([inner, { entry }]) => itemOf(inner, entry))];
    // A folder that the draft has emptied goes, and one that it has put a file into exists.
    if (items.length === 0 && listed.length > 0) return { ...changed, ...ABSENT };
    if (items.length === 0) return file || isUnblocked ? changed : snapshot;
    const over_limit = entry.type === "folder" && entry.over_limit;
    return { ...changed, entry: { type: "folder", items, over_limit, moves_to: destinations.get(path) } };
  }
  return Object.fromEntries(Object.entries(disk).map(([path, snapshot]) => [path, overlay(path, snapshot)]));
}

/** The files, links and empty folders of a listing that the draft leaves alone. */
function itemsLeft(items: FolderItem[], files: DraftFiles): FolderItem[] {
  const parents = new Set(items.map(({ path }) => path.slice(0, path.lastIndexOf("/"))));
  return items.filter(({ path }) => !files.has(path) && !parents.has(path));
}

function itemOf(path: string, entry: Entry): FolderItem {
  return "sha256" in entry ? { type: "file", path, size: entry.size, sha256: entry.sha256 } : { type: "folder", path };
}

/**
 * The changes of a draft that a reply makes anew, against the disk, as a model does that sends everything again. They
 * give way to the reply. In a file where the user has made a choice nothing gives way, so that reply is stale.
 */
export function restatedChanges({ changes, snapshots }: Proposal, actions: Action[], chosen: Set<string>): Change[] {
  const byPath = new Map<string, Action[]>();
  for (const action of actions) byPath.set(pathOf(action), [...(byPath.get(pathOf(action)) ?? []), action]);
  const sent = (path: string, kind: Action["kind"]): boolean =>
    byPath.get(path)?.some((each) => each.kind === kind) ?? false;
  const moves = actions.flatMap((action) =>
    action.kind === "MOVE_FILE" ? { from: pathOf(action), to: pathOf({ path: action.to }) } : [],
  );
  const editsDisk = (path: string): boolean => {
    const entry = snapshotAt(snapshots, path)?.entry;
    const hashes = (byPath.get(path) ?? []).map((each) => "base_sha256" in each && each.base_sha256?.toLowerCase());
    return entry?.type === "text" && hashes.includes(entry.sha256);
  };
  const isFree = (change: Change): boolean => !pathsOfChange(change).some((path) => chosen.has(path));
  const created = new Set([...creationsOf({ changes, snapshots })].map(({ path }) => path));

  const movedAgain = changes.filter(isFree).filter((change) => {
    if (change.op !== "move") return false;
    const { path, text } = change;
    const isSame = moves.some(
      ({ from, to }) => (from === path || isBelow(path, from)) && to + path.slice(from.length) === change.to,
    );
    return isSame && (text === undefined || editsDisk(path));
  });
  const others = changes.filter(isFree).filter(({ op, kind, path }) => {
    if (op === "move") return false;
    if (op !== "write") return sent(path, kind);
    if (!created.has(path)) return editsDisk(path);
    // A reply may also move the draft's new file away, and make another in its place.
    return sent(path, "CREATE_FILE") && (!sent(path, "MOVE_FILE") || movedAgain.some((move) => move.path === path));
  });
  return withoutReusedPaths([...movedAgain, ...others], changes);
}

/** Where the draft has put another file at a path that it freed, a reply that moves or deletes that path means that file. */
function withoutReusedPaths(restated: Change[], changes: Change[]): Change[] {
  const goes = new Set(restated);
  const taken = new Set(changes.filter((each) => !goes.has(each) && !each.op.startsWith("delete")).map(finalPathOf));
  const left = restated.filter(({ op, path }) => op === "write" || !taken.has(path));
  return left.length === restated.length ? left : withoutReusedPaths(left, changes);
}

/**
 * The draft with a turn folded in. The turn's changes are of the draft's files, and the result's are of the disk:
 * an edit of a moved file gives that move a new text, and deleting a new file leaves nothing.
 */
export function addToDraft(draft: Draft, turn: Change[]): Proposal {
  const { snapshots } = draft;
  if (turn.length === 0 && !draft.restated) return { changes: draft.changes, snapshots };
  const created = creationsOf(draft);
  const restated = new Set(draft.restated?.map(({ path }) => path));
  const result = new Set(draft.changes);
  const placed = new Map(
    draft.changes
      .filter(({ op }) => !op.startsWith("delete"))
      .map((change) => [placeOf(snapshots, finalPathOf(change), change.op), change]),
  );
  const successors = new Map<Change, Change[]>();
  const take = (place: string): Change | undefined => {
    const held = placed.get(place);
    placed.delete(place);
    return held;
  };
  // Moves and deletions take their files first, so that a write to a path that they free makes a new file.
  for (const change of [...turn.filter(({ op }) => op !== "write"), ...turn.filter(({ op }) => op === "write")]) {
    const place = placeOf(snapshots, change.path, change.op);
    const held = take(place);
    if (change.op === "delete_folder") {
      for (const [inner, file] of placed) {
        if (isBelow(inner, place) && take(inner)) successors.set(file, deletionOf(file, created.has(file)));
      }
    }
    if (held) successors.set(held, combine(held, change, created.has(held)));
    else result.add(restated.has(change.path) ? { ...change, notes: [RESTATED, ...change.notes] } : change);
  }
  const changes = netChanges(
    [...result].flatMap((change) => successors.get(change) ?? change),
    snapshots,
  );
  const paths = new Set(changes.flatMap(pathsOfChange));
  const isNeeded = ([path, { entry }]: [string, Snapshot]): boolean =>
    paths.has(path) || (entry.type === "folder" && entry.moves_to !== undefined);
  return { changes, snapshots: Object.fromEntries(Object.entries(snapshots).filter(isNeeded)) };
}

/** What a turn did to the draft. A file that it made anew is compared with what the draft had, not with the disk. */
export function turnAgainst({ restated = [] }: Draft, turn: Proposal): Proposal {
  const earlier = new Map(restated.flatMap((change) => (change.op === "write" ? [[change.path, change.text]] : [])));
  const snapshots = Object.entries(turn.snapshots).map(([path, snapshot]): [string, Snapshot] => {
    const text = earlier.get(path);
    return [path, text === undefined ? snapshot : { ...snapshot, entry: entryOfText(text) }];
  });
  const changes = turn.changes.filter((change) => change.op !== "write" || change.text !== earlier.get(change.path));
  return { changes, snapshots: Object.fromEntries(snapshots) };
}

/** The writes that make a new file. */
export function creationsOf({ changes, snapshots }: Proposal): Set<Change> {
  return new Set(
    changes.filter((each) => each.op === "write" && oldEntryOf(each, changes, snapshots)?.type !== "text"),
  );
}

function combine(held: Change, next: Change, isNew: boolean): Change[] {
  if (next.op === "make_folder") return [held];
  if (next.op !== "write" && next.op !== "move") return deletionOf(held, isNew);
  const text = newTextOf(next) ?? newTextOf(held);
  const both = { ...held, notes: next.notes, warnings: [...new Set([...held.warnings, ...next.warnings])] };
  const to = next.op === "move" ? next.to : finalPathOf(held);
  if (held.op === "make_folder") return [{ ...both, path: to }];
  if (held.op === "write" && text !== undefined && (next.op === "write" || isNew)) {
    return [{ ...both, op: "write", path: to, text }];
  }
  return [{ ...both, op: "move", kind: "MOVE_FILE", to, ...(text !== undefined && { text }) }];
}

/** What it takes for a file of the draft to be gone. */
function deletionOf({ op, path, warnings }: Change, isNew: boolean): Change[] {
  if (isNew || op === "make_folder") return [];
  return [{ op: "delete_file", kind: "DELETE_FILE", path, notes: [], warnings }];
}

/** Leaves out what has come full circle, and says the rest in the plainest way. */
function netChanges(changes: Change[], snapshots: Snapshots): Change[] {
  const entryAt = (path: string): Entry | undefined => snapshotAt(snapshots, path)?.entry;
  const folders = changes.filter(({ op, path }) => op === "delete_folder" && entryAt(path)?.type === "folder");
  const deletions = new Map(changes.filter(({ op }) => op === "delete_file").map((change) => [change.path, change]));
  const rewritten = new Set(
    changes.flatMap(({ op, path }) => {
      const isPlainFile = entryAt(path)?.type === "text" && !snapshotAt(snapshots, path)?.link;
      return op === "write" && deletions.has(path) && isPlainFile ? path : [];
    }),
  );
  const plain = changes.flatMap((change): Change | Change[] => {
    const { path, notes, warnings } = change;
    if (change.op === "write" && rewritten.has(path)) {
      return { ...change, kind: "UPDATE_FILE", warnings: [...(deletions.get(path)?.warnings ?? []), ...warnings] };
    }
    if (change.op === "write" || change.op === "make_folder") return change;
    if (change.op === "move") {
      if (change.to !== path) return change;
      return change.text === undefined
        ? []
        : { op: "write", kind: "EDIT_FILE", path, notes, warnings, text: change.text };
    }
    const isCovered = rewritten.has(path) || folders.some((folder) => isBelow(path, folder.path));
    const isOnDisk = change.op === "delete_file" || folders.includes(change);
    return isOnDisk && !isCovered ? change : [];
  });
  return plain.flatMap((change) => {
    const old = oldEntryOf(change, plain, snapshots);
    if (old?.type !== "text" || old.text !== newTextOf(change)) return change;
    return change.op === "move" ? { ...change, text: undefined } : [];
  });
}
