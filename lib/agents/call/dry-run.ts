// Another agent's actions through our engine, in memory: what every kind of import has in common.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import type { DamageFinder } from "../../engine/damage";
import { judgeEdit } from "../../engine/edit/judge-edit";
import { unifiedDiff } from "../../engine/plan/describe-changes";
import { entryOfText, type Snapshots } from "../../engine/snapshot";
import { editsOf, isHashed } from "../../protocol/action-kinds";
import { normalizePath, refuseProtected } from "../../protocol/paths";
import type { Action, Edit } from "../../protocol/reply";
import { sha256 } from "../../protocol/sha256";
import { advance, startRun } from "../../run/advance";
import type { RunStart, RunState } from "../../run/run-state";
import { bareFailure, blankTrace, textlessAttempt } from "../../traces/blank-trace";
import type { KeepText } from "../../traces/stored-input-log";
import type { Trace } from "../../traces/trace-format";
import { traceOfRun } from "../../traces/trace-of-run";
import { isProtected, resolvePath } from "../../workspace/read/resolve-path";
import type { Workspace } from "../../workspace/workspace";
import { type CallFiles, type ForeignCall, pathsOf, type SeenCall } from "./edit-call";
import { relativePath } from "./project-paths";

const START: Omit<RunStart, "goal" | "protocol" | "force"> = {
  mode: "apply",
  opening: "reply",
  model_repair: false,
  local_repair: false,
  fallback_to_v1: false,
  normalize_eol: false,
  anchor_optional: true,
  research: false,
};

/**
 * Runs actions up to their preview, or their failure. A file whose text is unknown counts as unreadable. `force`
 * overrules suspicions, which no agent has.
 */
export function dryRun(
  { goal, at, actions }: ForeignCall,
  files: CallFiles,
  { force = false, findDamage }: { force?: boolean; findDamage?: DamageFinder },
): RunState {
  const hashed = actions.map((action) => withHash(action, files));
  // Only the first protocol may overwrite a file, and it can do nothing else to one.
  const isRewrite = hashed.length === 1 && hashed[0]?.kind === "UPDATE_FILE";
  const reply = isRewrite ? hashed : hashed.map((action) => withoutRewrite(action, files));
  const title = goal ?? `Edit ${actions[0]?.path ?? "a file"}`;
  const run = startRun({ ...START, goal: title, force, protocol: isRewrite ? 1 : 3 }, at);
  // In this form the reply is the same text as its stored actions, which saves a file for each edit.
  const state = advance(run, { type: "reply", text: JSON.stringify(reply, null, 2) }, at);
  if (state.waiting.for !== "files") return state;
  return advance(state, { type: "files", snapshots: snapshotsOf(files) }, at, findDamage);
}

function snapshotsOf(files: CallFiles): Snapshots {
  const snapshots = [...files].flatMap(([given, { before }]): [string, Snapshots[string]][] => {
    const path = normalizePath(given);
    if (!path.ok) return [];
    const known = before === null ? ({ type: "absent" } as const) : before !== undefined && entryOfText(before);
    const entry = known || ({ type: "unreadable", reason: "the log lacks it" } as const);
    return [[path.value, { real_path: path.value, entry }]];
  });
  return Object.fromEntries(snapshots);
}

/** Agents send no hash. An empty text to replace is their way to make a file. */
function withHash(action: Action, files: CallFiles): Action {
  if (!isHashed(action)) return action;
  const { before } = files.get(action.path) ?? {};
  const [first, ...rest] = editsOf(action);
  const made = first?.before === "" && !before ? afterEdits(first.after, rest) : null;
  if (made !== null) return { kind: "CREATE_FILE", path: action.path, content: made };
  if (typeof before !== "string") return action;
  const { kind, path, ...payload } = action;
  return { kind, path, base_sha256: sha256(before), ...payload } as Action;
}

/** A call may make a file, and go on to edit it. Null if one of those edits misses. */
function afterEdits(text: string, [edit, ...rest]: Edit[]): string | null {
  const verdict = edit && judgeEdit(text, edit);
  return verdict ? (verdict.ok ? afterEdits(verdict.text, rest) : null) : text;
}

function withoutRewrite(action: Action, files: CallFiles): Action {
  if (action.kind !== "UPDATE_FILE") return action;
  const patch = unifiedDiff(action.path, files.get(action.path)?.before ?? "", action.content);
  return withHash({ kind: "PATCH_FILE", path: action.path, patch }, files);
}

/** The fields of a trace that its call gives, however that is judged. */
function creditsOf(
  call: ForeignCall,
): Pick<Trace, "session_id" | "created_at" | "model" | "provider" | "usage" | "duration_ms"> {
  const { at, session = null, model = null, provider = null, usage = null, duration_ms = null } = call;
  return { session_id: session, created_at: new Date(at).toISOString(), model, provider, usage, duration_ms };
}

export function traceOfDryRun(
  { id, call }: SeenCall<ForeignCall>,
  source: string,
  state: RunState,
  keep: KeepText,
): Trace {
  const credits = creditsOf(call);
  const trace = traceOfRun({ ...credits, id, source, scripted: false, config: {}, state }, keep);
  const attempts = trace.attempts.map((attempt) => ({ ...attempt, usage: credits.usage }));
  return { ...trace, ...credits, file_text: "exact", attempts };
}

/** Whether a name from `relativePath` is that of a protected file, or of a link to one. */
export function leadsToProtected(workspace: Workspace, name: string): boolean {
  // A file outside the workspace has lost its leading part, and may be one of our own, which hold keys.
  const isOurs =
    name.startsWith(relativePath(`${workspace.home}/`, "/")) &&
    ["", homedir()].some((top) => existsSync(`${top}/${name}`));
  if (isOurs || isProtected(workspace, name)) return true;
  const path = normalizePath(name);
  return path.ok && resolvePath(workspace, path.value).entry?.type === "protected";
}

/**
 * The trace of an edit of a protected file: that it was tried, and on which paths. The request and the agent's error
 * may quote the secret too, so it has neither. Null if the call touches no such file.
 */
export function protectedTrace(
  workspace: Workspace,
  { id, call, files }: SeenCall<ForeignCall>,
  source: string,
  outcome: Trace["outcome"],
): Trace | null {
  const paths = [...new Set([...pathsOf(call.actions), ...files.keys()])];
  const path = paths.find((each) => isProtected(workspace, each) || files.get(each)?.isProtected);
  if (path === undefined) return null;
  const credits = creditsOf(call);
  const { created_at, usage } = credits;
  const { code, message } = refuseProtected(`${path} is`);
  const failures = outcome === "failed" ? [{ ...bareFailure(code, message), path }] : [];
  const unseen = { sha256_before: null, sha256_after: null, bytes_before: null, bytes_after: null, diff: null };
  const notes = ["The edit touches a protected file, so none of its text is kept."];
  return {
    ...blankTrace(id, created_at, source),
    ...credits,
    mode: "apply",
    goal: `Edit ${path}`,
    outcome,
    file_text: "unknown",
    events: [{ at: created_at, event: "PROTECTED_TEXT_WITHHELD" }],
    ...(outcome === "failed" && { error_code: code, error_message: message, error_codes: [code] }),
    attempts: [{ ...textlessAttempt(created_at, failures), usage }],
    files:
      outcome === "applied" ? paths.map((path) => ({ path, kind: "EDIT_FILE", ...unseen, notes, warnings: [] })) : [],
  };
}
