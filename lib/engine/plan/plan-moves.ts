// Once each action has been judged by itself, a folder's move is split into the moves of what lies in it.
import { checkPath, refuseProtected } from "../../protocol/paths";
import { isBelow, movesOfFolder } from "../change";
import { type Failure, failureOf } from "../failure";
import { asAbsent, type Snapshots, snapshotAt } from "../snapshot";
import type { Located, Outcome } from "./change-of";
import { inAction } from "./intent";
import { overruled } from "./rewrite";

type Moves = { ok: true; outcomes: Outcome[] } | { ok: false; failures: Failure[] };

/**
 * The outcomes with each moved folder replaced by its files, links and empty folders. An edit of such a file goes with
 * it, and one that another action moves or deletes is left to that action.
 */
export function planMoves(planned: Outcome[], snapshots: Snapshots, force: boolean): Moves {
  if (!planned.some(({ destination }) => destination)) return { ok: true, outcomes: planned };
  const failures = new Map<number, Failure>();
  const fail = (failure: Failure, { path, index }: Outcome): void => {
    if (!failures.has(index)) failures.set(index, inAction(failure, { path }, index));
  };
  const edits = planned.filter((each) => each.op === "write" && !isMade(each));
  const carriedEdits = new Set<Outcome | undefined>();

  function split(folder: Outcome): Outcome[] {
    const { entry, real_path } = folder.snapshot;
    if (!folder.destination || entry.type !== "folder" || entry.items.length === 0) return [folder];
    const taken = planned
      .filter(({ op }) => op === "move" || op.startsWith("delete"))
      .map(({ snapshot }) => snapshot.link?.path ?? snapshot.real_path)
      .filter((path) => isBelow(path, real_path));
    return movesOfFolder(real_path, entry.items, folder.destination.path).flatMap(({ path, to }) => {
      if (taken.some((other) => other === path || isBelow(path, other))) return [];
      const [snapshot, target] = [snapshotAt(snapshots, path), snapshotAt(snapshots, to)];
      if (!snapshot || !target) {
        fail(failureOf({ code: "ERR_IO", message: `${path} was not read, so it can't be moved.` }), folder);
        return [];
      }
      const edit = snapshot.link ? undefined : edits.findLast((each) => each.snapshot.real_path === path);
      carriedEdits.add(edit);
      const warnings = [...folder.warnings, ...(edit?.warnings ?? [])];
      const destination = { path: to, snapshot: target };
      const failure = checkMovedItem({ path, snapshot }, destination, folder, planned);
      if (failure) fail(failure, folder);
      return { ...folder, path, snapshot, destination, rewrite: edit?.rewrite ?? null, warnings };
    });
  }

  const outcomes = planned.flatMap(split).filter((outcome) => !carriedEdits.has(outcome));
  for (const outcome of outcomes) {
    const { path, snapshot, destination } = outcome;
    // A folder that moves have emptied goes, so asking for it is a change although it exists.
    const movesOut = (other: Outcome): boolean => other.op === "move" && isBelow(other.path, path);
    if (outcome.op === "make_folder" && outcomes.some(movesOut)) outcome.snapshot = asAbsent(snapshot);
    if (!snapshot.generated || snapshot.entry.type === "folder") continue;
    if (!destination || destination.snapshot.generated) continue;
    const message = `${path} is git-ignored, generated or a credential file, and ${destination.path} is not, so once moved it could be committed or sent to a model.`;
    if (force) outcome.warnings.push(overruled(message));
    else fail(failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }), outcome);
  }
  return failures.size > 0 ? { ok: false, failures: [...failures.values()] } : { ok: true, outcomes };
}

function checkMovedItem({ path, snapshot }: Located, to: Located, folder: Outcome, planned: Outcome[]): Failure | null {
  const valid = checkPath(to.path, false);
  if (!valid.ok) return failureOf(valid);
  if (snapshot.entry.type === "protected") return failureOf(refuseProtected(`${path} leads to a path that is`));
  const link = snapshot.link?.target;
  if (link !== undefined && !link.startsWith("/")) {
    const [was, from] = [follow(path, link), folder.snapshot.real_path];
    const wanted = was === from || isBelow(was, from) ? folder.destination?.path + was.slice(from.length) : was;
    const message = `${path} is a link that would lead elsewhere once moved; move the folder by hand.`;
    if (follow(to.path, link) !== wanted) return failureOf({ code: "ERR_SPECIAL_FILE", message });
  }
  const rival = planned.find((other) => {
    const made = other === folder ? null : (other.destination ?? (isMade(other) ? other : null));
    if (!made || isBelow(folder.destination?.path ?? "", made.path)) return false;
    if (made.path === to.path || isBelow(made.path, to.path)) return true;
    return other.op !== "make_folder" && isBelow(to.path, made.path);
  });
  if (!rival) return null;
  const message = `Action ${rival.index + 1} takes the place of ${to.path}; edit a moved file under its old path.`;
  return failureOf({ code: "ERR_ACTION_CONFLICT", message });
}

/** Where a relative link leads, going by the names alone. */
function follow(link: string, target: string): string {
  const segments = link.split("/").slice(0, -1);
  for (const segment of target.split("/")) {
    if (segment === ".." && (segments.at(-1) ?? "..") !== "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return segments.join("/");
}

function isMade({ snapshot }: Outcome): boolean {
  return snapshot.entry.type === "absent" && !snapshot.link;
}
