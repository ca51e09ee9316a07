import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import type { Result } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { timeIn } from "../../traces/loose-json";
import { createOriginFinder, type OriginFinder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { leadsToProtected, recordOrRefuse } from "../call/dry-run";
import { type CallFiles, pathsOf, type UntriedCall } from "../call/edit-call";
import { relativePath } from "../call/project-paths";
import { traceOfCall } from "../call/trace-of-call";
import { marksOf, type ParsedEdit } from "./foreign-edit";

/** Judges an edit as a dry run would, in memory, and stores its trace. */
export function recordForeignEdit(
  workspace: Workspace,
  settings: Settings,
  edit: ParsedEdit,
  { id, source }: { id: string; source: "import" | "library" },
  withOrigins: OriginFinder = createOriginFinder(workspace),
): Result<Trace> {
  const { file, isNew, prompt, reply, session = null, model = null, usage = null, duration_ms = null } = edit;
  const path = relativePath(edit.path, workspace.root);
  const actions = [{ ...edit.action, path }];
  const patched = edit.action.kind === "PATCH_FILE" ? actionsOfPatch(edit.action.patch) : null;
  // The line has one file's text, so any other that a patch names is taken not to be there.
  const files: CallFiles = new Map(
    pathsOf([...actions, ...(patched?.ok ? patched.value : [])]).map((each) => [
      each,
      { before: each === path && !isNew ? file : null, isExact: true, isProtected: leadsToProtected(workspace, each) },
    ]),
  );
  // Metadata holds whatever its writer had at hand, such as an error that quotes the file.
  const isSecret = [...files.values()].some(({ isProtected }) => isProtected);
  const { labels } = marksOf(isSecret ? { ...edit, metadata: undefined } : edit);
  const call: UntriedCall = {
    ...{ source, session, model, provider: null, actions, usage, duration_ms, prompt, reply },
    goal: edit.goal || null,
    at: timeIn(edit.created_at ?? edit.timestamp) ?? Date.now(),
    ...(Object.keys(labels).length > 0 && { labels }),
  };
  const build = withOrigins((keep) => traceOfCall(workspace, id, call, files, keep));
  return recordOrRefuse(workspace, settings, build);
}
