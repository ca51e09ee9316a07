// The entry point `papayu-web/record`: an agent's own edits become traces, as with `papayu import`.
import { randomUUID } from "node:crypto";
import { type ForeignEdit, parseForeignEdit, type Replacement } from "./agents/json-lines/foreign-edit";
import { recordForeignEdit } from "./agents/json-lines/record-edit";
import type { Result } from "./protocol/result";
import { loadSettings } from "./settings/settings";
import type { Trace } from "./traces/trace-format";
import { openWorkspace } from "./workspace/workspace";

export type { ForeignEdit, Trace };

/** The names that many agents' edit tools use. */
type OtherSpelling = Omit<ForeignEdit, "before" | "after"> & { old_string: string; new_string: string };

/** Several edits of one file, or a unified diff of it. */
type OtherForm = Omit<ForeignEdit, keyof Replacement> &
  ({ edits: (Replacement | Pick<OtherSpelling, "old_string" | "new_string" | "replace_all">)[] } | { patch: string });

/**
 * Diagnoses one edit that an agent made or tried, and stores its trace in `folder/.papa-yu`. The edit is not applied,
 * and no other file is written. Each call makes a new trace.
 * @returns The trace, also for an edit that misses: its `error` then says why. A refusal means that nothing was stored:
 * the edit has the wrong shape, a setting is invalid, or the folder can't be opened or written.
 * @example
 * const recorded = recordEdit(".", { path: "a.py", file: "n = 1\n", before: "n=1", after: "n = 2" });
 */
export function recordEdit(folder: string, edit: ForeignEdit | OtherSpelling | OtherForm): Result<Trace> {
  const parsed = parseForeignEdit(edit);
  if (!parsed.ok) return parsed;
  const settings = loadSettings();
  if (!settings.ok) return settings;
  const workspace = openWorkspace(folder);
  if (!workspace.ok) return workspace;
  return recordForeignEdit(workspace.value, settings.value, parsed.value, { id: randomUUID(), source: "library" });
}
