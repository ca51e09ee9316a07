// Where edits come from: a stream, a file, a folder, or the agents' usual places. Whatever it is, it is only ever read.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { isProtectedPath } from "../../protocol/paths";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { namesIn } from "../../system/list-folder";
import { reasonOf } from "../../system/system-error";
import { holdsTraces } from "../../traces/misplaced-traces";
import { traceIdOfFile } from "../../traces/read-trace";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import type { Agent } from "../agent";
import { GitObjects } from "../rebuild/git-objects";
import { agentsNamed } from "../table";
import { importObject } from "./copy-traces";
import type { LogImports } from "./import-log";
import { emptyReport, type ImportReport } from "./import-report";
import { importStream, type StreamSource } from "./import-stream";
import { Ledger } from "./ledger";
import { LogFiles } from "./log-files";

const TURN_MS = 25;
const POLL_MS = 1000;
const SKIPPED_FOLDERS = new Set(["node_modules", "snapshot"]);

export type ImportSource =
  | ({ stream: AsyncIterable<Uint8Array> } & Pick<StreamSource, "name" | "isFound" | "isAmongTraces" | "changedAt">)
  /** One of the texts that traces name. */
  | { object: AsyncIterable<Uint8Array>; name: string }
  | { path: string }
  /** This workspace's logs, wherever these agents keep them. */
  | { agents: readonly string[]; home?: string; env?: NodeJS.ProcessEnv };

export interface ImportOptions {
  onProgress?: (soFar: ImportReport) => void;
  /** Ends the import in good order, with the report so far. */
  signal?: AbortSignal;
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
  try {
    if ("path" in source) fs.accessSync(source.path, fs.constants.R_OK);
  } catch (error) {
    return refuse("ERR_BAD_INPUT", `Could not open ${"path" in source && source.path}: ${reasonOf(error)}.`);
  }
  let turnEndsAt = 0;
  const job: LogImports = {
    git: new GitObjects(workspace.root),
    ledger: new Ledger(workspace),
    workspace,
    settings,
    report: emptyReport(),
    pause() {
      signal?.throwIfAborted();
      if (performance.now() < turnEndsAt) return;
      onProgress?.(job.report);
      turnEndsAt = performance.now() + TURN_MS;
      return nextTurn();
    },
  };
  const stopped = (why: string): string =>
    `${why} ${job.report.imported} edits were imported before that; importing again is safe.`;

  const logs = new LogFiles(job, follow !== undefined);

  try {
    let done = await importOnce(job, source, logs);
    job.ledger.save();
    for (let told = -1; follow && done.ok; ) {
      if (job.report.imported > told) follow(job.report);
      told = job.report.imported;
      job.git.close();
      await sleep(pollMs, null, { signal });
      // A file may be read again from its start, so only its new traces are news.
      const { imported, failed, damaged, ...before } = job.report;
      Object.assign(job.report, { ...emptyReport(), imported, failed, damaged });
      done = await importOnce(job, source, logs).finally(() => Object.assign(job.report, before));
    }
    if (!done.ok) return job.report.imported > 0 ? refuse(done.code, stopped(done.message)) : done;
    if (!follow && "path" in source && isEmpty(job.report) && statsAt(path.join(source.path, "."))?.isDirectory()) {
      return refuse("ERR_BAD_INPUT", `${source.path} holds no agent's log, and no file of edits.`);
    }
  } catch (error) {
    if (!signal?.aborted) return refuse("ERR_IO", stopped(`Reading stopped: ${reasonOf(error)}.`));
  } finally {
    await logs.close();
    job.git.close();
    job.ledger.save();
  }
  return succeed(job.report);
}

function isEmpty({ imported, skipped, rejected_count, logs, unreadable }: ImportReport): boolean {
  return imported + skipped + rejected_count + Object.keys(logs).length + unreadable.length === 0;
}

async function importOnce(job: LogImports, source: ImportSource, logs: LogFiles): Promise<Result<void>> {
  if ("stream" in source) return importStream(job, source.stream, { ...source, file: null });
  if ("object" in source) return importObject(job, source.object, source.name);
  // A followed log may be missing for a moment, while it is rotated.
  if ("path" in source && !fs.statSync(source.path, { throwIfNoEntry: false })?.isDirectory()) {
    return logs.import(source.path, {});
  }
  const looked = new Map<string, boolean>();
  const isAmongTraces = (file: string): boolean => {
    const folder = path.dirname(file);
    if (!traceIdOfFile(path.basename(file))) return false;
    if (!looked.has(folder)) looked.set(folder, holdsTraces(folder));
    return looked.get(folder) === true;
  };
  const found = filesOf(source, job.workspace);
  const kept = await logs.keepOnly(found.map(({ file }) => file));
  if (!kept.ok) return kept;
  for (const { file, agent } of found) {
    await job.pause();
    const from = { isFound: true, isAmongTraces: () => isAmongTraces(file), agent };
    const done = await logs.import(file, from).catch(async (error) => {
      // A cancelled import is no fault of the file's, and this throws again.
      await job.pause();
      job.report.unreadable.push({ file, reason: reasonOf(error) });
    });
    if (done && !done.ok) return done;
  }
  return succeed(undefined);
}

function filesOf(
  source: Exclude<ImportSource, { stream: unknown } | { object: unknown }>,
  { root }: Workspace,
): { file: string; agent?: Agent }[] {
  if ("path" in source) {
    // A database has its snapshots beside it, so it tells more than an export of the same session.
    const files = filesUnder(path.resolve(source.path)).sort(
      (a, b) => Number(b.endsWith(".db")) - Number(a.endsWith(".db")),
    );
    return files.map((file) => ({ file }));
  }
  const { agents, home = os.homedir(), env = process.env } = source;
  return agents.flatMap(agentsNamed).flatMap((agent) =>
    agent
      .places(root, home, env)
      .flatMap((place) =>
        statsAt(place)?.isFile() ? place : filesUnder(place).filter((file) => /\.jsonl?(\.zst)?$/.test(file)),
      )
      .map((file) => ({ file, agent })),
  );
}

/** Regular files, by name. Links are not followed, and nothing that may hold a secret is opened. */
function filesUnder(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => !isProtectedPath(name) && !SKIPPED_FOLDERS.has(name))
    .sort()
    .flatMap((name) => {
      const found = path.join(folder, name);
      const stats = statsAt(found);
      return stats?.isDirectory() ? filesUnder(found) : stats?.isFile() ? found : [];
    });
}
