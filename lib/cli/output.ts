import { createColors } from "picocolors";
import { escapeHiddenControls, shorten } from "../protocol/unicode";

const QUIET_FOR_MS = 1000;
/** A log gets a line now and then, where a terminal gets one line that changes. */
const LOG_EVERY_MS = 5000;
const REDRAW_EVERY_MS = 100;

const { FORCE_COLOR, NO_COLOR, TERM } = process.env;

// picocolors would also colour piped output whenever CI is set.
export const colors = createColors(
  !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb"),
);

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

/** A text from a trace, as one cell of a list. */
export function oneLine(text: string): string {
  return shorten(printable(text.replace(/[\r\n\t]+/g, " ")), 160);
}

/** A word of a command that we suggest. It may come from a model, so nothing is left for the shell to expand. */
export function quoted(word: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Progress on stderr, once the work has taken a second. */
export function progressLine(label: string): { show(progress: { done: number; total?: number }): void; clear(): void } {
  const isTerminal = process.stderr.isTTY === true;
  let nextAt = performance.now() + QUIET_FOR_MS;
  let isLineOpen = false;
  return {
    show({ done, total }): void {
      if (performance.now() < nextAt || done === total) return;
      const line = `${label}: ${[done, ...(total ? [total] : [])].map((count) => count.toLocaleString("en-US")).join(" of ")}`;
      if (isTerminal) process.stderr.write(`\r${line}\x1b[K`);
      else printAside(line);
      isLineOpen = isTerminal;
      nextAt = performance.now() + (isTerminal ? REDRAW_EVERY_MS : LOG_EVERY_MS);
    },
    clear(): void {
      if (isLineOpen) process.stderr.write("\r\x1b[K");
    },
  };
}
