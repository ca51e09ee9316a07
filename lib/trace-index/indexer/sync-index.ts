import { setImmediate, setTimeout } from "node:timers/promises";
import { type Result, refuse, succeed } from "../../protocol/result";
import { isProcessAlive } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";
import { discardIndexFile, identityOf, indexFailure, isCorruption, lockIndex } from "../index-file";
import { IndexWriter, type Progress } from "./index-writer";
import { NONE_UNLISTED, type Scan, scanFolder, statStories, statTraces } from "./scan-folder";

export interface IndexCounts {
  indexed: number;
  unreadable: number;
}

interface SyncOptions {
  /** Start from an empty index. */
  rebuild?: boolean;
  /** Also told of another process's progress, while this one waits for it. */
  onProgress?: (progress: Progress) => void;
}

interface Work extends Scan {
  /** The sessions whose stories have come, changed or gone. */
  sessions: string[];
}

const STALLED_AFTER_MS = 60_000;
const TRIES = 4;

/** Brings the index up to date with the folder, in this process. */
export async function syncIndex(ws: Workspace, options: SyncOptions = {}): Promise<Result<IndexCounts>> {
  const syncer = new IndexSyncer(ws, options);
  try {
    if (options.rebuild) discardIndexFile(ws, identityOf(ws));
    return await syncer.sync();
  } catch (error) {
    return indexFailure(ws, error);
  } finally {
    syncer.close();
  }
}

/** Keeps the index in step with the folder, and keeps it open between calls. */
export class IndexSyncer {
  #writer: IndexWriter | null = null;

  constructor(
    private readonly ws: Workspace,
    private readonly options: SyncOptions = {},
  ) {}

  /** Reads what has changed in the whole folder or, where ids are given, reads those files again. */
  async sync(ids?: string[]): Promise<Result<IndexCounts>> {
    for (let tried = 1; ; tried++) {
      let identity: string | null = null;
      try {
        if (this.isReplaced()) this.close();
        const isStart = this.#writer === null;
        this.#writer ??= new IndexWriter(this.ws);
        identity = this.#writer.identity;
        const result = await this.#syncOnce(this.#writer, isStart ? undefined : ids);
        if (this.isReplaced()) throw new Error("it keeps being deleted");
        return result;
      } catch (error) {
        const isCorrupt = isCorruption(error);
        const worthRetrying = isCorrupt || identityOf(this.ws) !== identity || identity === null;
        this.close();
        if (!worthRetrying || tried === TRIES) return indexFailure(this.ws, error);
        if (isCorrupt) discardIndexFile(this.ws, identity);
      }
    }
  }

  /** Whether the index that this has open has been deleted or replaced. */
  isReplaced(): boolean {
    return this.#writer !== null && this.#writer.identity !== identityOf(this.ws);
  }

  close(): void {
    this.#writer?.close();
    this.#writer = null;
  }

  async #syncOnce(writer: IndexWriter, ids: string[] | undefined): Promise<Result<IndexCounts>> {
    const { revision } = writer.state();
    let work = await this.#findWork(writer, ids);
    if (work) {
      const release = await this.#acquireWriteLock(writer);
      if (!release)
        return refuse("ERR_BUSY", "Another process holds the index and makes no progress. End or resume it.");
      try {
        if (writer.state().revision !== revision) work = await this.#findWork(writer, ids);
        if (work) await this.#record(writer, work);
      } finally {
        release();
      }
    }
    const { problem } = writer.state();
    return problem === null ? succeed(writer.counts()) : refuse("ERR_UNREADABLE", problem);
  }

  /** Null where the index is up to date. That takes no lock, so commands and servers rarely wait for each other. */
  async #findWork(writer: IndexWriter, ids: string[] | undefined): Promise<Work | null> {
    const state = writer.state();
    if (ids && state.filled)
      return { changed: statTraces(this.ws, ids), unlisted: NONE_UNLISTED, problem: state.problem, sessions: [] };
    const { changed, unlisted, problem } = scanFolder(this.ws, writer);
    const died = new Set(writer.running().flatMap(([id, pid]) => (isProcessAlive(Number(pid)) ? [] : id)));
    for (const { id } of changed) died.delete(id);
    const isSettled = state.filled && state.done === state.total && state.problem === problem;
    const sessions = [...(await this.#changedStories(writer)), ...writer.staleSessions(1)];
    if (changed.length + unlisted.count + died.size + sessions.length === 0 && isSettled) return null;
    return { changed: changed.concat(statTraces(this.ws, [...died])), unlisted, problem, sessions };
  }

  async #changedStories(writer: IndexWriter): Promise<string[]> {
    const unseen = new Map<number | null, string>(writer.storyStamps());
    const changed = statStories(this.ws).flatMap(({ id, stamp }) => (unseen.delete(stamp) ? [] : id));
    const { sessionsOfStories } = changed.length > 0 ? await import("./update-sessions") : {};
    return [...unseen.values(), ...(sessionsOfStories?.(this.ws, changed) ?? [])];
  }

  async #acquireWriteLock(writer: IndexWriter): Promise<(() => void) | null> {
    let lastChange = { revision: -1, at: 0 };
    for (;;) {
      const release = lockIndex(this.ws, "write", 0);
      if (release) return release;
      if (this.isReplaced()) throw new Error("it keeps being replaced");
      const { revision, done, total } = writer.state();
      if (revision !== lastChange.revision) lastChange = { revision, at: performance.now() };
      else if (performance.now() - lastChange.at > STALLED_AFTER_MS) return null;
      if (done < total) this.options.onProgress?.({ done, total });
      await setTimeout(50);
    }
  }

  async #record(writer: IndexWriter, { changed, unlisted, problem, sessions }: Work): Promise<void> {
    // Loaded on demand: a command that finds nothing new should not wait for the schemas and the parsers.
    const [{ readInBatches }, { updateSessions }] = [
      await import("./read-in-batches"),
      await import("./update-sessions"),
    ];
    writer.markStale(sessions);
    const progress = { done: 0, total: unlisted.count + changed.length };
    for (const groups of [unlisted.pages, [changed]]) {
      for (const files of groups) {
        for (const batch of readInBatches(this.ws, files)) {
          progress.done = Math.min(progress.done + batch.length, progress.total);
          writer.write(batch, progress, problem);
          this.options.onProgress?.({ ...progress });
          await setImmediate();
          if (this.isReplaced()) return;
        }
      }
    }
    // The total was counted beforehand, and a file that is listed twice puts it out.
    if (progress.done < progress.total || progress.total === 0) {
      writer.write([], { ...progress, done: progress.total }, problem);
    }
    await updateSessions(this.ws, writer);
  }
}
