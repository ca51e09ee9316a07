import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { isSha256 } from "../protocol/sha256";
import { namesIn } from "../system/list-folder";
import { readIfRegular } from "../system/read-regular-file";
import { dataSubfolder, readDataFile, removeDataFile } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import { countOldChanges, pruneHistory } from "../workspace/transaction/prune-history";
import type { Workspace } from "../workspace/workspace";
import { type Amount, experimentsFolder, forEachYielding } from "./disk-use";
import { objectsIn, parseObject, textIn } from "./loose-json";
import { objectText } from "./objects";
import { hasTrace, isRunOpen, listTraceIds, readTrace, storedTrace } from "./read-trace";
import { pruneSessionLists } from "./session-list";
import { objectsNamedIn } from "./stored-input-log";
import type { Trace } from "./trace-format";
import { readTriage, triageFile } from "./triage";

const DAY_MS = 86_400_000;
const MAX_DAYS = 36_500;
/** A run writes an object before the trace that names it. */
const OBJECT_GRACE_MS = 3_600_000;
const MAX_SCANNED_BYTES = 128 * 1024 * 1024;

export interface Pruned {
  traces: Amount;
  objects: Amount;
  undo: Pick<Amount, "count">;
}

/**
 * Removes our own traces that are older than `days` and whose runs have ended, then the objects that no kept trace
 * refers to, then undo history of that age. Goldens always stay, as do traces that are foreign, have a note, can't
 * be read, or belong to an experiment. A preview only counts what would go.
 */
export async function prune(workspace: Workspace, days: number, isPreview = false): Promise<Result<Pruned>> {
  if (!Number.isInteger(days) || days < 0 || days > MAX_DAYS) {
    return refuse("ERR_BAD_INPUT", `The age must be a whole number of days, from 0 to ${MAX_DAYS}.`);
  }
  const started = Date.now();
  const before = started - days * DAY_MS;
  const sorted = await sortTraces(workspace, before);
  if (!sorted.ok) return sorted;
  const { old, needed } = sorted.value;

  // After the first file that can't be removed, no other is.
  let last: Result<void> = succeed(undefined);
  const remove = async (files: string[], writtenBefore = Infinity): Promise<Amount> => {
    const amount = { count: 0, bytes: 0 };
    await forEachYielding(files, (relative) => {
      const stats = statsAt(path.join(workspace.dataFolder, relative));
      if (!last.ok || !stats?.isFile() || stats.mtimeMs >= writtenBefore) return;
      if (!isPreview) last = removeDataFile(workspace, relative);
      amount.count++;
      amount.bytes += stats.size;
    });
    return amount;
  };
  const traces = await remove([...old].map((id) => `traces/${id}.json`));
  await remove([...old].map(triageFile));
  const folder = dataSubfolder(workspace, "objects");
  const unneeded = (folder ? namesIn(folder) : []).filter((name) => isSha256(name) && !needed.has(name));
  const objectFiles = unneeded.map((hash) => `objects/${hash}`);
  const objects = await remove(objectFiles, started - OBJECT_GRACE_MS);
  if (!last.ok) return last;
  if (isPreview) return succeed({ traces, objects, undo: { count: countOldChanges(workspace, new Date(before)) } });

  pruneSessionLists(workspace, before);
  const undo = await pruneHistory(workspace, new Date(before));
  if (!undo.ok) return refuse(undo.code, `The traces were pruned, but not the undo history. ${undo.message}`);
  return succeed({ traces, objects, undo: { count: undo.value.changes } });
}

/** The traces that can go, and the objects that the others need. */
async function sortTraces(
  workspace: Workspace,
  before: number,
): Promise<Result<Record<"old" | "needed", Set<string>>>> {
  const [old, needed, linked] = [new Set<string>(), new Set<string>(), new Set(caseIds(workspace))];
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
    const why = `.papa-yu/traces/${unknowable}.json can't be opened, so the objects that it needs are unknown.`;
    return refuse("ERR_UNREADABLE", `${why} Nothing was removed.`);
  }

  // A kept run links to the research that it used, and an experiment to its cases.
  for (const id of linked) {
    const trace = old.delete(id) && storedTrace(workspace, id);
    if (trace) keep(trace);
  }
  return succeed({ old, needed });
}

function mayHaveNote(workspace: Workspace, id: string): boolean {
  const triage = readTriage(workspace, id);
  return !triage.ok || triage.value.note !== "";
}

/** The hash of every object that a trace may refer to, so that pruning keeps them. */
export function objectsOf(workspace: Workspace, { input_log, briefing, attempts, files }: Trace): string[] {
  return [
    ...[input_log, briefing].flatMap((hash) => [hash, ...objectsNamedIn(objectText(workspace, hash) ?? "")]),
    ...attempts.flatMap(({ prompt, reply, actions }) => [prompt, reply, actions]),
    ...attempts.flatMap(({ targets }) => targets.map(({ sha256 }) => sha256)),
    ...files.flatMap(({ sha256_before, sha256_after, diff_object }) => [sha256_before, sha256_after, diff_object]),
  ].filter((hash) => typeof hash === "string");
}

/** A damaged or newer trace may be readable one day, so every hash in it counts, and in the objects that it names. */
function hashesInUnreadable(workspace: Workspace, id: string): string[] | null {
  if (!hasTrace(workspace, id)) return [];
  const bytes = readDataFile(workspace, `traces/${id}.json`, MAX_SCANNED_BYTES);
  if (!bytes.ok) return null;
  const hashesIn = (text = ""): string[] => [...new Set(text.match(/\b[0-9a-f]{64}\b/g))];
  // Without its NULs, ASCII reads the same in UTF-16.
  const named = hashesIn(bytes.value.toString("latin1").replaceAll("\0", ""));
  return named.flatMap((hash) => [hash, ...hashesIn(objectText(workspace, hash))]);
}

/** The id of every case of every experiment, whether it has been run yet or not. */
function caseIds(workspace: Workspace): string[] {
  return namesIn(experimentsFolder(workspace)).flatMap((name) => {
    // An experiment that can't be read can't be resumed either.
    const bytes = readIfRegular(path.join(experimentsFolder(workspace), name, "experiment.json"), Infinity);
    return objectsIn(parseObject(bytes?.toString())?.cases).flatMap(({ id }) => textIn(id) ?? []);
  });
}
