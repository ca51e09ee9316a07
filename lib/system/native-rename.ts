// The two kinds of rename that Node lacks: renameat2 on Linux, and renamex_np on macOS.
import fs from "node:fs";
import { getSystemErrorName } from "node:util";
import type Koffi from "koffi";
import { loadNative } from "./package-root";
import { rename } from "./rename-and-remove";
import { errnoOf } from "./system-error";

type Rename = (from: string, to: string, how: "exchange" | "noReplace") => number;

/** What a system, a file system or a sandbox answers that lacks the call or its flag. */
const UNSUPPORTED = new Set(["ENOSYS", "EINVAL", "ENOTSUP", "EOPNOTSUPP", "EPERM"]);
const AT_FDCWD = -100;
/** The number of renameat2, for which musl and older glibc have no function. */
const SYSCALLS: Record<string, number> = { x64: 316, arm64: 276, riscv64: 276, loong64: 276, arm: 382, ia32: 353 };

let loaded: { call: Rename; errno(): number } | null | undefined;

/** Exchanges two names in one step. Where that can't be done, it throws an error that `isUnsupported`. */
export function exchange(a: string, b: string): void {
  nativeRename(a, b, "exchange");
}

/** Renames, or throws `EEXIST`. Where the system can't refuse by itself, the name is looked at just before. */
export function renameIfFree(from: string, to: string): void {
  try {
    nativeRename(from, to, "noReplace");
  } catch (error) {
    if (!isUnsupported(error)) throw error;
    if (fs.lstatSync(to, { throwIfNoEntry: false })) throw systemError("EEXIST");
    rename(from, to);
  }
}

export function isUnsupported(error: unknown): boolean {
  return UNSUPPORTED.has(errnoOf(error) ?? "");
}

function nativeRename(...given: Parameters<Rename>): void {
  if (loaded === undefined) loaded = load();
  if (!loaded) throw systemError("ENOSYS");
  if (loaded.call(...given) !== 0) throw systemError(getSystemErrorName(-loaded.errno()));
}

function load(): typeof loaded {
  const number = process.platform === "linux" ? SYSCALLS[process.arch] : undefined;
  if (number === undefined && process.platform !== "darwin") return null;
  const { load: open, errno } = loadNative<typeof Koffi>("koffi");
  if (number === undefined) {
    const renamex = open(null).func("int renamex_np(const char *, const char *, unsigned int)");
    return { call: (from, to, how) => renamex(from, to, { exchange: 2, noReplace: 4 }[how]), errno };
  }
  const syscall = open(null).func("long syscall(long, long, const char *, long, const char *, long)");
  return {
    call: (from, to, how) => syscall(number, AT_FDCWD, from, AT_FDCWD, to, { exchange: 2, noReplace: 1 }[how]),
    errno,
  };
}

function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}
