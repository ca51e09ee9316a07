// What was changed of each trace's note and mark. It is kept with the tab, so that it outlasts the trace's page.
import { NO_ANSWER } from "@/app/components/ui/use-request";
import { readTabState, useTabState, writeTabState } from "@/app/components/ui/use-tab-state";
import type { Result } from "@/lib/protocol/result";
import type { Triage } from "@/lib/traces/triage";
import { saveTriage } from "./actions";

export interface TriageEdit {
  fields: Partial<Triage>;
  /** The stored note that the typing started from. Without it, the note replaces whatever is stored. */
  seen?: string;
  /** Of the latest save; null while there is something to save. */
  saved: Result<void> | null;
}

/** By trace id. */
type Edits = Record<string, TriageEdit>;

const CATCH_UP_MS = 10_000;
const NO_EDITS: Edits = {};

const sending = new Set<string>();

export function useTriageEdits(): Edits {
  return useTabState("triage", NO_EDITS)[0];
}

export function currentEdits(): Edits {
  return readTabState("triage", NO_EDITS);
}

/** Null forgets the edit. */
export function setEdit(traceId: string, edit: TriageEdit | null): void {
  const { [traceId]: _, ...others } = currentEdits();
  const edits = edit ? { ...others, [traceId]: edit } : others;
  const unsaved = Object.entries(edits).filter(([, { saved }]) => !saved?.ok);
  // After a reload, the page has what was saved.
  writeTabState("triage", edits, Object.fromEntries(unsaved));
  window.onbeforeunload = unsaved.length > 0 ? (event) => event.preventDefault() : null;
}

/** Saves a change at once; what is typed meanwhile goes with the next save. `shown` is the page's stored note. */
export async function editTriage(traceId: string, change: Partial<Triage>, shown?: string): Promise<void> {
  const latest = (): TriageEdit | undefined => currentEdits()[traceId];
  setEdit(traceId, { fields: { ...latest()?.fields, ...change }, seen: latest()?.seen ?? shown, saved: null });
  if (sending.has(traceId)) return;
  sending.add(traceId);
  for (let edit = latest(); edit?.saved === null; edit = latest()) {
    const { fields, seen } = edit;
    const saved = await saveTriage(traceId, fields, seen).catch(() => NO_ANSWER);
    const now = latest();
    if (!now) break;
    const storedNote = saved.ok ? fields.note : undefined;
    setEdit(traceId, { ...now, seen: storedNote ?? now.seen, saved: now === edit ? saved : null });
    // The page has what is stored by then, which another tab may have changed since.
    if (saved.ok) setTimeout(() => latest()?.fields === fields && setEdit(traceId, null), CATCH_UP_MS);
  }
  sending.delete(traceId);
}

/** Tries again whatever is not saved yet. */
export function saveUnsaved(): void {
  for (const [traceId, { saved }] of Object.entries(currentEdits())) {
    if (!saved?.ok && !sending.has(traceId)) editTriage(traceId, {});
  }
}
