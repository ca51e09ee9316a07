import { ACTION_KINDS } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import { messageOf } from "../../protocol/result";
import type { Change, ChangeBase } from "../change";
import { Budget } from "../diagnosis/budget";
import { type Failure, failureOf } from "../failure";
import { type Snapshot, type Snapshots, snapshotAt, type Target } from "../snapshot";
import { normalizeEndings } from "../text/file-text";
import { counted } from "../text/lines";
import { checkAccess, checkEntry, type UpdateRules } from "./check-target";
import { checkPath, checkPayload, inAction } from "./check-without-files";
import { type Claim, checkConflicts, claimOf } from "./conflicts";
import { checkReplySize, checkTouched } from "./reply-limits";
import { type Judging, type Rewrite, rewriteOf } from "./rewrite";
import { type RewritingAction, rewriteFile } from "./rewrite-file";

export interface PlanOptions extends UpdateRules {
  normalizeEol: boolean;
  /** Overrules suspicions, which then become warnings. */
  force?: boolean;
}

export type Plan = { ok: true; changes: Change[] } | { ok: false; failures: Failure[] };

/** An action, with what lies at its path. */
interface Subject extends Claim {
  snapshot: Snapshot;
}

/** The paths to take snapshots of, before `planChanges` can judge these actions. */
export function targetsOf(actions: Action[]): Target[] {
  if (checkReplySize(actions)) return [];
  const listsFolder = new Map<string, boolean>();
  for (const action of actions) {
    const path = checkPath(action.path);
    if (path.ok)
      listsFolder.set(path.value, listsFolder.get(path.value) || ACTION_KINDS[action.kind].op === "delete_folder");
  }
  return Array.from(listsFolder, ([path, list_folder]) => ({ path, list_folder }));
}

/**
 * Decides what a reply does: every change, or every failure in the reply's order. Preview, apply, repair and replay
 * all ask this one function, so they can't disagree. It leaves out what would change nothing, and never throws.
 */
export function planChanges(actions: Action[], snapshots: Snapshots, options: PlanOptions): Plan {
  const tooLarge = checkReplySize(actions);
  if (tooLarge) return { ok: false, failures: [tooLarge] };
  const resolved = actions.map((action, index) => resolve(action, index, snapshots));
  const subjects = resolved.filter((subject) => "snapshot" in subject);
  const touchesTooMuch = checkTouched(subjects);
  if (touchesTooMuch) return { ok: false, failures: [touchesTooMuch] };

  const judging = { force: options.force ?? false, budget: new Budget() };
  const rewrites = new Map<string, { subject: Subject; rewrite: Rewrite }>();
  const failures = resolved.flatMap((subject, index) => {
    if (!("snapshot" in subject)) return [subject];
    const { action, path, snapshot } = subject;
    const failure =
      checkAccess(action, path, snapshot) ??
      checkConflicts(subject, subjects) ??
      checkEntry(action, path, snapshot, options);
    if (failure) return [inAction(failure, action, index)];
    // With no conflict, an earlier rewrite of the same thing is one whose edits this action carries on.
    const key = snapshot.real_path;
    const rewrite = rewriteSubject(subject, rewrites.get(key)?.rewrite, judging);
    rewrites.set(key, { subject, rewrite });
    return rewrite.failures.map((each) => inAction(each, action, index));
  });
  if (failures.length > 0) return { ok: false, failures };
  return {
    ok: true,
    changes: [...rewrites.values()].flatMap(({ subject, rewrite }) => changeOf(subject, rewrite, options) ?? []),
  };
}

function resolve(action: Action, index: number, snapshots: Snapshots): Subject | Failure {
  const path = checkPath(action.path);
  if (!path.ok) return inAction(failureOf(path), action, index);
  const snapshot = snapshotAt(snapshots, path.value);
  if (snapshot) return { ...claimOf(index, action, path.value, snapshot), snapshot };
  return inAction(
    failureOf({ code: "ERR_IO", message: `${path.value} was not read, so it can't be changed.` }),
    action,
    index,
  );
}

function rewriteSubject(
  { action, snapshot: { entry } }: Subject,
  earlier: Rewrite | undefined,
  judging: Judging,
): Rewrite {
  switch (action.kind) {
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return entry.type === "text"
        ? rewriteExisting(action, entry, earlier, judging)
        : withFailure(action.content, checkPayload(action));
    case "PATCH_FILE":
    case "EDIT_FILE":
      if (entry.type !== "text") throw new Error("checkEntry lets an edit or a patch through only to a text.");
      return rewriteExisting(action, entry, earlier, judging);
    case "DELETE_FILE":
    case "CREATE_DIR":
    case "DELETE_DIR":
      return rewriteOf("");
  }
}

function rewriteExisting(
  action: RewritingAction,
  file: { text: string; sha256: string },
  earlier: Rewrite | undefined,
  judging: Judging,
): Rewrite {
  const { text, notes, warnings } = earlier ?? rewriteOf(file.text);
  try {
    const rewrite = rewriteFile(action, text, file.sha256, judging);
    return { ...rewrite, notes: [...notes, ...rewrite.notes], warnings: [...warnings, ...rewrite.warnings] };
  } catch (error) {
    const message = `The engine failed on this action (${messageOf(error)}); try a smaller change.`;
    return withFailure(text, failureOf({ code: "ERR_EDIT_APPLY_FAILED", message }));
  }
}

function withFailure(text: string, failure: Failure | null): Rewrite {
  return { ...rewriteOf(text), failures: failure ? [failure] : [] };
}

function changeOf(
  { action: { kind }, path, snapshot }: Subject,
  rewrite: Rewrite,
  options: PlanOptions,
): Change | null {
  const { entry, link, generated } = snapshot;
  const warnings = [...new Set(rewrite.warnings)];
  if (generated)
    warnings.push("This path is generated or git-ignored, so the change may be overwritten or never committed.");
  const base = { path, kind, notes: [...rewrite.notes], warnings };
  const { op } = ACTION_KINDS[kind];
  switch (op) {
    case "make_folder":
      return entry.type === "folder" ? null : { ...base, op };
    case "delete_file":
    case "delete_folder":
      if (link) base.notes.push(`Only the link is deleted, not ${link.target}`);
      return { ...base, op: link ? "delete_file" : op };
    case "write":
      return writeOf(base, snapshot, rewrite, options);
  }
}

function writeOf(base: ChangeBase, snapshot: Snapshot, rewrite: Rewrite, options: PlanOptions): Change | null {
  const { entry } = snapshot;
  const normal = options.normalizeEol ? normalizeEndings(rewrite.text) : null;
  const text = normal?.text ?? rewrite.text;
  if (entry.type === "text" && entry.text === text) return null;
  const converted = normal?.converted || rewrite.converted;
  if (converted > 0) base.notes.push(`${counted(converted, "line ending")} converted${normal ? " to LF" : ""}`);
  if (snapshot.real_path !== base.path) base.notes.push(`Written to ${snapshot.real_path}, where this path leads`);
  return { ...base, op: "write", text, ...(normal?.finalNewlineAdded && { final_newline_added: true }) };
}
