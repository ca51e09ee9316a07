// A lock belongs to one opening of an empty file. So the system frees it when the process dies, however that happens,
// children don't inherit it, and two holders in one process are kept apart too.
import { closeSync, constants, mkdirSync, openSync } from "node:fs";
import path from "node:path";
import { type Result, refuse } from "../protocol/result";
import { libcFunction, UNSUPPORTED } from "./libc";
import { errnoFrom, errnoOf, reasonOf } from "./system-error";

/** How long a second writer waits. */
export const LOCK_WAIT_MS = 10_000;
const RETRY_MS = 20;

/** libuv's flag with which Windows shares a file with nobody. */
const UV_FS_O_EXLOCK = 0x1000_0000;
const [LOCK_EX, LOCK_NB, F_OFD_SETLK, F_WRLCK] = [2, 4, 37, 1];

const flock = libcFunction("int flock(int, int)");
const fcntl = libcFunction("int fcntl(int, int, void *)");

type Release = () => void;

/** Takes the lock on a file, or gives null if it is still held after `blockMs`, for which the whole thread waits. */
export function takeLock(file: string, blockMs = 0): Release | null {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  for (const deadline = Date.now() + blockMs; ; ) {
    const release = tryLock(file);
    if (release || Date.now() >= deadline) return release;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
}

/** Does `work` as the only holder of a folder's lock, or gives ERR_BUSY after `waitMs`, or once `signal` aborts. */
export async function withLock<T>(
  folder: string,
  waitMs: number,
  work: () => Result<T> | Promise<Result<T>>,
  signal?: AbortSignal,
): Promise<Result<T>> {
  const file = path.join(folder, "lock");
  const deadline = Date.now() + waitMs;
  let release: Release | null;
  try {
    // To block would also stop a holder in this very process.
    for (release = takeLock(file); !release && !signal?.aborted && Date.now() < deadline; release = takeLock(file)) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
    }
  } catch (error) {
    return refuse("ERR_IO", `Could not take the workspace's lock, ${file}: ${reasonOf(error)}. No file was changed.`);
  }
  if (!release) return refuse("ERR_BUSY", "Another change is being written or checked in this workspace.");
  try {
    return await work();
  } finally {
    release();
  }
}

function tryLock(file: string): Release | null {
  const isWindows = process.platform === "win32";
  let descriptor: number | undefined;
  const release = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  try {
    descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT | (isWindows ? UV_FS_O_EXLOCK : 0));
    if (!isWindows) lockOpenFile(descriptor);
    return release;
  } catch (error) {
    // Windows refuses to open the file. Elsewhere the lock is refused, and a Samba share does that with EACCES.
    const signsOfHolder = descriptor === undefined ? ["EBUSY"] : ["EAGAIN", "EACCES"];
    release();
    if (signsOfHolder.includes(errnoOf(error) ?? "")) return null;
    throw error;
  }
}

/** On Linux, `flock` would not see the SQLite lock of an earlier release that is still running. */
function lockOpenFile(descriptor: number): void {
  // A `struct flock` starts with its kind, and zeros in the rest mean the whole file.
  const lockWhole = (): number => fcntl(descriptor, F_OFD_SETLK, new Int16Array(16).fill(F_WRLCK, 0, 1));
  if (process.platform !== "linux" || errnoFrom(lockWhole, UNSUPPORTED)) flock(descriptor, LOCK_EX | LOCK_NB);
}
