import type { Change } from "../../engine/change";
import { type Snapshots, snapshotAt } from "../../engine/snapshot";
import { counted } from "../../engine/text/lines";
import { ACTION_KINDS } from "../../protocol/action-kinds";
import type { ContextReport } from "./context-report";
import { countLines } from "./line-ranges";

/** `--yes` stops at these words. Stored previews hold them too, so they are fixed. */
const [NOT_SEEN, SEEN_IN_PART] = ["model has not seen", "model saw only"];

export function isUnseenWarning(warning: string): boolean {
  return warning.includes(NOT_SEEN) || warning.includes(SEEN_IN_PART);
}

/** Warns of a change that throws away text which the prompt did not hold. A model that retypes a file loses that text. */
export function unseenWarnings(
  { path, kind }: Pick<Change, "path" | "kind">,
  snapshots: Snapshots,
  { files }: ContextReport,
): string[] {
  const { op, part } = ACTION_KINDS[kind];
  const { entry, link } = snapshotAt(snapshots, path) ?? {};
  const seenOf = (name: string, hash: string): ContextReport["files"][number] | undefined =>
    files.find((file) => file.path === name && file.sha256 === hash);

  if (op === "delete_folder" && entry?.type === "folder" && !link) {
    const unseen = entry.items.filter(
      (item) => item.type === "file" && item.size > 0 && !seenOf(item.path, item.sha256)?.whole,
    );
    if (unseen.length === 0) return [];
    return [
      `This deletes ${counted(unseen.length, "file")} in ${path} that the ${SEEN_IN_PART} in part, or not at all.`,
    ];
  }

  const isDeleted = op === "delete_file" && !link;
  // A new file can only take the path of one with text once a move has taken that away.
  const isRewritten = op === "write" && part === null && kind !== "CREATE_FILE";
  if (!(isDeleted || isRewritten) || entry?.type !== "text" || entry.text === "") return [];
  const seen = seenOf(path, entry.sha256);
  if (seen?.whole) return [];
  const verb = isDeleted ? "Deleting" : "Rewriting";
  if (!seen) return [`The ${NOT_SEEN} ${path} as it is now. ${verb} it loses text that the model never read.`];
  const lines = countLines(seen.shown);
  return [
    `The ${SEEN_IN_PART} part of ${path}: ${lines} of ${counted(seen.total_lines, "line")}. ${verb} it loses the ${seen.total_lines - lines} that it never read.`,
  ];
}
