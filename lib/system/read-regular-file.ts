import { createHash } from "node:crypto";
import fs from "node:fs";
import { quietly } from "./system-error";

type FileRead = { stats: fs.Stats } & ({ type: "file"; bytes: Buffer } | { type: "too_large" } | { type: "other" });

const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;
const READ_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;

/**
 * Reads a file only if it is a regular one within the limit. A link is not followed, and a FIFO or a device is not
 * opened: that alone can block, or have effects. Throws if nothing is there or it can't be read.
 */
export function readRegularFile(file: string, maxBytes: number): FileRead {
  const refusal = refuseToRead(fs.lstatSync(file), maxBytes);
  if (refusal) return refusal;
  // The flags and the second look cover a file that is swapped between the two calls.
  const descriptor = fs.openSync(file, READ_FLAGS);
  try {
    const stats = fs.fstatSync(descriptor);
    return refuseToRead(stats, maxBytes) ?? { type: "file", bytes: fs.readFileSync(descriptor), stats };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A file of any size, piece by piece. Each piece is overwritten by the next. */
export function* chunksOf(file: string): Generator<Buffer> {
  const chunk = Buffer.allocUnsafe(1024 * 1024);
  const descriptor = fs.openSync(file, READ_FLAGS);
  try {
    for (let size = fs.readSync(descriptor, chunk); size > 0; size = fs.readSync(descriptor, chunk)) {
      yield chunk.subarray(0, size);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The SHA-256 of a file of any size, or of its first bytes. */
export function hashLargeFile(file: string, length = Number.POSITIVE_INFINITY): string {
  const hash = createHash("sha256");
  let left = length;
  for (const chunk of chunksOf(file)) {
    hash.update(chunk.subarray(0, left));
    left -= chunk.length;
    if (left <= 0) break;
  }
  return hash.digest("hex");
}

/** The bytes of a regular file within the limit, or null for anything else, for callers that just skip it. */
export function readIfRegular(file: string, maxBytes: number): Buffer | null {
  const read = quietly(() => readRegularFile(file, maxBytes));
  return read?.type === "file" ? read.bytes : null;
}

function refuseToRead(stats: fs.Stats, maxBytes: number): FileRead | null {
  if (!stats.isFile()) return { type: "other", stats };
  return stats.size > maxBytes ? { type: "too_large", stats } : null;
}
