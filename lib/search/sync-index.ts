import { setImmediate, setTimeout } from "node:timers/promises";
import { type Result, refuse, succeed } from "../protocol/result";
import { isProcessAlive, readTrace } from "../traces/read-trace";
import type { Workspace } from "../workspace/workspace";
import { type FileState, indexEntryOf } from "./index-entry";
import { discardIndexFile, identityOf, indexFailure, isDamage, lockIndex } from "./index-file";
import { IndexWriter, type Progress } from "./index-writer";
import { type Sighting, scanFolder, sightFiles } from "./scan-folder";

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

/** A small first batch puts the newest traces on the page at once; large ones are cheaper by the trace. */
const FIRST_BATCH = 250;
const LARGEST_BATCH = 4000;
const LONGEST_BATCH_MS = 1000;
const STALLED_AFTER_MS = 60_000;
const TRIES = 4;

/** Brings the index up to date with the folder, in this process. */
export async function syncIndex(ws: Workspace, options: SyncOptions = {}): Promise<Result<IndexCounts>> {
  const syncer = new IndexSyncer(ws, options.onProgress);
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

  constructor(
    private readonly ws: Workspace,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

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
    let work = this.#findWork(writer, ids);
    if (work) {
      const release = await this.#awaitTurn(writer);
      if (!release)
        return refuse("ERR_BUSY", "Another process holds the index and makes no progress. End or resume it.");
      try {
        if (writer.state().revision !== this.#revision) work = this.#findWork(writer, ids);
        if (work) await this.#record(writer, work.changed, work.problem);
      } finally {
        release();
      }
    }
    const { problem } = writer.state();
    return problem === null ? succeed(writer.counts()) : refuse("ERR_UNREADABLE", problem);
  }

  /** Null where the index is up to date. That takes no lock, so commands and servers rarely wait for each other. */
  #findWork(writer: IndexWriter, ids: string[] | undefined): ReturnType<typeof scanFolder> | null {
    const state = writer.state();
    if (ids && state.filled) {
      // The stamps may be another revision's. They are then loaded at the next scan, and no sooner.
      return { changed: sightFiles(this.ws, ids), problem: state.problem };
    }
    if (state.revision !== this.#revision) {
      this.#stamps = writer.stamps();
      this.#revision = state.revision;
    }
    const { changed, problem } = scanFolder(this.ws, this.#stamps);
    const died = new Set(writer.running().flatMap(([id, pid]) => (isProcessAlive(Number(pid)) ? [] : id)));
    for (const { id } of changed) died.delete(id);
    const isSettled = state.filled && state.done === state.total && state.problem === problem;
    if (changed.length === 0 && died.size === 0 && isSettled) return null;
    return { changed: changed.concat(sightFiles(this.ws, died)), problem };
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
      if (done < total) this.onProgress?.({ done, total });
      await setTimeout(50);
    }
  }

  async #record(writer: IndexWriter, changed: Sighting[], problem: string | null): Promise<void> {
    const wasMirrored = writer.state().revision === this.#revision;
    // Oldest first, so that the newest come off the end.
    const waiting = changed.sort((a, b) => a.modified - b.modified || 0);
    const total = waiting.length;
    let size = FIRST_BATCH;
    do {
      const batch = this.#readBatch(waiting, size);
      const progress = { done: total - waiting.length, total };
      writer.write(batch, progress, problem);
      for (const file of batch) {
        if (file.type === "gone") this.#stamps.delete(file.id);
        else this.#stamps.set(file.id, file.stamp);
      }
      this.onProgress?.(progress);
      size = Math.min(size * 2, LARGEST_BATCH);
      await setImmediate();
    } while (waiting.length > 0 && !this.isDetached());
    if (wasMirrored) this.#revision = writer.state().revision;
  }

  #readBatch(waiting: Sighting[], size: number): FileState[] {
    const batch: FileState[] = [];
    const deadline = performance.now() + LONGEST_BATCH_MS;
    while (batch.length < size && performance.now() < deadline) {
      const sighting = waiting.pop();
      if (!sighting) break;
      batch.push(readFileState(this.ws, sighting));
    }
    return batch;
  }
}

/** The stamp is from before the read, so a file that changes in between is read again by the next scan. */
function readFileState(ws: Workspace, { id, stamp }: Sighting): FileState {
  if (stamp === null) return { type: "gone", id };
  const read = readTrace(ws, id);
  if (read.ok) return { type: "trace", id, stamp, entry: indexEntryOf(read.value.trace) };
  return read.code === "ERR_NOT_FOUND" ? { type: "gone", id } : { type: "unreadable", id, stamp, problem: read };
}
