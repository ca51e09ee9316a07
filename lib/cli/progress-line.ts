import { printAside } from "./command-context";

const QUIET_FOR_MS = 1000;
/** A log gets a line now and then, where a terminal gets one line that changes. */
const LOG_EVERY_MS = 5000;
const REDRAW_EVERY_MS = 100;

export interface ProgressLine {
  show(progress: { done: number; total?: number }): void;
  clear(): void;
}

/** Progress on stderr, once the work has taken a second. */
export function progressLine(label: string): ProgressLine {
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
