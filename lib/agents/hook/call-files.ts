// A call's files before and after it, from the disk.
import { parsePatch } from "../../engine/patch/parse-patch";
import { snapshotAt } from "../../engine/snapshot";
import { viewOf } from "../../engine/text/file-text";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { Workspace } from "../../workspace/workspace";
import { readAgentError } from "../call/agent-error";
import { actionsByPath, type CallFile, type CallFiles, type EditCall, pathsOf } from "../call/edit-call";
import { replayActions } from "../call/replay-actions";
import { contradictsRefusal, textBefore } from "../rebuild/evidence";

/** These files as they are now. A protected one is never opened. */
export function filesOnDisk(workspace: Workspace, paths: string[]): CallFiles {
  const snapshots = readSnapshots(
    workspace,
    paths.map((path) => ({ path, list_folder: false })),
  );
  return new Map(
    paths.map((path): [string, CallFile] => {
      const entry = snapshotAt(snapshots, path)?.entry;
      if (entry?.type === "text") return [path, { before: entry.text, isExact: true }];
      if (entry?.type === "absent") return [path, { before: null, isExact: true }];
      return [path, { before: undefined, isExact: false, isProtected: entry?.type === "protected" }];
    }),
  );
}

/** The files of an accepted call. `later` has them as it left them, and `known` whatever was seen before it ran. */
export function filesAround(call: EditCall, later: CallFiles, known: CallFiles | null): CallFiles {
  const files: CallFiles = new Map();
  for (const [path, own] of actionsByPath(call.actions)) {
    const to = own.find((action) => action.kind === "MOVE_FILE")?.to;
    const left = later.get(to ?? path);
    const kept = known?.get(path);
    let { before, isExact = false } = kept ?? {};
    if (before === undefined && typeof left?.before === "string") {
      before = textBefore({ agent: call.agent, actions: own }, left.before);
      isExact = false;
    }
    const isProtected = left?.isProtected || known?.get(path)?.isProtected;
    files.set(path, { before, after: left?.before, isExact, isProtected });
    if (to) files.set(to, known?.get(to) ?? { before: null, isExact: false, isProtected });
  }
  return files;
}

/**
 * Whether the disk shows that a call was not applied, whatever the agent's words. `later` has the files as the call
 * left them, and `known` whatever was seen before it ran.
 */
export function wasNotApplied(call: EditCall, later: CallFiles, known: CallFiles | null, isUnclear: boolean): boolean {
  const files = [...actionsByPath(call.actions)].map(([path, own]) => {
    const { before: text, isExact } = later.get(path) ?? {};
    if (text === undefined) return { isUntouched: false, lacksEdit: false };
    const view = text && viewOf(text);
    const kept = known?.get(path);
    const result = own.some(({ kind }) => kind === "MOVE_FILE") ? null : replayActions(call.agent, own, view)?.text;
    const isUndoable = view !== null && textBefore({ agent: call.agent, actions: own }, view) !== undefined;
    return {
      // A later command may have taken the edit back, and without an earlier text only the agent's words can raise a doubt.
      isUntouched: kept ? kept.before === text && (isExact || isUnclear) : isUnclear && !isUndoable,
      lacksEdit: result !== view && (result !== undefined || Boolean(kept)),
    };
  });
  return files.every(({ isUntouched }) => isUntouched) && files.some(({ lacksEdit }) => lacksEdit);
}

/**
 * The files of a refused call, taken from the disk. If a file's text does not fit the agent's error (say, it holds the
 * text that was "not found"), the file has changed since the call, and that text is not used.
 */
export function filesAtMiss(call: EditCall, later: CallFiles): CallFiles {
  const paths = pathsOf(call.actions);
  const files = new Map([...later].filter(([path]) => paths.includes(path)));
  const error = readAgentError(call);
  const actions = actionsByPath(call.actions).get(error.path ?? "") ?? [];
  const text = files.get(error.path ?? "")?.before;
  const edit = { agent: call.agent, actions, isApplied: false, error };
  if (error.path === null || text === undefined || !contradictsRefusal(edit, text)) return files;
  return files.set(error.path, { before: error.reason === "no_file" ? null : undefined, isExact: false });
}

/** The error that Codex is about to give, in the words by which its log is read; null if the patch will apply. */
export function predictedError({ agent, actions, problem }: EditCall, files: CallFiles): string | null {
  if (problem) return "Predicted: invalid patch";
  for (const [path, own] of actionsByPath(actions)) {
    const text = files.get(path)?.before;
    if (text === null && own[0]?.kind !== "CREATE_FILE") return `Predicted: Failed to read file ${path}`;
    if (typeof text !== "string" || replayActions(agent, own, text)) continue;
    const headings = own.flatMap((action) => {
      const patch = action.kind === "PATCH_FILE" ? parsePatch(action.patch) : null;
      return patch?.ok ? patch.value.hunks.flatMap(({ scopes }) => scopes) : [];
    });
    const lines = new Set(text.split("\n").map((line) => line.trim()));
    const lost = headings.find((heading) => !lines.has(heading.trim()));
    return `Predicted: Failed to find ${lost === undefined ? "expected lines" : `context '${lost}'`} in ${path}`;
  }
  return null;
}
