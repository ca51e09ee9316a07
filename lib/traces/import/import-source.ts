// Where edits come from: a stream, a file, a folder, or the agents' usual places. Whatever it is, it is only ever read.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { isProtectedPath } from "../../protocol/paths";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { reasonOf } from "../../system/system-error";
import type { Workspace } from "../../workspace/workspace";
import type { AgentName } from "../agents/edit-call";
import { namesIn, statsOf } from "../disk-use";
import { importLog, LOG_READERS } from "../logs/import-log";
import { type Log, parseObject } from "../logs/log-reader";
import { GitObjects } from "../logs/rebuild/git-objects";
import { rootAround } from "../logs/rebuild/rebuild-edits";
import { importEdits } from "./import-edits";
import { emptyReport, type Importing, type ImportReport } from "./import-report";
import { asUtf8 } from "./read-lines";

const TURN_MS = 25;
const OPENING_BYTES = 64 * 1024;
const CHUNK_BYTES = 256 * 1024;
const POLL_MS = 1000;
/** A program may take several writes for one entry of its log. */
const SETTLE_MS = 100;
const SKIPPED_FOLDERS = new Set(["node_modules", "snapshot"]);

export type ImportSource =
  /** With `isFound`, a stream that is neither a log nor edits is passed over, as it would be in a folder. */
  | { stream: AsyncIterable<Uint8Array>; isFound?: boolean }
  | { path: string }
  /** This workspace's logs, wherever these agents keep them. */
  | { agents: readonly AgentName[]; home?: string; env?: NodeJS.ProcessEnv };

export interface ImportOptions {
  onProgress?: (soFar: ImportReport) => void;
  /** Ends the import in good order, with the report so far. */
  signal?: AbortSignal;
  /** Keeps reading files as they grow, until the signal. It is given the report after each look that added a trace. */
  follow?: (soFar: ImportReport) => void;
}

/** Makes a trace of each edit in a source that has none yet. It writes no file of the user's. */
export async function importSource(
  workspace: Workspace,
  settings: Settings,
  source: ImportSource,
  { onProgress, signal, follow }: ImportOptions = {},
): Promise<Result<ImportReport>> {
  if (!settings.trace)
    return refuse("ERR_BAD_SETTING", "Tracing is off, so nothing would be kept. Set PAPAYU_TRACE=1.");
  let turnEndsAt = 0;
  const job: Importing = {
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

  try {
    const stamps = new Map<string, string>();
    let done = await importOnce(job, source, stamps);
    const first = structuredClone(job.report);
    for (let told = -1; follow && done.ok; ) {
      if (job.report.imported > told) follow(job.report);
      told = job.report.imported;
      await sleep(POLL_MS, null, { signal });
      // A file that has grown is read again from its start, so only its new traces are news.
      const { imported, failed, damaged } = job.report;
      const again = { ...job, report: { ...emptyReport(), imported, failed, damaged } };
      done = await importOnce(again, source, stamps).finally(() => {
        job.report = {
          ...first,
          imported: again.report.imported,
          failed: again.report.failed,
          damaged: again.report.damaged,
        };
      });
    }
    if (!done.ok) return job.report.imported > 0 ? refuse(done.code, stopped(done.message)) : done;
    if (!follow && "path" in source && isEmpty(job.report) && statsOf(path.join(source.path, "."))?.isDirectory()) {
      return refuse("ERR_BAD_INPUT", `${source.path} holds no agent's log, and no file of edits.`);
    }
  } catch (error) {
    if (!signal?.aborted) return refuse("ERR_IO", stopped(`Reading stopped: ${reasonOf(error)}.`));
  }
  return succeed(job.report);
}

function isEmpty({ imported, skipped, rejected_count, logs, unreadable }: ImportReport): boolean {
  return imported + skipped + rejected_count + Object.keys(logs).length + unreadable.length === 0;
}

/** `stamps` tells which files have been read already, as they are now. */
async function importOnce(job: Importing, source: ImportSource, stamps: Map<string, string>): Promise<Result<void>> {
  const git = new GitObjects(job.workspace.root);
  try {
    if ("stream" in source) return await importStream(job, git, source.stream, { file: null, isFound: source.isFound });
    if ("path" in source) {
      let stats: fs.Stats;
      try {
        stats = fs.statSync(source.path);
        fs.accessSync(source.path, fs.constants.R_OK);
      } catch (error) {
        return refuse("ERR_BAD_INPUT", `Could not open ${source.path}: ${reasonOf(error)}.`);
      }
      if (!stats.isDirectory()) {
        if (!hasChanged(source.path, stamps)) return succeed(undefined);
        return await importStream(job, git, bytesOf(source.path), {
          file: stats.isFile() ? fs.realpathSync(source.path) : null,
        });
      }
    }
    for (const { file, agent } of filesOf(source, job.workspace)) {
      await job.pause();
      if (!hasChanged(file, stamps)) continue;
      const done = await importStream(job, git, bytesOf(file), { file, isFound: true, agent }).catch(async (error) => {
        // A cancelled import is no fault of the file's, and this throws again.
        await job.pause();
        job.report.unreadable.push({ file, reason: reasonOf(error) });
      });
      if (done && !done.ok) return done;
    }
    return succeed(undefined);
  } finally {
    git.close();
  }
}

function bytesOf(file: string): AsyncIterable<Uint8Array> {
  return fs.createReadStream(file, { highWaterMark: CHUNK_BYTES });
}

/** SQLite puts what is new in a file beside the database. */
function hasChanged(file: string, stamps: Map<string, string>): boolean {
  const stats = [file, `${file}-wal`].flatMap((name) => fs.statSync(name, { throwIfNoEntry: false }) ?? []);
  const stamp = stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join();
  const isUnsettled = stamps.has(file) && stats.some(({ mtimeMs }) => Math.abs(Date.now() - mtimeMs) < SETTLE_MS);
  if (stamps.get(file) === stamp || isUnsettled) return false;
  stamps.set(file, stamp);
  return true;
}

function filesOf(
  source: Exclude<ImportSource, { stream: unknown }>,
  { root }: Workspace,
): { file: string; agent?: AgentName }[] {
  if ("path" in source) {
    // A database has its snapshots beside it, so it tells more than an export of the same session.
    const files = filesUnder(path.resolve(source.path)).sort(
      (a, b) => Number(b.endsWith(".db")) - Number(a.endsWith(".db")),
    );
    return files.map((file) => ({ file }));
  }
  const { agents, home = os.homedir(), env = process.env } = source;
  return agents.flatMap((agent) =>
    LOG_READERS[agent]
      .places(root, home, env)
      .flatMap((place) =>
        statsOf(place)?.isFile() ? place : filesUnder(place).filter((file) => /\.jsonl?$/.test(file)),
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
      const stats = statsOf(found);
      return stats?.isDirectory() ? filesUnder(found) : stats?.isFile() ? found : [];
    });
}

interface Origin {
  file: string | null;
  isFound?: boolean;
  /** Only this agent's sessions in this workspace are wanted. */
  agent?: AgentName;
}

async function importStream(
  job: Importing,
  git: GitObjects,
  source: AsyncIterable<Uint8Array>,
  origin: Origin,
): Promise<Result<void>> {
  const { workspace, report } = job;
  const { file, isFound, agent } = origin;
  const chunks = asUtf8(source);
  try {
    const first: Uint8Array[] = [];
    let opening = "";
    for (let size = 0; size < OPENING_BYTES && !startsWithEdit(opening); ) {
      const { done, value } = await chunks.next();
      if (done) break;
      first.push(value);
      size += value.length;
      opening = new TextDecoder().decode(Buffer.concat(first, Math.min(size, OPENING_BYTES)));
    }
    const bytes = (async function* (): AsyncGenerator<Uint8Array> {
      yield* first.splice(0);
      for await (const chunk of chunks) {
        await job.pause();
        yield chunk;
      }
    })();

    const reader = startsWithEdit(opening) ? null : Object.values(LOG_READERS).find((each) => each.recognises(opening));
    if (agent && reader?.agent !== agent) return succeed(undefined);
    if (!reader) {
      if (isFound && !startsWithEdit(opening)) return succeed(undefined);
      return await importEdits(job, bytes, (isFound && file) || undefined);
    }
    const answers = new Set<boolean>();
    const log: Log = {
      opening,
      bytes,
      file,
      root: workspace.root,
      wants(folder) {
        const isWanted = !agent || (folder !== null && rootAround(workspace, folder) !== null);
        answers.add(isWanted);
        return isWanted;
      },
      skipRow() {
        report.unknown_rows += 1;
      },
    };
    const done = await importLog(job, reader, log, git);
    if (answers.has(true) || !agent || agent === "aider")
      report.logs[reader.agent] = (report.logs[reader.agent] ?? 0) + 1;
    return done;
  } finally {
    await chunks.return(undefined);
  }
}

/** Whether the first line is of our own format. One that is too long to be seen whole is known by its `file`. */
function startsWithEdit(opening: string): boolean {
  const [line = ""] = opening.trimStart().split("\n", 1);
  const row = parseObject(line);
  if (!row) return /^\{[^{]*"file"\s*:\s*"/.test(line);
  return "path" in row && ["file", "before", "old_string", "edits", "patch"].some((key) => key in row);
}
