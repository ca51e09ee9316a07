// The system calls that Node lacks. One native module makes them all, since each that is loaded slows every `apply`.
import path from "node:path";
import type Koffi from "koffi";
import { packageRoot } from "./package-root";

/** What a system, a file system or a sandbox answers that lacks a call or its flag. */
export const UNSUPPORTED = ["ENOSYS", "EINVAL", "ENOTSUP", "EOPNOTSUPP", "EPERM"];

let koffi: typeof Koffi | undefined;

/** A function of the C library, by its declaration. It is loaded at its first call, and throws as Node's own do. */
export function libcFunction(declaration: string): (...given: unknown[]) => number {
  let call: ((...given: unknown[]) => number) | undefined;
  return (...given) => {
    koffi ??= loadKoffi();
    call ??= koffi.load(null).func(declaration);
    const result = call(...given);
    if (result >= 0) return result;
    const errno = koffi.errno();
    // `util.getSystemErrorName` has no name for the EOPNOTSUPP of macOS.
    const names = Object.entries(process.getBuiltinModule("node:os").constants.errno);
    throw systemError(names.find(([, number]) => number === errno)?.[0] ?? `errno ${errno}`);
  };
}

export function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}

/** A native module can't be bundled, so it is loaded by name from the installed package. */
function loadKoffi(): typeof Koffi {
  const { createRequire } = process.getBuiltinModule("node:module");
  return createRequire(path.join(/* turbopackIgnore: true */ packageRoot(), "package.json"))("koffi");
}
