// What every command is given, and what several have in common.

import { existsSync } from "node:fs";
import path from "node:path";
import { type ErrorCode, missingAdvice } from "../protocol/error-codes";
import type { Problem, Result } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { tryTo } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import { recover } from "../workspace/transaction/recover";
import type { Workspace } from "../workspace/workspace";
import { colors, printAside, printable, printJson } from "./output";

/** 0: done. 1: refused or failed. 2: wrong usage or settings. */
export type ExitCode = 0 | 1 | 2;

export interface CommandContext {
  workspace: Workspace;
  settings: Settings;
  /** `--json`: stdout carries one JSON value and nothing else. */
  json: boolean;
}

const USAGE_CODES: ErrorCode[] = ["ERR_BAD_INPUT", "ERR_BAD_QUERY", "ERR_BAD_SETTING", "ERR_LLM_NOT_CONFIGURED"];
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Carries a problem out of a command, to where `defineCommand` prints it. */
export class CommandFailure extends Error {
  constructor(
    readonly problem: Problem,
    readonly extra?: object,
  ) {
    super(problem.message);
  }
}

/** Ends the command with a problem. `extra` joins the JSON output. */
export function fail(code: ErrorCode, message: string, extra?: object): never {
  throw new CommandFailure({ code, message }, extra);
}

/** A result's value. A refusal ends the command. */
export function must<T>(result: Result<T>, extra?: object): T {
  return result.ok ? result.value : fail(result.code, result.message, extra);
}

/** Gives the exit code that goes with the problem. */
export function printProblem(json: boolean, problem: Problem, extra?: object): ExitCode {
  if (json) printJson({ error_code: problem.code, error_message: problem.message, ...extra });
  printAside(`${colors.red(colors.bold(problem.code))}: ${printable(problem.message)}`);
  if (USAGE_CODES.includes(problem.code)) return 2;
  const advice = missingAdvice(problem);
  if (advice) printAside(colors.dim(advice));
  return 1;
}

/** While `work` runs, Ctrl+C aborts its signal, so that it ends in good order. A second one kills. */
export async function cancellable<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  for (const name of SIGNALS) process.once(name, cancel);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, cancel);
  }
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

/** Rolls back what a crash left half done, and says so. Every command that writes begins with it. */
export async function recoverFirst(workspace: Workspace): Promise<void> {
  for (const { message } of await recover(workspace)) printAside(printable(message));
}
