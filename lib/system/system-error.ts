import { getSystemErrorMap } from "node:util";
import { messageOf, type Result, refuse, succeed } from "../protocol/result";

/** What a call answers where nothing lies at its path. */
export const MISSING = ["ENOENT", "ENOTDIR"];

/** The code of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Makes a system call, and gives the code if it fails in one of the ways that are expected. Any other is thrown. */
export function errnoFrom(call: () => unknown, expected: readonly string[]): string | undefined {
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
  return MISSING.includes(errnoOf(error) ?? "");
}

/** "permission denied (EACCES)". Node's own message would add the call's name and an absolute path. */
export function reasonOf(error: unknown): string {
  const code = errnoOf(error);
  const known = [...getSystemErrorMap().values()].find(([name]) => name === code);
  return known ? `${known[1]} (${code})` : messageOf(error);
}

/** What some work on files gives, or undefined if it fails in any way. For where a failure needs no answer. */
export function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** What some work on files gives, or the refusal "Could not `doing`: its reason." */
export function tryTo<T>(doing: string, work: () => T): Result<T> {
  try {
    return succeed(work());
  } catch (error) {
    return refuse("ERR_IO", `Could not ${doing}: ${reasonOf(error)}.`);
  }
}
