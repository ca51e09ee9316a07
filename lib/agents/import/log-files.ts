// Imports files, each only as far as it is new: to this import, which may be following them, or to an earlier one.
import fs from "node:fs";
import path from "node:path";
import { type Result, succeed } from "../../protocol/result";
import type { LogImport, LogImports } from "./import-log";
import { importStream, type StreamSource } from "./import-stream";
import { LogTail } from "./log-tail";
import { JUDGEMENT } from "./record-edits";

/** Each holds its session's files in memory. A log beyond these is read from its start when it next grows. */
const MAX_FOLLOWED = 16;
const IN_USE_MS = 7 * 86_400_000;

type Finding = Pick<StreamSource, "isFound" | "isAmongTraces" | "agent">;

interface Followed {
  tail: LogTail;
  /** Settles only when the reader has ended. */
  done: Promise<Result<void>>;
  log?: LogImport;
  changedAt: number;
}

export class LogFiles {
  private readonly stamps = new Map<string, string>();
  private readonly followed = new Map<string, Followed>();

  constructor(
    private readonly job: LogImports,
    private readonly follows: boolean,
  ) {}

  /** Whether a file is not as it was when this was last asked. */
  private hasChanged(file: string): boolean {
    // SQLite puts what is new in a file beside the database.
    const stats = [file, `${file}-wal`].flatMap((name) => fs.statSync(name, { throwIfNoEntry: false }) ?? []);
    const stamp = stats.map(({ size, mtimeMs, ctimeMs, ino }) => `${size} ${mtimeMs} ${ctimeMs} ${ino}`).join();
    if (this.stamps.get(file) === stamp) return false;
    this.stamps.set(file, stamp);
    return true;
  }

  async import(file: string, from: Finding): Promise<Result<void>> {
    // A rotated log may start with rows that don't yet tell whose it is.
    const isFound = from.isFound || this.stamps.has(file);
    const hasChanged = this.hasChanged(file);
    const followed = this.followed.get(file);
    if (!hasChanged && followed?.tail.endsWithinRow) return this.finish(file);
    if (!hasChanged) return followed?.log?.saveStory() ?? succeed(undefined);
    if (followed) {
      const state = await followed.tail.stateAt(file);
      const read = state === "replaced" ? succeed(undefined) : await this.readOn(file, followed);
      if (!read.ok || state === "same") return read;
      const finished = await this.finish(file);
      if (!finished.ok) return finished;
    }
    return this.follows && !fs.existsSync(file) ? succeed(undefined) : this.open(file, { ...from, isFound });
  }

  /** Ends the reading of the followed files that are no longer among these. */
  async keepOnly(files: string[]): Promise<Result<void>> {
    for (const [file, followed] of this.followed) {
      if (files.includes(file)) continue;
      const read = await this.readOn(file, followed);
      const finished = read.ok ? await this.finish(file) : read;
      if (!finished.ok) return finished;
    }
    return succeed(undefined);
  }

  /** For the end of an import, which may have been cancelled. All that was read is stored already. */
  async close(): Promise<void> {
    for (const file of [...this.followed.keys()]) await this.finish(file).catch(() => {});
  }

  private async open(file: string, from: Finding): Promise<Result<void>> {
    const { workspace, settings, report, ledger } = this.job;
    const stats = fs.statSync(file);
    const hasRepository = fs.existsSync(path.join(workspace.root, ".git"));
    const stamp = [this.stamps.get(file), JUDGEMENT, settings.trace_raw, hasRepository, from.agent?.name].join(" ");
    const realPath = stats.isFile() ? fs.realpathSync(file) : null;
    // A log that is in use is opened in any case, so that its next row finds its reader waiting.
    const isFollowed = this.follows && realPath !== null && Date.now() - stats.mtimeMs < IN_USE_MS;
    const known = realPath !== null && !isFollowed && ledger.recall(realPath, stamp);
    if (known) {
      if (known.agent) report.logs[known.agent] = (report.logs[known.agent] ?? 0) + 1;
      report.skipped += known.ids.length;
      report.unknown_rows += known.unknown_rows;
      report.unanswered += known.unanswered;
      return succeed(undefined);
    }

    const tail = new LogTail(await fs.promises.open(file));
    const waiting = tail.waiting();
    const followed: Omit<Followed, "done"> = { tail, changedAt: stats.mtimeMs };
    const done = importStream(this.job, tail.bytes(), {
      ...from,
      file: realPath,
      changedAt: stats.mtimeMs,
      ...(isFollowed && { later: tail.later() }),
      onLog: (log) => Object.assign(followed, { log }),
      onEnd: (entry) => realPath !== null && !isFollowed && ledger.note(realPath, { ...entry, stamp }),
    }).finally(() => tail.close());
    this.followed.set(file, Object.assign(followed, { done }));
    const read = await this.settle(file, waiting);
    const [oldest] = [...this.followed].sort(([, a], [, b]) => a.changedAt - b.changedAt);
    return read.ok && oldest && this.followed.size > MAX_FOLLOWED ? this.finish(oldest[0]) : read;
  }

  private readOn(file: string, followed: Followed): Promise<Result<void>> {
    const waiting = followed.tail.waiting();
    followed.changedAt = Date.now();
    followed.tail.goOn(true);
    return this.settle(file, waiting);
  }

  private finish(file: string): Promise<Result<void>> {
    this.followed.get(file)?.tail.goOn(false);
    return this.settle(file, new Promise(() => {}));
  }

  /** Waits until a reader has ended, or has used up the file. Then what it has learnt so far is stored. */
  private async settle(file: string, waiting: Promise<void>): Promise<Result<void>> {
    const followed = this.followed.get(file);
    if (!followed) return succeed(undefined);
    const ended = await Promise.race([
      followed.done.finally(() => this.followed.get(file) === followed && this.followed.delete(file)),
      waiting,
    ]);
    return ended ?? (await followed.log?.save()) ?? succeed(undefined);
  }
}
