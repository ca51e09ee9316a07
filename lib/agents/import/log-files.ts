// Imports files, each only as far as it is new: to this import, which may be following them, or to an earlier one.
import fs from "node:fs";
import path from "node:path";
import type { ImportJob, Origin } from "./import-job";
import type { LogImport } from "./import-log";
import { importStream } from "./import-stream";
import { JUDGEMENT } from "./record-edits";

/** Each holds its session's files in memory. A log beyond these is read from its start when it next grows. */
const MAX_FOLLOWED = 16;
const IN_USE_MS = 7 * 86_400_000;
const CHUNK_BYTES = 256 * 1024;
const SEAL_BYTES = 256;
const NEWLINE = 0x0a;

export class LogFiles {
  readonly #stamps = new Map<string, string>();
  readonly #followed = new Map<string, { tail: Tail; log: LogImport }>();

  constructor(
    private readonly job: ImportJob,
    private readonly follows: boolean,
  ) {}

  knows(file: string): boolean {
    return this.#stamps.has(file);
  }

  async import(file: string, from: Origin): Promise<void> {
    const [earlier, stamp, followed] = [this.#stamps.get(file), stampOf(file), this.#followed.get(file)];
    this.#stamps.set(file, stamp);
    // A last row with no line break after it may be whole. It is read once the file has fallen quiet.
    if (stamp === earlier)
      return followed?.tail.endsWithinRow ? this.#finish(file) : followed?.log.session?.saveStory();
    const { report } = this.job;
    if (earlier !== undefined) report.unreadable = report.unreadable.filter((each) => each.file !== file);
    // A file that was moved away is still open here, and may have last rows.
    if (followed?.tail.isIntact()) {
      await followed.log.readOn(followed.tail.bytes());
      if (followed.tail.isAt(file)) return followed.log.session?.save();
    }
    await this.#finish(file);
    // A rotated log may be missing for a moment, or start with rows that don't yet tell whose it is.
    if (!this.follows || stamp !== "") await this.#open(file, stamp, { isFound: earlier !== undefined, ...from });
  }

  /** Ends the reading of the followed files that are no longer among these. */
  async keepOnly(files: string[]): Promise<void> {
    for (const [file, { tail, log }] of this.#followed) {
      if (files.includes(file)) continue;
      await log.readOn(tail.bytes());
      await this.#finish(file);
    }
  }

  /** For the end of an import, which may have been cancelled. All that was read is stored already. */
  async close(): Promise<void> {
    for (const file of this.#followed.keys()) await this.#finish(file).catch(() => {});
  }

  async #open(file: string, fileStamp: string, from: Origin): Promise<void> {
    const { job } = this;
    const stats = fs.statSync(file);
    const changedAt = stats.mtimeMs;
    // A pipe has no size, and can be read only once.
    if (!stats.isFile()) return (await importStream(job, fs.createReadStream(file), { ...from, changedAt }))?.end();

    const hasRepository = fs.existsSync(path.join(job.workspace.root, ".git"));
    const stamp = [fileStamp, JUDGEMENT, job.settings.trace_raw, hasRepository, from.agent?.name].join(" ");
    const realPath = fs.realpathSync(file);
    // A log that is in use is opened in any case, so that its next row finds its reader waiting.
    const isInUse = this.follows && Date.now() - changedAt < IN_USE_MS;
    if (!isInUse && job.ledger.recount(realPath, stamp)) return;

    const tail = new Tail(fs.openSync(file, "r"), changedAt);
    try {
      const log = await importStream(job, tail.bytes(), { ...from, file: realPath, changedAt });
      if (isInUse && log?.canReadOn && tail.isPlain) return await this.#follow(file, tail, log);
      await log?.end();
      if (log && !isInUse) job.ledger.note(realPath, stamp, log.summary);
    } finally {
      if (!this.#followed.has(file)) tail.close();
    }
  }

  async #follow(file: string, tail: Tail, log: LogImport): Promise<void> {
    await log.session?.save();
    const [oldest] = [...this.#followed].sort(([, a], [, b]) => a.tail.changedAt - b.tail.changedAt);
    if (oldest && this.#followed.size === MAX_FOLLOWED) await this.#finish(oldest[0]);
    this.#followed.set(file, { tail, log });
  }

  async #finish(file: string): Promise<void> {
    const followed = this.#followed.get(file);
    this.#followed.delete(file);
    followed?.tail.close();
    await followed?.log.end();
  }
}

/** Empty for a file that is not there. SQLite puts what is new in a file beside the database. */
function stampOf(file: string): string {
  const stats = [file, `${file}-wal`].flatMap((name) => fs.statSync(name, { throwIfNoEntry: false }) ?? []);
  return stats.map(({ size, mtimeMs, ctimeMs, ino }) => `${size} ${mtimeMs} ${ctimeMs} ${ino}`).join();
}

/** An open file, and how far it has been read. */
class Tail {
  /** It is neither compressed nor UTF-16, so bytes that are added can be read by themselves. */
  isPlain = true;
  #offset = 0;
  /** The last bytes that were read. A file that no longer has them there has been cut or written over. */
  #seal: Buffer = Buffer.alloc(0);

  constructor(
    private readonly descriptor: number,
    public changedAt: number,
  ) {}

  /** Up to the file's end as it is now, so that one which never falls quiet still has an end. */
  async *bytes(): AsyncGenerator<Uint8Array> {
    const { size, mtimeMs } = fs.fstatSync(this.descriptor);
    this.changedAt = mtimeMs;
    while (this.#offset < size) {
      const chunk = this.#read(this.#offset, Math.min(CHUNK_BYTES, size - this.#offset));
      if (chunk.length === 0) return;
      if (this.#offset === 0) this.isPlain = ![0x28, 0xfe, 0xff].includes(chunk.readUInt8());
      this.#offset += chunk.length;
      this.#seal = Buffer.from(chunk.subarray(-SEAL_BYTES));
      yield chunk;
    }
  }

  get endsWithinRow(): boolean {
    return this.#seal.at(-1) !== NEWLINE;
  }

  isIntact(): boolean {
    return this.#read(this.#offset - this.#seal.length, this.#seal.length).equals(this.#seal);
  }

  isAt(file: string): boolean {
    return fs.fstatSync(this.descriptor).ino === fs.statSync(file, { throwIfNoEntry: false })?.ino;
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }

  #read(position: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(this.descriptor, buffer, 0, length, position));
  }
}
