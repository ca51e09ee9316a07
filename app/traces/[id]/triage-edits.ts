// What was changed of each trace's note and mark. It is kept outside React, so that it outlasts the trace's page.
import { useSyncExternalStore } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";
import type { Triage } from "@/lib/traces/triage";
import { saveTriage } from "./triage-action";

export interface TriageEdit {
  fields: Partial<Triage>;
  /** Of the latest save; null while there is something to save. */
  saved: Result<void> | null;
}

/** By trace id. */
type Edits = Record<string, TriageEdit>;

const STORAGE_KEY = "papayu:triage";
const CATCH_UP_MS = 10_000;
const NO_EDITS: Edits = {};

const listeners = new Set<() => void>();
const sending = new Set<string>();
let edits: Edits | undefined;

export function useTriageEdits(): Edits {
  return useSyncExternalStore(subscribe, currentEdits, () => NO_EDITS);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function currentEdits(): Edits {
  try {
    edits ??= JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}") as Edits;
  } catch {
    edits = {};
  }
  return edits;
}

function setEdit(traceId: string, edit: TriageEdit | null): void {
  const { [traceId]: _, ...others } = currentEdits();
  edits = edit ? { ...others, [traceId]: edit } : others;
  for (const listener of listeners) listener();
  const unsaved = Object.entries(edits).filter(([, { saved }]) => !saved?.ok);
  window.onbeforeunload = unsaved.length > 0 ? (event) => event.preventDefault() : null;
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(Object.fromEntries(unsaved)));
  } catch {
    // Storage is full or switched off; the edits still last until a reload, which the browser asks about.
  }
}

export function forgetEdit(traceId: string): void {
  setEdit(traceId, null);
}

/** Saves a change at once. What is typed while a save is under way goes with the next. */
export async function editTriage(traceId: string, change: Partial<Triage>): Promise<void> {
  const latest = (): Partial<Triage> | undefined => currentEdits()[traceId]?.fields;
  setEdit(traceId, { fields: { ...latest(), ...change }, saved: null });
  if (sending.has(traceId)) return;
  sending.add(traceId);
  for (let fields = latest(); fields; fields = latest()) {
    const saved = await saveTriage(traceId, fields).catch(() => NO_ANSWER);
    if (latest() !== fields) continue;
    setEdit(traceId, { fields, saved });
    // The page has what is stored by then, which another tab may have changed since.
    if (saved.ok) setTimeout(() => latest() === fields && forgetEdit(traceId), CATCH_UP_MS);
    break;
  }
  sending.delete(traceId);
}

/** Tries again whatever is not saved yet. */
export function saveUnsaved(): void {
  for (const [traceId, { saved }] of Object.entries(currentEdits())) {
    if (!saved?.ok && !sending.has(traceId)) editTriage(traceId, {});
  }
}
