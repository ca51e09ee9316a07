// What a person says of a trace. It lies in a file of its own, since runs rewrite their traces and papa-yu's are never written.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { namesIn } from "../system/list-folder";
import { readStoredJson, storedFormat, storedJsonText } from "../system/stored-json";
import { dataFileExists, dataSubfolder, removeDataFile, writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import { readTrace, traceIdOfFile } from "./read-trace";

export interface Triage {
  reviewed: boolean;
  note: string;
}

const TRIAGE_FORMAT = storedFormat<Triage>({
  upgrades: [],
  schema: () => z.object({ reviewed: z.boolean(), note: z.string() }),
});

const MAX_NOTE_CHARS = 20_000;

export const UNTRIAGED: Triage = { reviewed: false, note: "" };

// Next gives each route its own copy of a module.
const shared = globalThis as { papayuTriage?: Map<string, Result<Triage>> };

/** Its path below `.papa-yu`. */
export function triageFile(traceId: string): string {
  return `triage/${traceId}.json`;
}

export function readTriage(workspace: Workspace, traceId: string): Result<Triage> {
  if (!dataFileExists(workspace, triageFile(traceId))) return succeed(UNTRIAGED);
  const stored = readStoredJson(path.join(workspace.dataFolder, triageFile(traceId)), TRIAGE_FORMAT);
  return stored.ok ? succeed(stored.value ?? UNTRIAGED) : stored;
}

/** `seen` is the stored note that the typing started from, so that no tab writes over another's unawares. */
type TriageChange = Partial<Triage> & { seen?: string };

/** Changes the note or the mark, and leaves the other. A file that can't be read is never replaced. */
export function changeTriage(workspace: Workspace, traceId: string, change: TriageChange): Result<void> {
  const trace = readTrace(workspace, traceId);
  const present = trace.ok ? readTriage(workspace, traceId) : trace;
  if (!present.ok) return present;
  const { reviewed = present.value.reviewed, note = present.value.note, seen = present.value.note } = change;
  if (seen !== present.value.note && !note.includes(present.value.note)) {
    return refuse("ERR_PREVIEW_STALE", `Another tab has changed the note meanwhile, to “${present.value.note}”.`);
  }
  if (note.length > MAX_NOTE_CHARS) {
    return refuse("ERR_BAD_INPUT", `The note is over ${MAX_NOTE_CHARS} characters, and was not saved. Shorten it.`);
  }
  const triage = { ...present.value, reviewed, note: note.trim() === "" ? "" : note };
  return triage.reviewed || triage.note !== ""
    ? writeDataFile(workspace, triageFile(traceId), storedJsonText(TRIAGE_FORMAT, triage))
    : removeDataFile(workspace, triageFile(traceId));
}

/** By trace id. People write these, so there are few, and each query can ask. Only files that have changed are read. */
export function listTriage(workspace: Workspace): Map<string, Triage> {
  const folder = dataSubfolder(workspace, "triage");
  const all = new Map<string, Triage>();
  if (folder === null) return all;
  const known = shared.papayuTriage;
  shared.papayuTriage = new Map();
  for (const name of namesIn(folder)) {
    const id = traceIdOfFile(name);
    const stats = fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false });
    if (id === null || !stats) continue;
    const stamp = `${folder} ${id} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const triage = known?.get(stamp) ?? readTriage(workspace, id);
    shared.papayuTriage.set(stamp, triage);
    if (triage.ok) all.set(id, triage.value);
  }
  return all;
}
