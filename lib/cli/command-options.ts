// Options that mean the same to several commands.
import { existsSync } from "node:fs";
import path from "node:path";
import { tryTo } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import { type CommandContext, fail, must } from "./command-context";

/** The value of `--max-failure-rate`; null where it is not given. */
export function percentageOf(text: string | undefined): number | null {
  if (text === undefined) return null;
  if (/^(\d+\.?\d*|\.\d+)%?$/.test(text) && Number.parseFloat(text) <= 100) return Number.parseFloat(text);
  return fail("ERR_BAD_INPUT", "--max-failure-rate takes a percentage from 0 to 100, such as 2.5.");
}

/** A relative path is the workspace's, as with `git -C`, unless only the current folder has it. */
export function placeOf({ workspace }: CommandContext, given: string): string {
  const isInWorkspace = existsSync(path.resolve(workspace.root, given));
  return isInWorkspace || !existsSync(given) ? given : path.resolve(given);
}

/** Writes the file of `--junit`. If it can't, the command ends, with `report` in its JSON output. */
export function writeReport(file: string, text: string, report: object): void {
  const written = tryTo(`write ${file}`, () => writeAtomically(path.resolve(file), text));
  must(written, report);
}
