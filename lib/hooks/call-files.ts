// A call's files before and after it, from the disk.
import { joinLines, newLinesOf, oldLinesOf, type PatchHunk, parsePatch } from "../engine/patch/parse-patch";
import { snapshotAt } from "../engine/snapshot";
import { viewOf } from "../engine/text/file-text";
import { editsOf } from "../protocol/action-kinds";
import type { Action, Edit } from "../protocol/reply";
import { readAgentError } from "../traces/agents/agent-error";
import { actionsByPath, type CallFile, type CallFiles, type EditCall, pathsOf } from "../traces/agents/edit-call";
import { replayActions } from "../traces/agents/replay-actions";
import { contradictsRefusal } from "../traces/logs/rebuild/evidence";
import { readSnapshots } from "../workspace/read/read-snapshots";
import type { Workspace } from "../workspace/workspace";

/** The files of these actions as they are now. A protected one is never opened. */
export function filesOnDisk(workspace: Workspace, actions: Action[]): CallFiles {
  const paths = pathsOf(actions);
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
    const { before, isExact } = known?.get(path) ?? { before: undone(own, left?.before), isExact: false };
    const isProtected = left?.isProtected || known?.get(path)?.isProtected;
    files.set(path, { before, after: left?.before, isExact, isProtected });
    if (to) files.set(to, known?.get(to) ?? { before: null, isExact: false, isProtected });
  }
  return files;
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
  const edit = { agent: call.agent, actions, evidence: undefined, isApplied: false, error };
  if (error.path === null || text === undefined || !contradictsRefusal(edit, text)) return files;
  return files.set(error.path, { before: error.reason === "no_file" ? null : undefined, isExact: false });
}

/** The text before these actions, if the new text of each can be told from the rest. */
function undone(actions: Action[], after: string | null | undefined): string | undefined {
  if (typeof after !== "string" || actions.some((action) => "content" in action)) return undefined;
  let text = viewOf(after);
  for (const edit of actions.flatMap(asEdits).reverse()) {
    const pieces = edit.after === "" ? [] : text.split(viewOf(edit.after));
    if (pieces.length < 2 || (pieces.length > 2 && !edit.replace_all)) return undefined;
    text = pieces.join(viewOf(edit.before));
  }
  return text;
}

/** An action's edits, or its hunks as edits. */
export function asEdits(action: Action): Edit[] {
  const hunks = hunksOf(action).map((hunk) => ({
    anchor: "",
    before: joinLines(oldLinesOf(hunk)),
    after: joinLines(newLinesOf(hunk)),
  }));
  return [...editsOf(action), ...hunks];
}

function hunksOf(action: Action): PatchHunk[] {
  const patch = action.kind === "PATCH_FILE" ? parsePatch(action.patch) : null;
  return patch?.ok ? patch.value.hunks : [];
}

/** The error that Codex is about to give, in the words by which its log is read; null if the patch will apply. */
export function predictedError({ agent, actions, problem }: EditCall, files: CallFiles): string | null {
  if (problem) return "Predicted: invalid patch";
  for (const [path, own] of actionsByPath(actions)) {
    const text = files.get(path)?.before;
    if (text === null && own[0]?.kind !== "CREATE_FILE") return `Predicted: Failed to read file ${path}`;
    if (typeof text !== "string" || replayActions(agent, own, text)) continue;
    const headings = own.flatMap(hunksOf).flatMap(({ scopes }) => scopes);
    const lines = new Set(text.split("\n").map((line) => line.trim()));
    const lost = headings.find((heading) => !lines.has(heading.trim()));
    return `Predicted: Failed to find ${lost === undefined ? "expected lines" : `context '${lost}'`} in ${path}`;
  }
  return null;
}
