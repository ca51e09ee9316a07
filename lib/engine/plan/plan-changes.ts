import type { Action } from "../../protocol/reply";
import { messageOf } from "../../protocol/result";
import type { Change } from "../change";
import { Budget } from "../diagnosis/budget";
import { type Failure, type Fault, faultOf } from "../failure";
import { type Snapshot, type Snapshots, snapshotAt, type Target } from "../snapshot";
import { normalizeEndings } from "../text/file-text";
import { counted } from "../text/lines";
import { checkAccess, checkEntry, type UpdateRules } from "./check-target";
import { checkPath, checkPayload, failureOf } from "./check-without-files";
import { type Claim, checkConflicts, claimOf } from "./conflicts";
import { type Draft, draftOf, type Judging } from "./draft";
import { draftText } from "./draft-text";
import { checkReplySize, checkTouched } from "./reply-limits";

export interface PlanOptions extends UpdateRules {
  normalizeEol: boolean;
  /** Overrules suspicions, which then become warnings. */
  force?: boolean;
}

export type Plan = { ok: true; changes: Change[] } | { ok: false; failures: Failure[] };

interface Step extends Claim {
  snapshot: Snapshot;
}

/** The paths to take snapshots of, before `planChanges` can judge these actions. */
export function targetsOf(actions: Action[]): Target[] {
  if (checkReplySize(actions)) return [];
  const listsFolder = new Map<string, boolean>();
  for (const action of actions) {
    const path = checkPath(action.path);
    if (path.ok) listsFolder.set(path.value, listsFolder.get(path.value) || action.kind === "DELETE_DIR");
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
  const steps = resolved.filter((step) => "snapshot" in step);
  const touchesTooMuch = checkTouched(steps);
  if (touchesTooMuch) return { ok: false, failures: [touchesTooMuch] };

  const judging = { force: options.force ?? false, budget: new Budget() };
  const drafts = new Map<string, { step: Step; draft: Draft }>();
  const failures = resolved.flatMap((step, index) => {
    if (!("snapshot" in step)) return [step];
    const { action, path, snapshot } = step;
    const fault =
      checkAccess(action, path, snapshot) ?? checkConflicts(step, steps) ?? checkEntry(action, path, snapshot, options);
    if (fault) return [failureOf(fault, action, index)];
    // With no conflict, an earlier draft of the same thing is one whose edits this action carries on.
    const key = snapshot.real_path;
    const draft = draftStep(step, drafts.get(key)?.draft, judging);
    drafts.set(key, { step, draft });
    return draft.faults.map((each) => failureOf(each, action, index));
  });
  if (failures.length > 0) return { ok: false, failures };
  return { ok: true, changes: [...drafts.values()].flatMap(({ step, draft }) => changeOf(step, draft, options) ?? []) };
}

function resolve(action: Action, index: number, snapshots: Snapshots): Step | Failure {
  const path = checkPath(action.path);
  if (!path.ok) return failureOf(faultOf(path), action, index);
  const snapshot = snapshotAt(snapshots, path.value);
  if (snapshot) return { ...claimOf(index, action, path.value, snapshot), snapshot };
  return failureOf(
    faultOf({ code: "ERR_IO", message: `${path.value} was not read, so it can't be changed.` }),
    action,
    index,
  );
}

function draftStep({ action, snapshot: { entry } }: Step, earlier: Draft | undefined, judging: Judging): Draft {
  const refused = (fault: Fault | null, text: string): Draft => ({ ...draftOf(text), faults: fault ? [fault] : [] });
  if (entry.type !== "text" || !("content" in action || action.kind === "EDIT_FILE" || action.kind === "PATCH_FILE")) {
    return refused(checkPayload(action), "content" in action ? action.content : "");
  }
  const { text, notes, warnings } = earlier ?? draftOf(entry.text);
  try {
    const draft = draftText(action, text, entry.sha256, judging);
    return { ...draft, notes: [...notes, ...draft.notes], warnings: [...warnings, ...draft.warnings] };
  } catch (error) {
    const message = `The engine failed on this action (${messageOf(error)}); try a smaller change.`;
    return refused(faultOf({ code: "ERR_EDIT_APPLY_FAILED", message }), text);
  }
}

function changeOf({ action: { kind }, path, snapshot }: Step, draft: Draft, options: PlanOptions): Change | null {
  const { entry, link, generated } = snapshot;
  const warnings = [...new Set(draft.warnings)];
  if (generated)
    warnings.push("This path is generated or git-ignored, so the change may be overwritten or never committed.");
  const base = { path, kind, notes: [...draft.notes], warnings };
  if (kind === "CREATE_DIR") return entry.type === "folder" ? null : { ...base, op: "make_folder" };
  if (kind === "DELETE_FILE" || kind === "DELETE_DIR") {
    if (link) base.notes.push(`Only the link is deleted, not ${link.target}`);
    return { ...base, op: kind === "DELETE_FILE" || link ? "delete_file" : "delete_folder" };
  }

  const normal = options.normalizeEol ? normalizeEndings(draft.text) : null;
  const text = normal?.text ?? draft.text;
  if (entry.type === "text" && entry.text === text) return null;
  const converted = normal?.converted || draft.converted;
  if (converted > 0) base.notes.push(`${counted(converted, "line ending")} converted${normal ? " to LF" : ""}`);
  if (snapshot.real_path !== path) base.notes.push(`Written to ${snapshot.real_path}, where this path leads`);
  return { ...base, op: "write", text, ...(normal?.finalNewlineAdded && { final_newline_added: true }) };
}
