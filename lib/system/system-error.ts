import { getSystemErrorMap } from "node:util";
import { messageOf } from "../protocol/result";

/** The code of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Makes a system call, and gives the code if it fails in one of the ways that are expected. Any other is thrown. */
export function failureOf(call: () => unknown, expected: readonly string[]): string | undefined {
  try {
    call();
    return undefined;
  } catch (error) {
    if (expected.includes(errnoOf(error) ?? "")) return errnoOf(error);
    throw error;
  }
}

/** Whether a call failed because nothing lies at its path. */
export function isMissing(error: unknown): boolean {
  const code = errnoOf(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/** "permission denied (EACCES)". Node's own message would add the call's name and an absolute path. */
export function reasonOf(error: unknown): string {
  const code = errnoOf(error);
  const known = [...getSystemErrorMap().values()].find(([name]) => name === code);
  return known ? `${known[1]} (${code})` : messageOf(error);
}
