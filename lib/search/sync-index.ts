import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { type Result, refuse, succeed } from "../protocol/result";
import { packageRoot } from "../settings/package-root";
import { isProcessAlive } from "../traces/read-trace";
import type { Workspace } from "../workspace/workspace";
import { HelperThread } from "./helper-thread";
import { discardIndexFile, identityOf, indexFailure, isDamage, lockIndex } from "./index-file";
import { IndexWriter, type Progress } from "./index-writer";
import { readInBatches } from "./read-in-batches";
import { type Scan, scanFolder, sightFiles } from "./scan-folder";

export interface IndexCounts {
  indexed: number;
  unreadable: number;
}

interface SyncOptions {
  /** Start from an empty index. */
  rebuild?: boolean;
  /** Also told of another process's progress, while this one waits for it. */
  onProgress?: (progress: Progress) => void;
  /** The bundle of helper-main.ts, if it is not the package's own. */
  helperScript?: string;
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

/** Keeps the index in step with the folder, and remembers between calls what it has seen. */
export class IndexSyncer {
  #writer: IndexWriter | null = null;
  #stamps = new Map<string, number>();
  /** The revision that `#stamps` mirrors. Any other means that another process has written. */
  #revision = -1;
  readonly #helper: HelperThread;

  constructor(
    private readonly ws: Workspace,
    private readonly options: SyncOptions = {},
  ) {
    this.#helper = new HelperThread(options.helperScript ?? join(packageRoot(), "dist", "index-helper.js"));
  }

  /** Reads what has changed in the whole folder or, where ids are given, reads those files again. */
  async sync(ids?: string[]): Promise<Result<IndexCounts>> {
    for (let tried = 1; ; tried++) {
      let identity: string | null = null;
      try {
        if (this.isDetached()) this.close();
        const only = this.#writer ? ids : undefined;
        this.#writer ??= new IndexWriter(this.ws);
        identity = this.#writer.identity;
        const result = await this.#syncOnce(this.#writer, only);
        if (this.isDetached()) throw new Error("it keeps being deleted");
        return result;
      } catch (error) {
        const damaged = isDamage(error);
        const worthRetrying = damaged || identityOf(this.ws) !== identity || identity === null;
        this.close();
        if (!worthRetrying || tried === TRIES) return indexFailure(this.ws, error);
        if (damaged) discardIndexFile(this.ws, identity);
      } finally {
        this.#helper.stop();
      }
    }
  }

  /** Whether the index that this has open has been deleted or replaced. */
  isDetached(): boolean {
    return this.#writer !== null && this.#writer.identity !== identityOf(this.ws);
  }

  close(): void {
    this.#writer?.close();
    this.#writer = null;
    this.#revision = -1;
  }

  async #syncOnce(writer: IndexWriter, ids: string[] | undefined): Promise<Result<IndexCounts>> {
    let work = await this.#findWork(writer, ids);
    if (work) {
      const release = await this.#awaitTurn(writer);
      if (!release)
        return refuse("ERR_BUSY", "Another process holds the index and makes no progress. End or resume it.");
      try {
        if (writer.state().revision !== this.#revision) work = await this.#findWork(writer, ids);
        if (work) await this.#record(writer, work);
      } finally {
        release();
      }
    }
    const { problem } = writer.state();
    return problem === null ? succeed(writer.counts()) : refuse("ERR_UNREADABLE", problem);
  }

  /** Null where the index is up to date. That takes no lock, so commands and servers rarely wait for each other. */
  async #findWork(writer: IndexWriter, ids: string[] | undefined): Promise<Scan | null> {
    const state = writer.state();
    if (ids && state.filled) {
      // The stamps may be another revision's. They are then loaded at the next scan, and no sooner.
      return { changed: sightFiles(this.ws, ids), problem: state.problem };
    }
    const isMirrored = state.revision === this.#revision;
    // A routine poll keeps to one core; a start, which someone waits for, takes two.
    if (!isMirrored) this.#helper.startFor(writer.counts().indexed);
    const loadKnown = (): Map<string, number> => {
      if (!isMirrored) this.#stamps = writer.stamps();
      this.#revision = state.revision;
      return this.#stamps;
    };
    const { changed, problem } = await scanFolder(this.ws, loadKnown, this.#helper);
    const died = new Set(writer.running().flatMap(([id, pid]) => (isProcessAlive(Number(pid)) ? [] : id)));
    for (const { id } of changed) died.delete(id);
    const isSettled = state.filled && state.done === state.total && state.problem === problem;
    if (changed.length === 0 && died.size === 0 && isSettled) return null;
    return { changed: changed.concat(sightFiles(this.ws, [...died])), problem };
  }

  async #awaitTurn(writer: IndexWriter): Promise<(() => void) | null> {
    let lastChange = { revision: -1, at: 0 };
    for (;;) {
      const release = lockIndex(this.ws, "write", 0);
      if (release) return release;
      if (this.isDetached()) throw new Error("it keeps being replaced");
      const { revision, done, total } = writer.state();
      if (revision !== lastChange.revision) lastChange = { revision, at: performance.now() };
      else if (performance.now() - lastChange.at > STALLED_AFTER_MS) return null;
      if (done < total) this.options.onProgress?.({ done, total });
      await setTimeout(50);
    }
  }

  async #record(writer: IndexWriter, { changed, problem }: Scan): Promise<void> {
    const wasMirrored = writer.state().revision === this.#revision;
    const progress = { done: 0, total: changed.length };
    if (changed.length === 0) writer.write([], progress, problem);
    for await (const batch of readInBatches(this.ws, changed, this.#helper)) {
      progress.done += batch.length;
      writer.write(batch, progress, problem);
      for (const file of batch) {
        if (file.type === "gone") this.#stamps.delete(file.id);
        else this.#stamps.set(file.id, file.stamp);
      }
      this.options.onProgress?.({ ...progress });
      await setImmediate();
      if (this.isDetached()) break;
    }
    if (wasMirrored) this.#revision = writer.state().revision;
  }
}
