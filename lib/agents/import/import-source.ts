// Where edits come from: a stream, a file, a folder, or the agents' usual places. Whatever it is, it is only ever read.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isProtectedPath } from "../../protocol/paths";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { entriesIn } from "../../system/list-folder";
import { reasonOf, tryTo } from "../../system/system-error";
import { holdsTraces } from "../../traces/misplaced-traces";
import { traceIdOfFile } from "../../traces/read-trace";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import type { Agent } from "../agent";
import { agentsNamed } from "../table";
import { importObject } from "./copy-traces";
import { ImportJob, type Origin, type Watching } from "./import-job";
import { emptyReport, type ImportReport } from "./import-report";
import { importStream } from "./import-stream";
import { LogFiles } from "./log-files";

const POLL_MS = 1000;
const SKIPPED_FOLDERS = new Set(["node_modules", "snapshot"]);

/** This workspace's logs, wherever these agents keep them. */
type UsualPlaces = { agents: readonly string[]; home?: string; env?: NodeJS.ProcessEnv };

export type ImportSource =
  | ({ stream: AsyncIterable<Uint8Array> } & Omit<Origin, "file" | "agent">)
  /** One of the texts that traces name. */
  | { object: AsyncIterable<Uint8Array>; name: string }
  | { path: string }
  | UsualPlaces;

export interface ImportOptions extends Watching {
  /** Keeps reading files as they grow, until the signal. It is given the report after each look that added a trace. */
  follow?: (soFar: ImportReport) => void;
  /** The pause between two looks. */
  pollMs?: number;
}

/** Makes a trace of each edit in a source that has none yet. It writes no file of the user's. */
export async function importSource(
  workspace: Workspace,
  settings: Settings,
  source: ImportSource,
  { onProgress, signal, follow, pollMs = POLL_MS }: ImportOptions = {},
): Promise<Result<ImportReport>> {
  if (!settings.trace)
    return refuse("ERR_BAD_SETTING", "Tracing is off, so nothing would be kept. Set PAPAYU_TRACE=1.");
  const given = "path" in source ? source.path : null;
  const opened = tryTo(`open ${given}`, () => given !== null && fs.accessSync(given, fs.constants.R_OK));
  if (!opened.ok) return refuse("ERR_BAD_INPUT", opened.message);
  const job = new ImportJob(workspace, settings, { onProgress, signal });
  const { report } = job;
  const logs = new LogFiles(job, follow !== undefined);
  const look = (): Promise<void> => importOnce(job, source, logs).finally(() => job.settle());
  try {
    await look();
    if (!job.refusal) job.ledger.save();
    for (let told = -1; follow && !job.refusal; ) {
      if (report.imported > told) follow(report);
      told = report.imported;
      await sleep(pollMs, null, { signal });
      // A file may be read again from its start, so only its new traces, and that it can't be read, are news.
      const { imported, failed, damaged, unreadable, ...before } = report;
      Object.assign(report, { ...emptyReport(), imported, failed, damaged, unreadable });
      await look().finally(() => Object.assign(report, before));
    }
  } catch (error) {
    if (!signal?.aborted) job.refusal ??= refuse("ERR_IO", `Reading stopped: ${reasonOf(error)}.`);
  }
  await logs.close();
  await job.settle();
  if (!job.refusal) job.ledger.save();
  if (job.refusal) {
    const soFar = ` ${report.imported} edits were imported before that; importing again is safe.`;
    return refuse(job.refusal.code, job.refusal.message + (report.imported > 0 ? soFar : ""));
  }
  if (signal?.aborted) return succeed(report);
  const found = report.imported + report.skipped + report.rejected_count + report.unreadable.length;
  const isEmpty = found === 0 && Object.keys(report.logs).length === 0 && given !== null && isFolder(given);
  return isEmpty ? refuse("ERR_BAD_INPUT", `${given} holds no agent's log, and no file of edits.`) : succeed(report);
}

/** A followed log may be missing for a moment, while it is rotated. */
function isFolder(given: string): boolean {
  return fs.statSync(given, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

async function importOnce(job: ImportJob, source: ImportSource, logs: LogFiles): Promise<void> {
  if ("stream" in source) return (await importStream(job, source.stream, source))?.end();
  if ("object" in source) return importObject(job, source.object, source.name);
  if ("path" in source && !isFolder(source.path)) return logs.import(source.path, {});

  const found = "path" in source ? filesIn(source.path) : logsIn(source, job.workspace.root);
  job.edits = found.filter(({ file }) => !logs.knows(file)).length;
  await logs.keepOnly(found.map(({ file }) => file));
  const traceFolders = new Map<string, boolean>();
  for (const { file, agent } of found) {
    const isAmongTraces = (): boolean => {
      const folder = path.dirname(file);
      if (!traceIdOfFile(path.basename(file))) return false;
      if (!traceFolders.has(folder)) traceFolders.set(folder, holdsTraces(folder));
      return traceFolders.get(folder) === true;
    };
    await job.pause();
    await logs.import(file, { isFound: true, isAmongTraces, agent }).catch((error) => job.blame(file, error));
  }
}

type Found = { file: string; agent?: Agent };

/** A database has its snapshots beside it, so it tells more than an export of the same session, and comes first. */
function filesIn(folder: string): Found[] {
  const files = filesUnder(path.resolve(folder));
  return files.sort((a, b) => Number(b.endsWith(".db")) - Number(a.endsWith(".db"))).map((file) => ({ file }));
}

function logsIn({ agents, home = os.homedir(), env = process.env }: UsualPlaces, root: string): Found[] {
  const logsAt = (place: string): string[] =>
    statsAt(place)?.isFile() ? [place] : filesUnder(place).filter((file) => /\.jsonl?(\.zst)?$/.test(file));
  return agents.flatMap(agentsNamed).flatMap((agent) => {
    const files = agent.places(root, home, env).flatMap(logsAt);
    return files.map((file) => ({ file, agent }));
  });
}

/** Regular files, by name. Links are not followed, and nothing that may hold a secret is opened. */
function filesUnder(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    if (isProtectedPath(entry.name) || SKIPPED_FOLDERS.has(entry.name)) return [];
    const found = path.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(found) : entry.isFile() ? found : [];
  });
}
