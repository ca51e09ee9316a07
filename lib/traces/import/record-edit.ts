import { findDamage } from "../../damage/find-damage";
import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import type { Result } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import type { Workspace } from "../../workspace/workspace";
import { dryRun, leadsToProtected, protectedTrace, recordOrRefuse } from "../agents/dry-run";
import { pathsOf, relativePath } from "../agents/edit-call";
import { blankTrace } from "../blank-trace";
import { createOriginFinder, type OriginFinder } from "../session-history";
import type { KeepText } from "../stored-input-log";
import type { Trace } from "../trace-format";
import { traceOfRun } from "../trace-of-run";
import { marksOf, type ParsedEdit } from "./foreign-edit";

/** Judges an edit as a dry run would, in memory, and stores its trace. */
export function recordForeignEdit(
  workspace: Workspace,
  settings: Settings,
  edit: ParsedEdit,
  { id, source }: { id: string; source: "import" | "library" },
  withOrigins: OriginFinder = createOriginFinder(workspace),
): Result<Trace> {
  const { file, isNew, prompt, reply, usage = null, duration_ms = null } = edit;
  const path = relativePath(edit.path, workspace.root);
  const actions = [{ ...edit.action, path }];
  const patched = edit.action.kind === "PATCH_FILE" ? actionsOfPatch(edit.action.patch) : null;
  const paths = pathsOf([...actions, ...(patched?.ok ? patched.value : [])]);
  const created_at = edit.created_at ?? edit.timestamp ?? new Date().toISOString();
  const credits = { session_id: edit.session ?? null, model: edit.model ?? null };
  const secret = paths.find((each) => leadsToProtected(workspace, each));
  // Metadata holds whatever its writer had at hand, such as an error that quotes the file.
  const { labels } = marksOf(secret ? { ...edit, metadata: undefined } : edit);
  const figures = { usage, duration_ms, ...(Object.keys(labels).length > 0 && { labels }) };

  const build = (keep: KeepText): Trace => {
    if (secret)
      return protectedTrace({ ...blankTrace(id, created_at, source), ...credits, ...figures }, paths, secret, true);
    const state = dryRun({
      goal: edit.goal || `Edit ${path}`,
      at: Date.parse(created_at),
      actions,
      // The line has one file's text, so any other that a patch names is taken not to be there.
      files: new Map(paths.map((each) => [each, { before: each === path && !isNew ? file : null, isExact: true }])),
      findDamage,
    });
    const trace = traceOfRun(
      { id, created_at, source, ...credits, provider: null, scripted: false, config: {}, state },
      keep,
    );
    const own = { usage, ...(prompt && { prompt: keep(prompt) }), ...(reply && { reply: keep(reply) }) };
    return {
      ...trace,
      ...figures,
      file_text: "exact",
      attempts: trace.attempts.map((attempt) => ({ ...attempt, ...own })),
    };
  };
  return recordOrRefuse(workspace, settings, withOrigins(build));
}
