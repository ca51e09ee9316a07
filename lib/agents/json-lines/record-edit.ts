import { findDamage } from "../../damage/find-damage";
import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import type { Result } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { timeIn } from "../../traces/loose-json";
import { recordOrRefuse, type TraceBuilder } from "../../traces/recorder";
import { createOriginFinder, type OriginFinder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { dryRun, leadsToProtected, protectedTrace, traceOfDryRun } from "../call/dry-run";
import { type CallFiles, pathsOf } from "../call/edit-call";
import { relativePath } from "../call/project-paths";
import { marksOf, type ParsedEdit } from "./foreign-edit";

/** Stores the trace of an edit. Nobody says what came of it, so its outcome is that of a dry run. */
export function recordForeignEdit(
  workspace: Workspace,
  settings: Settings,
  edit: ParsedEdit,
  { id, source }: { id: string; source: "import" | "library" },
  withOrigins: OriginFinder = createOriginFinder(workspace),
): Result<Trace> {
  const path = relativePath(edit.path, workspace.root);
  const actions = [{ ...edit.action, path }];
  const patched = edit.action.kind === "PATCH_FILE" ? actionsOfPatch(edit.action.patch) : null;
  const files: CallFiles = new Map();
  for (const each of pathsOf([...actions, ...(patched?.ok ? patched.value : [])])) {
    // The line has one file's text, so any other that a patch names is taken not to be there.
    const before = each === path && !edit.isNew ? edit.file : null;
    files.set(each, { before, isExact: true, isProtected: leadsToProtected(workspace, each) });
  }
  const at = timeIn(edit.created_at ?? edit.timestamp) ?? Date.now();
  const seen = { id, call: { ...edit, goal: edit.goal || null, actions, at }, files };
  const withheld = protectedTrace(workspace, seen, source, "failed");
  // Metadata holds whatever its writer had at hand, such as an error that quotes the file.
  const { labels } = marksOf(withheld ? { ...edit, metadata: undefined } : edit);
  const judged: TraceBuilder = (keep) => {
    const trace = traceOfDryRun(seen, source, dryRun(seen.call, files, { findDamage }), keep);
    const texts = { ...(edit.prompt && { prompt: keep(edit.prompt) }), ...(edit.reply && { reply: keep(edit.reply) }) };
    return { ...trace, attempts: trace.attempts.map((attempt) => ({ ...attempt, ...texts })) };
  };
  const marks = Object.keys(labels).length > 0 && { labels };
  const build = withOrigins((keep) => ({ ...(withheld ?? judged(keep)), ...marks }));
  return recordOrRefuse(workspace, settings, build);
}
