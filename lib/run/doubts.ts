// Some warnings mean that nobody should write a change unread. A run lists those as its doubts, each with its kind.
import type { Change } from "../engine/change";
import { snapshotAt } from "../engine/snapshot";
import { counted } from "../engine/text/lines";
import { ACTION_KINDS } from "../protocol/action-kinds";
import { countLines } from "./context/context";
import type { ShownFile } from "./context/context-report";
import { creationsOf } from "./draft";
import { type Doubt, lastAttempt, latestReport, type Proposal, type RunState } from "./run-state";

export function noteDoubts(run: RunState, kind: Doubt["kind"], messages: string[]): void {
  run.doubts = [...(run.doubts ?? []), ...messages.map((message) => ({ kind, message }))];
}

/** Makes the test of whether a warning is a doubt of this kind, in any of these runs. */
export function doubtTest(runs: RunState[], kind: Doubt["kind"]): (warning: string) => boolean {
  const doubts = runs.flatMap((run) => run.doubts ?? []).filter((doubt) => doubt.kind === kind);
  const messages = new Set(doubts.map(({ message }) => message));
  return (warning) => messages.has(warning);
}

/** Warns of a change that throws away text which the prompt did not hold. A model that retypes a file loses that text. */
export function unseenWarnings(run: RunState, { path, kind }: Pick<Change, "path" | "kind">): string[] {
  const files = latestReport(run)?.files;
  if (!files) return [];
  const { op, part } = ACTION_KINDS[kind];
  const { entry, link } = snapshotAt(lastAttempt(run).snapshots, path) ?? {};
  const seenOf = (name: string, hash: string): ShownFile | undefined =>
    files.find((file) => file.path === name && file.sha256 === hash);

  if (op === "delete_folder" && entry?.type === "folder" && !link) {
    const unseen = entry.items.filter(
      (item) => item.type === "file" && item.size > 0 && !seenOf(item.path, item.sha256)?.whole,
    );
    const warning = `This deletes ${counted(unseen.length, "file")} in ${path} that the model saw only in part, or not at all.`;
    return unseen.length > 0 ? [warning] : [];
  }

  const isDeleted = op === "delete_file" && !link;
  // A new file can only take the path of one with text once a move has taken that away.
  const isRewritten = op === "write" && part === null && kind !== "CREATE_FILE";
  if (!(isDeleted || isRewritten) || entry?.type !== "text" || entry.text === "") return [];
  const seen = seenOf(path, entry.sha256);
  if (seen?.whole) return [];
  const verb = isDeleted ? "Deleting" : "Rewriting";
  if (!seen) return [`The model has not seen ${path} as it is now. ${verb} it loses text that the model never read.`];
  const lines = countLines(seen.shown);
  return [
    `The model saw only part of ${path}: ${lines} of ${counted(seen.total_lines, "line")}. ${verb} it loses the ${seen.total_lines - lines} that it never read.`,
  ];
}

/**
 * The changes that lose text which the model never read, because it retyped a file from a part of it, each with its
 * warning. It may write over the file, or delete it and make one like it. A deletion alone loses only what was meant.
 */
export function retypedFiles({ changes, snapshots }: Proposal, drafters: RunState[]): Map<Change, string> {
  const isUnseen = doubtTest(drafters, "unseen");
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
      const warning = change.warnings.find(isUnseen);
      return warning && (!change.op.startsWith("delete") || hasSuccessor(change)) ? [[change, warning] as const] : [];
    }),
  );
}

function nameOf(path: string): { stem: string; ending: string } {
  const [, stem = "", ending = ""] = /([^/]+?)(\.[^./]*)?$/.exec(path) ?? [];
  return { stem, ending };
}
