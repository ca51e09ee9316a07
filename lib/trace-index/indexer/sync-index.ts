import { setTimeout } from "node:timers/promises";
import sql from "sql-template-tag";
import { type Result, refuse, succeed } from "../../protocol/result";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { discardIndexFile, identityOf, indexFailure, isCorruption, lockIndex } from "../index-file";
import { IndexWriter, type Progress } from "./index-writer";
import { type Changes, scanFolders } from "./scan-folder";
import { statFile } from "./stat-files";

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
    let changes = await this.#findChanges(writer, ids);
    if (changes) {
      // Loaded on demand: a command that finds nothing new should not wait for the schemas and the parsers.
      const { recordChanges } = await import("./record-changes");
      const release = await this.#acquireWriteLock(writer);
      if (!release)
        return refuse("ERR_BUSY", "Another process holds the index and makes no progress. End or resume it.");
      const onCommit = (progress: Progress): void => {
        this.options.onProgress?.(progress);
        if (this.isReplaced()) throw new Error("it keeps being deleted");
      };
      try {
        if (writer.state().revision !== revision) changes = await this.#findChanges(writer, ids);
        if (changes) await recordChanges(this.ws, writer, changes, onCommit);
      } finally {
        release();
      }
    }
    const { problem } = writer.state();
    if (problem !== null) return refuse("ERR_UNREADABLE", problem);
    const counts = sql`(SELECT count(*) AS files, count(code) AS unreadable FROM files)`;
    const [[files, unreadable] = [0, 0]] = writer.select<[number, number]>("json_array(files, unreadable)", counts);
    return succeed({ indexed: files - unreadable, unreadable });
  }

  /** Null where the index is up to date. That takes no lock, so commands and servers rarely wait for each other. */
  async #findChanges(writer: IndexWriter, ids: string[] | undefined): Promise<Changes | null> {
    const { filled, done, total, problem } = writer.state();
    const folder = dataSubfolder(this.ws, "traces");
    if (ids && filled) return { files: ids.map((id) => statFile(folder, id)), sessions: [], problem };
    const changes = await scanFolders(this.ws, writer);
    const isSettled = filled && done === total && problem === changes.problem;
    return isSettled && changes.files.length + changes.sessions.length === 0 ? null : changes;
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
}
