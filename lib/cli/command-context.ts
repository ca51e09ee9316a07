import { createColors } from "picocolors";
import type { ErrorCode } from "../protocol/error-codes";
import type { Problem } from "../protocol/result";
import { escapeHiddenControls } from "../protocol/unicode";
import { missingAdvice } from "../run/advice";
import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";

/** 0: done. 1: refused or failed. 2: wrong usage or settings. */
export type ExitCode = 0 | 1 | 2;

export interface CommandContext {
  workspace: Workspace;
  settings: Settings;
  /** `--json`: stdout carries one JSON value and nothing else. */
  json: boolean;
}

const { FORCE_COLOR, NO_COLOR, TERM } = process.env;

// picocolors would also colour piped output whenever CI is set.
export const colors = createColors(
  !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb"),
);

const USAGE_CODES: ReadonlySet<ErrorCode> = new Set([
  "ERR_BAD_INPUT",
  "ERR_BAD_QUERY",
  "ERR_BAD_SETTING",
  "ERR_LLM_NOT_CONFIGURED",
]);

export function printJson(value: unknown): void {
  printLine(JSON.stringify(value, null, 2));
}

export function printLine(text = ""): void {
  process.stdout.write(`${escapeHiddenControls(text)}\n`);
}

/** Progress and asides go to stderr, so that stdout can be piped. */
export function printAside(text: string): void {
  process.stderr.write(`${escapeHiddenControls(text)}\n`);
}

/** Text from a file, a model or a trace, with control characters shown instead of obeyed by the terminal. */
export function printable(text: string): string {
  return escapeHiddenControls(
    text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`),
  );
}

/** A word of a command that we suggest. It may come from a model, so nothing is left for the shell to expand. */
export function quoted(word: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Reports a problem, and gives the exit code that goes with it. `extra` joins the JSON output. */
export function fail(context: { json: boolean }, problem: Problem, extra: object = {}): ExitCode {
  if (context.json) printJson({ error_code: problem.code, error_message: problem.message, ...extra });
  printAside(`${colors.red(colors.bold(problem.code))}: ${printable(problem.message)}`);
  if (USAGE_CODES.has(problem.code)) return 2;
  const advice = missingAdvice(problem);
  if (advice) printAside(colors.dim(advice));
  return 1;
}

/** For a problem with the settings or the folder, whatever its code. */
export function failToStart(context: { json: boolean }, problem: Problem): ExitCode {
  fail(context, problem);
  return 2;
}
