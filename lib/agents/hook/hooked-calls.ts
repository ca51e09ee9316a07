// The edit calls of a payload, each with its files as the disk shows them before and after it.
import path from "node:path";
import { parsePatch } from "../../engine/patch/parse-patch";
import { snapshotAt } from "../../engine/snapshot";
import { viewOf } from "../../engine/text/file-text";
import { normalizePath } from "../../protocol/paths";
import type { Gate } from "../../secrets/gate";
import { type JsonObject, textIn } from "../../traces/loose-json";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import { realPathSoFar, type Workspace } from "../../workspace/workspace";
import { NEVER_RAN, readAgentError } from "../call/agent-error";
import type { AgentRules } from "../call/agent-rules";
import {
  actionsOfCall,
  byFile,
  type CallFile,
  type CallFiles,
  type EditCall,
  mayWrite,
  pathsOf,
  type SeenCall,
  withPaths,
} from "../call/edit-call";
import { replayActions } from "../call/replay-actions";
import { contradictsRefusal, textBefore } from "../rebuild/evidence";
import { type HookedCall, isCommand } from "./agent-hook";
import { type Journal, recallFiles, rememberFiles } from "./hook-memory";

/** A payload's call, with the edit that it is, if any. */
type Told = HookedCall & { call: EditCall | null };

/** Null for a call that is no edit, and for one that reaches outside the workspace, where nothing is read. */
export function editCallOf(agent: AgentRules, payload: JsonObject, hooked: HookedCall, root: string): EditCall | null {
  const asked = actionsOfCall(agent, hooked.tool, hooked.input);
  if (!asked) return null;
  const actions = withPaths(asked.actions, (given) => pathInProject(root, path.resolve(String(payload.cwd), given)));
  if (pathsOf(actions).some((file) => !normalizePath(file).ok)) return null;
  const [session, model] = [textIn(payload.session_id) ?? "", textIn(payload.model)];
  return { ...asked, agent, session, call_id: hooked.id, actions, error: hooked.error, model, at: Date.now() };
}

/** The agent may know the root by a link to it. Links below the root keep their names, by which they may be protected. */
function pathInProject(root: string, absolute: string): string {
  const names = absolute.split(path.sep);
  const depth = names.findIndex((_, at) => realPathSoFar(names.slice(0, at + 1).join(path.sep) + path.sep) === root);
  return (depth < 0 ? path.relative(root, realPathSoFar(absolute)).split(path.sep) : names.slice(depth + 1)).join("/");
}

/** A file as it is now. A protected one is never opened. */
export function fileOnDisk(workspace: Workspace, path: string): CallFile {
  const entry = snapshotAt(readSnapshots(workspace, [{ path, list_folder: false }]), path)?.entry;
  if (entry?.type === "text") return { before: entry.text, isExact: true };
  if (entry?.type === "absent") return { before: null, isExact: true };
  return { before: undefined, isExact: false, isProtected: entry?.type === "protected" };
}

/** Before a call runs: keeps its files for the event after it, and gives the misses that no such event will report. */
export function lookAhead(
  workspace: Workspace,
  journal: Journal,
  calls: Told[],
  files: CallFiles,
  gate: Gate,
): SeenCall[] {
  return calls.flatMap(({ tool, call }) => {
    if (!call) return [];
    // A call that the user turns down has no later event, and yet its log counts it.
    const { id, isEcho } = journal.identify(call, isCommand(call.agent.hook, tool));
    rememberFiles(workspace, call, files, gate);
    const error = call.agent.hook?.mustPredict && !isEcho ? predictedError(call, files) : null;
    return error === null ? [] : [{ id, call: { ...call, error }, files }];
  });
}

/** After a batch of calls, the disk is as the last one left it. So each call's files are found from the last to the first. */
export function lookBack(workspace: Workspace, journal: Journal, calls: Told[], now: CallFiles): SeenCall[] {
  const later: CallFiles = new Map(now);
  const seen: SeenCall[] = [];
  for (const { tool, original, unclear, call: reported } of calls.toReversed()) {
    if (!reported) {
      if (mayWrite(tool)) for (const [file, state] of later) later.set(file, { ...state, isExact: false });
      continue;
    }
    const paths = original === undefined ? [] : pathsOf(reported.actions);
    const known =
      recallFiles(workspace, reported, later) ??
      new Map(paths.map((file) => [file, { before: original, isExact: true }]));
    const isRefused = reported.error === null && wasNotApplied(reported, later, known, unclear !== undefined);
    const call = isRefused ? { ...reported, error: `${NEVER_RAN}\n${unclear ?? ""}`.trimEnd() } : reported;
    const files = call.error === null ? filesAround(call, later, known) : filesAtMiss(call, later);
    for (const [file, state] of files) later.set(file, { ...state, after: undefined });
    seen.unshift({ id: journal.identify(call, isCommand(call.agent.hook, tool)).id, call, files });
  }
  return seen;
}

/** The files of an accepted call. `later` has them as it left them, and `known` whatever was seen before it ran. */
function filesAround({ agent, actions: all }: EditCall, later: CallFiles, known: CallFiles): CallFiles {
  const files: CallFiles = new Map();
  for (const { path, actions, to } of byFile(all)) {
    const [left, kept] = [later.get(to ?? path), known.get(path)];
    const [after, isProtected] = [left?.before, left?.isProtected || kept?.isProtected];
    const isUndone = kept?.before === undefined && typeof after === "string";
    const before = isUndone ? textBefore({ agent, actions }, after) : kept?.before;
    files.set(path, { before, after, isExact: !isUndone && !!kept?.isExact, isProtected });
    if (to) files.set(to, known.get(to) ?? { before: null, isExact: false, isProtected });
  }
  return files;
}

/** Whether the disk shows that a call was not applied, whatever the agent's words. */
function wasNotApplied(
  { agent, actions: all }: EditCall,
  later: CallFiles,
  known: CallFiles,
  isUnclear: boolean,
): boolean {
  const files = byFile(all).map(({ path, actions, to }) => {
    const { before: text, isExact } = later.get(path) ?? {};
    if (text === undefined) return { isUntouched: false, lacksEdit: false };
    const [view, kept] = [text && viewOf(text), known.get(path)];
    const result = to === undefined ? replayActions(agent, actions, view)?.text : null;
    const isUndoable = view !== null && textBefore({ agent, actions }, view) !== undefined;
    return {
      // A later command may have taken the edit back, and without an earlier text only the agent's words can raise a doubt.
      isUntouched: kept ? kept.before === text && (isExact || isUnclear) : isUnclear && !isUndoable,
      lacksEdit: result !== view && (result !== undefined || Boolean(kept)),
    };
  });
  return files.every(({ isUntouched }) => isUntouched) && files.some(({ lacksEdit }) => lacksEdit);
}

/**
 * The files of a refused call. If a file's text does not fit the agent's error (say, it holds the text that was "not
 * found"), the file has changed since the call, and that text is not used.
 */
function filesAtMiss(call: EditCall, later: CallFiles): CallFiles {
  const [paths, error] = [pathsOf(call.actions), readAgentError(call)];
  const files = new Map([...later].filter(([path]) => paths.includes(path)));
  const actions = call.actions.filter(({ path }) => path === error?.path);
  const text = files.get(error?.path ?? "")?.before;
  if (!error?.path || text === undefined || !contradictsRefusal({ agent: call.agent, actions, error }, text))
    return files;
  return files.set(error.path, { before: error.reason === "no_file" ? null : undefined, isExact: false });
}

/** The error that Codex is about to give, in the words by which its log is read; null if the patch will apply. */
function predictedError({ agent, actions: all, problem }: EditCall, files: CallFiles): string | null {
  if (problem) return "Predicted: invalid patch";
  for (const { path, actions } of byFile(all)) {
    const text = files.get(path)?.before;
    if (text === null && actions[0]?.kind !== "CREATE_FILE") return `Predicted: Failed to read file ${path}`;
    if (typeof text !== "string" || replayActions(agent, actions, text)) continue;
    const headings = actions.flatMap((action) => {
      const patch = action.kind === "PATCH_FILE" ? parsePatch(action.patch) : null;
      return patch?.ok ? patch.value.hunks.flatMap(({ scopes }) => scopes) : [];
    });
    const lines = new Set(text.split("\n").map((line) => line.trim()));
    const lost = headings.find((heading) => !lines.has(heading.trim()));
    return `Predicted: Failed to find ${lost === undefined ? "expected lines" : `context '${lost}'`} in ${path}`;
  }
  return null;
}
