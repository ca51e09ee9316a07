// The entry point `papayu-web/record`: an agent's own edits become traces, as with `papayu import`.
import { randomUUID } from "node:crypto";
import type { Result } from "./protocol/result";
import { loadSettings } from "./settings/settings";
import { type ForeignEdit, parseForeignEdit } from "./traces/import/foreign-edit";
import { recordForeignEdit } from "./traces/import/record-edit";
import type { Trace } from "./traces/trace-format";
import { openWorkspace } from "./workspace/workspace";

export type { ForeignEdit, Trace };

/** The names that many agents' edit tools use. */
type OtherSpelling = Omit<ForeignEdit, "before" | "after"> & { old_string: string; new_string: string };

/** Diagnoses one edit, and stores its trace in `folder/.papa-yu`. The edit itself is not applied. */
export function recordEdit(folder: string, edit: ForeignEdit | OtherSpelling): Result<Trace> {
  const parsed = parseForeignEdit(edit);
  if (!parsed.ok) return parsed;
  const settings = loadSettings();
  if (!settings.ok) return settings;
  const workspace = openWorkspace(folder);
  if (!workspace.ok) return workspace;
  return recordForeignEdit(workspace.value, settings.value, parsed.value, { id: randomUUID(), source: "library" });
}
