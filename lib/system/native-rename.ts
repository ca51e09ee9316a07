// The two kinds of rename that Node lacks: renameat2 on Linux, and renamex_np on macOS.

import { lstatSync } from "node:fs";
import { libcFunction, systemError, UNSUPPORTED } from "./libc";
import { rename } from "./rename-and-remove";
import { errnoFrom } from "./system-error";

const AT_FDCWD = -100;
/** The number of renameat2, for which musl and older glibc have no function. */
const SYSCALLS: Record<string, number> = { x64: 316, arm64: 276, riscv64: 276, loong64: 276, arm: 382, ia32: 353 };

const syscall = libcFunction("long syscall(long, long, const char *, long, const char *, long)");
const renamex = libcFunction("int renamex_np(const char *, const char *, unsigned int)");

/** Gives two files each other's names in one step. Where that can't be done, it throws one of `UNSUPPORTED`. */
export function exchange(a: string, b: string): void {
  renameWith({ linux: 2, darwin: 2 }, a, b);
}

/** Renames, or throws `EEXIST`. Where the system can't refuse by itself, the name is looked at just before. */
export function renameIfFree(from: string, to: string): void {
  if (!errnoFrom(() => renameWith({ linux: 1, darwin: 4 }, from, to), UNSUPPORTED)) return;
  if (lstatSync(to, { throwIfNoEntry: false })) throw systemError("EEXIST");
  rename(from, to);
}

function renameWith(flag: { linux: number; darwin: number }, from: string, to: string): void {
  const number = SYSCALLS[process.arch];
  if (process.platform === "darwin") renamex(from, to, flag.darwin);
  else if (process.platform === "linux" && number) syscall(number, AT_FDCWD, from, AT_FDCWD, to, flag.linux);
  else throw systemError("ENOSYS");
}
