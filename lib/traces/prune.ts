import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../protocol/result";
import { isSha256 } from "../protocol/sha256";
import { namesIn } from "../system/list-folder";
import { dataFileExists, dataSubfolder, readDataFile, removeDataFile } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import { countOldChanges, pruneHistory } from "../workspace/transaction/prune-history";
import type { Workspace } from "../workspace/workspace";
import { type Amount, forEachYielding } from "./disk-use";
import { caseIds } from "./experiment-cases";
import { readObject } from "./objects";
import { isRunOpen, listTraceIds, readTrace } from "./read-trace";
import { pruneSessionLists } from "./session-list";
import { objectsNamedIn } from "./stored-input-log";
import type { Trace } from "./trace-format";
import { readTriage, triageFile } from "./triage";

const DAY_MS = 86_400_000;
const MAX_DAYS = 36_500;
/** A run writes an object before the trace that names it. */
const OBJECT_GRACE_MS = 3_600_000;
const MAX_SCANNED_BYTES = 128 * 1024 * 1024;

interface Swept {
  traces: Amount;
  objects: Amount;
}

export interface Prunable extends Swept {
  undo: Pick<Amount, "count">;
}

export interface Pruned extends Swept {
  undo: Amount;
}

/** What `prune` would remove now. It removes nothing. */
export async function previewPruning(workspace: Workspace, days: number): Promise<Result<Prunable>> {
  const swept = await sweep(workspace, days, () => succeed(undefined));
  if (!swept.ok) return swept;
  return succeed({ ...swept.value, undo: { count: countOldChanges(workspace, new Date(Date.now() - days * DAY_MS)) } });
}

/**
 * Removes our own traces that are older than `days` and whose runs have ended, then the objects that no kept trace
 * refers to, then undo history of that age. Goldens always stay, as do traces that are foreign, have a note, can't
 * be read, or belong to an experiment.
 */
export async function prune(workspace: Workspace, days: number): Promise<Result<Pruned>> {
  const swept = await sweep(workspace, days, (relative) => removeDataFile(workspace, relative));
  if (!swept.ok) return swept;
  pruneSessionLists(workspace, Date.now() - days * DAY_MS);
  const undo = await pruneHistory(workspace, new Date(Date.now() - days * DAY_MS));
  if (!undo.ok) return refuse(undo.code, `The traces were pruned, but not the undo history. ${undo.message}`);
  return succeed({ ...swept.value, undo: { count: undo.value.changes, bytes: undo.value.bytes } });
}

type Remove = (relative: string) => Result<void>;

async function sweep(workspace: Workspace, days: number, remove: Remove): Promise<Result<Swept>> {
  if (!Number.isInteger(days) || days < 0 || days > MAX_DAYS) {
    return refuse("ERR_BAD_INPUT", `The age must be a whole number of days, from 0 to ${MAX_DAYS}.`);
  }
  const started = Date.now();
  const sorted = await sortTraces(workspace, started - days * DAY_MS);
  if (!sorted.ok) return sorted;
  const { oldIds, needed } = sorted.value;

  const traceFiles = oldIds.map((id) => `traces/${id}.json`);
  const traces = await removeFiles(workspace, traceFiles, Infinity, remove);
  if (!traces.ok) return traces;
  const marks = await removeFiles(workspace, oldIds.map(triageFile), Infinity, remove);
  if (!marks.ok) return marks;
  const folder = dataSubfolder(workspace, "objects");
  const unneeded = (folder ? namesIn(folder) : []).filter((name) => isSha256(name) && !needed.has(name));
  const objectFiles = unneeded.map((hash) => `objects/${hash}`);
  const objects = await removeFiles(workspace, objectFiles, started - OBJECT_GRACE_MS, remove);
  return objects.ok ? succeed({ traces: traces.value, objects: objects.value }) : objects;
}

/** The traces that can go, and the objects that the others need. */
async function sortTraces(
  workspace: Workspace,
  before: number,
): Promise<Result<{ oldIds: string[]; needed: Set<string> }>> {
  const old = new Set<string>();
  const needed = new Set<string>();
  const linked = new Set(caseIds(workspace));
  let unknowable: string | undefined;
  const keep = (trace: Trace): void => {
    for (const hash of objectsOf(workspace, trace)) needed.add(hash);
    if (trace.online_trace_id) linked.add(trace.online_trace_id);
    if (trace.rerun?.kind === "trace") linked.add(trace.rerun.case);
  };

  await forEachYielding(listTraceIds(workspace), (id) => {
    const stored = readTrace(workspace, id);
    if (!stored.ok) {
      const hashes = hashesInUnreadable(workspace, id);
      if (hashes === null) unknowable = id;
      for (const hash of hashes ?? []) needed.add(hash);
      return;
    }
    const { trace, foreign } = stored.value;
    // A result goes when its experiment is deleted, so that no cell of a matrix leads nowhere.
    const stays = foreign || trace.rerun !== undefined || isRunOpen(trace);
    if (!stays && Date.parse(trace.created_at) < before && !mayHaveNote(workspace, id)) old.add(id);
    else keep(trace);
  });
  if (unknowable !== undefined) {
    return refuse(
      "ERR_UNREADABLE",
      `.papa-yu/traces/${unknowable}.json can't be opened, so the objects that it needs are unknown. Nothing was removed.`,
    );
  }

  // A kept run links to the research that it used, and an experiment to its cases.
  for (const id of linked) {
    const stored = old.delete(id) ? readTrace(workspace, id) : null;
    if (stored?.ok) keep(stored.value.trace);
  }
  return succeed({ oldIds: [...old], needed });
}

function mayHaveNote(workspace: Workspace, id: string): boolean {
  const triage = readTriage(workspace, id);
  return !triage.ok || triage.value.note !== "";
}

/** The hash of every object that a trace may refer to, so that pruning keeps them. */
export function objectsOf(workspace: Workspace, trace: Trace): string[] {
  const withTexts = (hash: string | null | undefined): string[] => {
    if (!hash) return [];
    const stored = readObject(workspace, hash);
    return [hash, ...(stored.ok ? objectsNamedIn(stored.value) : [])];
  };
  return [
    ...withTexts(trace.input_log),
    ...withTexts(trace.briefing),
    ...trace.attempts.flatMap(({ prompt, reply, actions, targets }) => [
      prompt,
      reply,
      actions,
      ...targets.map(({ sha256 }) => sha256),
    ]),
    ...trace.files.flatMap(({ sha256_before, sha256_after, diff_object }) => [
      sha256_before,
      sha256_after,
      diff_object,
    ]),
  ].filter((hash) => typeof hash === "string");
}

/** A damaged or newer trace may be readable one day, so every hash in it counts, and in the objects that it names. */
function hashesInUnreadable(workspace: Workspace, id: string): string[] | null {
  const relative = `traces/${id}.json`;
  if (!dataFileExists(workspace, relative)) return [];
  const bytes = readDataFile(workspace, relative, MAX_SCANNED_BYTES);
  if (!bytes.ok) return null;
  const hashesIn = (text: string): string[] => [...new Set(text.match(/\b[0-9a-f]{64}\b/g))];
  // Without its NULs, ASCII reads the same in UTF-16.
  return hashesIn(bytes.value.toString("latin1").replaceAll("\0", "")).flatMap((hash) => {
    const object = readObject(workspace, hash);
    return [hash, ...(object.ok ? hashesIn(object.value) : [])];
  });
}

/** Removes those of the files that were last written before a time. Stops at the first that can't be removed. */
async function removeFiles(
  workspace: Workspace,
  files: string[],
  writtenBefore: number,
  remove: Remove,
): Promise<Result<Amount>> {
  const amount = { count: 0, bytes: 0 };
  let failure: Refusal | undefined;
  await forEachYielding(files, (relative) => {
    const stats = statsAt(path.join(workspace.dataFolder, relative));
    if (failure || !stats?.isFile() || stats.mtimeMs >= writtenBefore) return;
    const removed = remove(relative);
    if (!removed.ok) failure = removed;
    amount.count++;
    amount.bytes += stats.size;
  });
  return failure ?? succeed(amount);
}
