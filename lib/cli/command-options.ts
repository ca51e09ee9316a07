// Options that mean the same to several commands.
import { existsSync } from "node:fs";
import path from "node:path";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import { tryTo } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import type { CommandContext } from "./command-context";

/** The value of `--max-failure-rate`; null where it is not given. */
export function percentageOf(text: string | undefined): Result<number | null> {
  if (text === undefined) return succeed(null);
  if (/^(\d+\.?\d*|\.\d+)%?$/.test(text) && Number.parseFloat(text) <= 100) return succeed(Number.parseFloat(text));
  return refuse("ERR_BAD_INPUT", "--max-failure-rate takes a percentage from 0 to 100, such as 2.5.");
}

/** A relative path is the workspace's, as with `git -C`, unless only the current folder has it. */
export function placeOf({ workspace }: CommandContext, given: string): string {
  const isInWorkspace = existsSync(path.resolve(workspace.root, given));
  return isInWorkspace || !existsSync(given) ? given : path.resolve(given);
}

/** Writes the file of `--junit`, and gives the problem if it can't. */
export function writeReport(file: string, text: string): Problem | null {
  const written = tryTo(`write ${file}`, () => writeAtomically(path.resolve(file), text));
  return written.ok ? null : written;
}
