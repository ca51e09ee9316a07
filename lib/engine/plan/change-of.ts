import type { Change, NewText } from "../change";
import type { Snapshot } from "../snapshot";
import { normalizeEndings } from "../text/file-text";
import { counted } from "../text/lines";
import type { Intent, Place } from "./intent";
import type { Rewrite } from "./rewrite";

/** A valid path, with what lies there. */
export type Located = Pick<Place, "path" | "snapshot">;

/** All that a reply's actions come to for one file or folder. */
export interface Outcome extends Located, Pick<Intent, "kind" | "op" | "index"> {
  /** Null if no action gave it a new text. */
  rewrite: Rewrite | null;
  destination: Located | null;
  warnings: string[];
}

const GENERATED = "This path is generated or git-ignored, so the change may be overwritten or never committed.";

/** Null if the outcome is what lies there already. */
export function changeOf(outcome: Outcome, normalizeEol: boolean): Change | null {
  const { path, snapshot, kind, op, rewrite, destination } = outcome;
  const { entry, link } = snapshot;
  const warnings = [...new Set([...outcome.warnings, ...(rewrite?.warnings ?? [])])];
  if (snapshot.generated || destination?.snapshot.generated) warnings.push(GENERATED);
  const notes = [...(rewrite?.notes ?? [])];
  const base = { path, kind, notes, warnings };
  if (op === "make_folder") return entry.type === "folder" ? null : { ...base, op };
  if (op === "delete_file" || op === "delete_folder") {
    if (link) notes.push(`Only the link is deleted, not ${link.target}`);
    return { ...base, op: link ? "delete_file" : op };
  }
  const text = rewrite && newText(notes, snapshot, rewrite, normalizeEol);
  const target = destination ?? outcome;
  const { real_path } = target.snapshot;
  if (real_path !== target.path) notes.push(`Written to ${real_path}, where this path leads`);
  return destination
    ? { ...base, op: "move", to: destination.path, ...text }
    : text && { ...base, op: "write", ...text };
}

function newText(notes: string[], { entry }: Snapshot, rewrite: Rewrite, normalizeEol: boolean): NewText | null {
  const normal = normalizeEol ? normalizeEndings(rewrite.text) : null;
  const text = normal?.text ?? rewrite.text;
  if (entry.type === "text" && entry.text === text) return null;
  const converted = normal?.converted || rewrite.converted;
  if (converted > 0) notes.push(`${counted(converted, "line ending")} converted${normal ? " to LF" : ""}`);
  return { text, ...(normal?.finalNewlineAdded && { final_newline_added: true }) };
}
