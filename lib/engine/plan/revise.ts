import type { Action } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import { type Change, finalPathOf, isBelow, newTextOf, oldEntryOf } from "../change";
import { type Entry, type Snapshots, snapshotAt } from "../snapshot";
import { fileTextOf, viewOf, withEndings } from "../text/file-text";
import { type Hunk, headerOf, hunksBetween, hunksOf } from "../text/hunks";
import { splitLines } from "../text/lines";
import { planChanges } from "./plan-changes";

const KIND_OF_OP = { make_folder: "CREATE_DIR", delete_file: "DELETE_FILE", delete_folder: "DELETE_DIR" } as const;

/** What the user did to one file of a preview. */
export interface Revision {
  /** Where the file ends up. The old path of a moved file will do too, if no new file takes it. */
  path: string;
  drop?: boolean;
  /** Indexes into `hunksOf(before, after)`. */
  dropped_hunks?: number[];
  /** The whole result as edited by hand, with its endings levelled. It wins over `dropped_hunks`. */
  text?: string;
}

/** Revisions with some replaced by newer ones of the same files. One that changes nothing is left out. */
export function withRevisions(held: Revision[], changed: Revision[]): Revision[] {
  const latest = new Map([...held, ...changed].map((revision) => [revision.path, revision]));
  return [...latest.values()].filter(
    ({ drop, text, dropped_hunks }) => drop || text !== undefined || dropped_hunks?.length,
  );
}

/** What unticks and hand edits make of some changes. Each new text goes through the engine, as the `actions` given. */
export function reviseChanges(
  changes: Change[],
  snapshots: Snapshots,
  revisions: Revision[],
  normalizeEol: boolean,
): Result<{ changes: Change[]; actions: Action[] }> {
  const results = new Map<Change, Change[]>();
  const actions: Action[] = [];
  for (const revision of revisions) {
    const change =
      changes.findLast((each) => finalPathOf(each) === revision.path) ??
      changes.find(({ path }) => path === revision.path);
    const snapshot = change && snapshotAt(snapshots, change.path);
    if (!change || !snapshot)
      return refuse("ERR_BAD_INPUT", `The preview has no change to ${revision.path}. Reload it.`);
    const { path } = change;
    const entry = oldEntryOf(change, changes, snapshots) ?? { type: "absent" };
    const action = revision.drop ? succeed(null) : reviseChange(change, entry, revision);
    if (!action.ok) return action;
    if (action.value) actions.push(action.value);
    if (newTextOf(change) === undefined && (action.value || (change.op === "move" && !revision.drop))) continue;
    // The text is the user's own, so it is held to no older protocol and is under no suspicion.
    const own = { [path]: { ...snapshot, entry } };
    const plan = planChanges(action.value ? [action.value] : [], own, { protocol: 3, force: true, normalizeEol });
    if (!plan.ok) return refuse(plan.failures[0]?.code ?? "ERR_EDIT_APPLY_FAILED", plan.failures[0]?.message ?? "");
    const [planned] = plan.changes;
    const { kind, warnings } = change;
    // Only dropping the file takes its move back: without its hunks it still moves.
    const move = change.op === "move" && !revision.drop && ({ op: "move", to: change.to } as const);
    const revised = move ? { path, notes: [], ...planned, ...move } : planned;
    results.set(change, revised ? [{ ...revised, kind, warnings }] : []);
  }
  const left = changes.flatMap((change) => results.get(change) ?? change);
  for (const [{ op, path }, result] of results) {
    const other = op === "write" || result.length > 0 ? undefined : left.find((each) => needsGone(each, path));
    if (other)
      return refuse(
        "ERR_ACTION_CONFLICT",
        `The change to ${finalPathOf(other)} would destroy ${path}. Leave out both, or neither.`,
      );
  }
  return succeed({ changes: left, actions });
}

/** Whether a change counts on another to take a file away. */
function needsGone(change: Change, path: string): boolean {
  return finalPathOf(change) === path || (change.op === "delete_folder" && isBelow(path, change.path));
}

/** One file's revision as an action against its original bytes; null if it leaves them as they are. */
function reviseChange(change: Change, entry: Entry, revision: Revision): Result<Action | null> {
  const { path } = change;
  const dropped = revision.text === undefined ? new Set(revision.dropped_hunks) : new Set<number>();
  const text = newTextOf(change);
  if (text === undefined) {
    if (revision.text !== undefined) return refuse("ERR_BAD_INPUT", `${path} has no new text to edit.`);
    if (change.op === "move" || change.op === "write") return succeed(null);
    return succeed(dropped.size > 0 ? null : { kind: KIND_OF_OP[change.op], path });
  }

  const before = entry.type === "text" ? entry.text : "";
  const hunks = dropped.size > 0 ? hunksOf(before, text) : [];
  if ([...dropped].some((index) => hunks[index] === undefined)) {
    return refuse("ERR_BAD_INPUT", `The change to ${path} has no such hunk. Reload the preview.`);
  }
  if (dropped.size > 0 && dropped.size === hunks.length) return succeed(null);

  const proposed = fileTextOf(text);
  if (entry.type !== "text") {
    const content = revision.text === undefined ? text : proposed.bom + restoreEndings(proposed.raw, revision.text);
    // Both make a new file, but only an update may do so through a link whose target is missing.
    return succeed({ kind: change.kind === "UPDATE_FILE" ? "UPDATE_FILE" : "CREATE_FILE", path, content });
  }
  const oldLines = splitLines(viewOf(before));
  const unticked = hunks.filter((_, index) => dropped.has(index));
  const wanted =
    revision.text === undefined
      ? withoutHunks(oldLines, proposed.view, unticked)
      : restoreEndings(proposed.view, revision.text);
  const patch = exactPatch(viewOf(before), wanted);
  if (patch === "" && (revision.text !== undefined || oldLines.length === 0)) return succeed(null);
  // A change of endings alone has no hunk, so it is asked for again by one that changes nothing.
  const unchanged = `@@ -1 +1 @@\n ${oldLines[0]}`;
  return succeed({ kind: "PATCH_FILE", path, base_sha256: entry.sha256, patch: patch || unchanged });
}

/** The proposed text with some of its hunks taken back. Both texts are as matching sees them. */
export function withoutHunks(oldLines: string[], proposed: string, dropped: Hunk[]): string {
  const newLines = splitLines(proposed);
  let text = "";
  let at = 0;
  for (const hunk of dropped) {
    const restored = oldLines.slice(hunk.old_start - 1, hunk.old_start - 1 + hunk.old_lines);
    text += newLines.slice(at, hunk.new_start - 1).join("") + restored.join("");
    at = hunk.new_start - 1 + hunk.new_lines;
  }
  return text + newLines.slice(at).join("");
}

/** An editor levels every ending, a lone CR too. Lines that the user kept get theirs back. */
function restoreEndings(proposed: string, edited: string): string {
  const endings = proposed.match(/\r\n|\r|\n/g) ?? [];
  const fresh = endings.find((ending) => ending !== "\r") ?? "\n";
  return withEndings(viewOf(edited), proposed.split(/\r\n|\r|\n/), endings, fresh);
}

/** With true line numbers, each hunk lands on its own lines even where its text is repeated. */
function exactPatch(before: string, after: string): string {
  // A row's own CR must not be read as part of its ending, and the empty row that closes each hunk keeps a removed
  // "-- a" and an added "++ b" from being read as the header of a second file.
  const rowOf = (line: string): string => (line.endsWith("\r") ? `${line}\r\n` : `${line}\n`);
  return hunksBetween(before, after)
    .map((hunk) => `${headerOf(hunk)}\n${hunk.lines.map(rowOf).join("")}\n`)
    .join("");
}
