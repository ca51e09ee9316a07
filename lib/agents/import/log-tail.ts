// Following a log costs only its new rows: at the file's end its reader is suspended, and later handed what was added.
import type { FileHandle } from "node:fs/promises";
import fs from "node:fs/promises";

const CHUNK_BYTES = 256 * 1024;
const SEAL_BYTES = 256;
const NEWLINE = 0x0a;

/** An open file, and how far it has been read. */
export class LogTail {
  private offset = 0;
  /** The last bytes that were read. A file that no longer has them there has been replaced. */
  private seal: Buffer = Buffer.alloc(0);
  private resume: ((goesOn: boolean) => void) | null = null;
  private onWait = (): void => {};

  constructor(private readonly handle: FileHandle) {}

  /** Up to the file's end as it is now, so that one which never falls quiet still has an end. A pipe has no size. */
  async *bytes(): AsyncGenerator<Uint8Array> {
    const stats = await this.handle.stat();
    const end = stats.isFile() ? stats.size : Number.POSITIVE_INFINITY;
    while (this.offset < end) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - this.offset));
      const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, stats.isFile() ? this.offset : null);
      if (bytesRead === 0) return;
      this.offset += bytesRead;
      this.seal = Buffer.from(buffer.subarray(Math.max(0, bytesRead - SEAL_BYTES), bytesRead));
      yield buffer.subarray(0, bytesRead);
    }
  }

  /** What is added from now on. Between two parts it waits for `goOn`. */
  async *later(): AsyncGenerator<Uint8Array> {
    while (
      await new Promise<boolean>((resume) => {
        this.resume = resume;
        this.onWait();
      })
    ) {
      yield* this.bytes();
    }
  }

  /** Settles when the reader has used up all that there is. */
  waiting(): Promise<void> {
    return new Promise((resolve) => {
      this.onWait = resolve;
    });
  }

  /** With false, the reader comes to its end. */
  goOn(goesOn: boolean): void {
    this.resume?.(goesOn);
    this.resume = null;
  }

  /** A row with no line break after it may be whole, but is not read before the reader ends. */
  get endsWithinRow(): boolean {
    return this.seal.at(-1) !== NEWLINE;
  }

  /** `replaced` is a file that was cut or written over. A `moved` one is still open here, and may have last rows. */
  async stateAt(file: string): Promise<"same" | "moved" | "replaced"> {
    const { buffer, bytesRead } = await this.handle.read(
      Buffer.alloc(this.seal.length),
      0,
      this.seal.length,
      this.offset - this.seal.length,
    );
    if (bytesRead < this.seal.length || !buffer.equals(this.seal)) return "replaced";
    const [open, named] = await Promise.all([this.handle.stat(), fs.stat(file).catch(() => null)]);
    return open.ino === named?.ino ? "same" : "moved";
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
