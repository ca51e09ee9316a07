import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { CheckOutcome } from "../../run/run-state";
import { quietly, reasonOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import { withholdInOutput } from "./output-secrets";
import { userEnvironment } from "./user-environment";

export interface Check {
  command: string;
  timeoutSec: number;
  /** Gets the output as it comes, up to a cap. */
  onOutput?(text: string): void;
  signal?: AbortSignal;
}

/** An exit code, null where a signal or a failure to start ended it, or why we did. */
type Ending = number | null | "timed out" | "cancelled";

const HEAD_CHARS = 8000;
const TAIL_CHARS = 56_000;
const MAX_STREAMED_CHARS = 1_000_000;
/** How long to go on reading after the exit, if a background process still holds the pipe. */
const DRAIN_MS = 200;
/** How long a check that is told to end may clean up. */
const GRACE_MS = 2000;

// Descriptor 3 is a pipe from this process. If it closes before a line comes, we have died, and a watcher ends the
// group: otherwise an orphaned formatter could write while the next start is rolling back.
const WATCHED_SHELL = `( (trap '' TERM; read -r _ <&3 || kill -s KILL 0) >/dev/null 2>&1 & ); exec "$(command -v bash || echo /bin/sh)" -c "$1" 2>&1 3<&-`;

/**
 * Runs a command in the workspace, with bash where there is one, in a process group of its own and with no stdin. It never rejects.
 * The output is stdout and stderr in order, without colours; of a long one, the start and the end.
 */
export async function runCheck(workspace: Workspace, check: Check): Promise<CheckOutcome> {
  const output = collectOutput(check.onOutput);
  const ending = await run(workspace.root, check, output.add).catch((error): Ending => {
    output.add(`The check could not be started: ${reasonOf(error)}.\n`);
    return null;
  });
  return {
    command: check.command,
    passed: ending === 0,
    exit_code: typeof ending === "number" ? ending : null,
    timed_out: ending === "timed out",
    cancelled: ending === "cancelled",
    // From here it goes to a trace and to a model.
    output: withholdInOutput(workspace.root, output.text()),
    rewritten: [],
  };
}

async function run(
  cwd: string,
  { command, timeoutSec, signal }: Check,
  onText: (text: string) => void,
): Promise<Ending> {
  if (signal?.aborted) return "cancelled";
  const child = startShell(cwd, command);
  await once(child, "spawn");
  const [stdout, stderr, watcher] = child.stdio.slice(1) as [Socket, Socket, Socket?];
  const drained = Promise.allSettled(
    [stdout, stderr].map((pipe) => once(pipe.setEncoding("utf8").on("data", onText), "close")),
  );
  watcher?.on("error", () => {});

  let stoppedBy: Ending = null;
  const timers = [setTimeout(() => stop("timed out"), timeoutSec * 1000)];
  const cancel = (): void => stop("cancelled");
  function stop(reason: Ending): void {
    stoppedBy ??= reason;
    endGroup(child, "SIGTERM");
    timers.push(setTimeout(() => endGroup(child, "SIGKILL"), GRACE_MS));
  }
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  const exitCode = await new Promise<number | null>((resolve) => child.once("exit", resolve));
  signal?.removeEventListener("abort", cancel);
  for (const timer of timers) clearTimeout(timer);

  // What a finished check leaves running, such as a build daemon, is its own affair.
  if (stoppedBy) endGroup(child, "SIGKILL");
  watcher?.end("\n");
  // One more turn of the event loop reads what came while a busy process was late for the timer.
  await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false }).then(nextTurn)]);
  for (const pipe of [stdout, stderr]) pipe.off("data", onText).unref();
  return stoppedBy ?? exitCode;
}

function startShell(cwd: string, command: string): ChildProcess {
  const env = userEnvironment();
  if (process.platform === "win32") {
    return spawn(forCmd(command), { cwd, env, shell: true, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] });
  }
  const words = ["-c", WATCHED_SHELL, "sh", command];
  return spawn("/bin/sh", words, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe", "pipe"] });
}

/** cmd.exe reads the slash in `./gradlew` as the start of a switch. */
export function forCmd(command: string): string {
  return command.replace(/(?<=^\s*|[&|]\s*)\.\.?\/[^\s&|]+/g, (program) => program.replaceAll("/", "\\"));
}

/** Signals a child that was started in a process group of its own, and all that it has started. */
export function endGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  // The whole group may have ended already.
  else quietly(() => process.kill(-pid, signal));
}

function collectOutput(onOutput: Check["onOutput"]): { add(chunk: string): void; text(): string } {
  let head = "";
  let tail = "";
  let total = 0;
  return {
    add(chunk: string): void {
      const room = HEAD_CHARS - head.length;
      head += chunk.slice(0, room);
      tail = (tail + chunk.slice(room)).slice(-TAIL_CHARS);
      const streaming = total <= MAX_STREAMED_CHARS;
      total += chunk.length;
      if (streaming) onOutput?.(total <= MAX_STREAMED_CHARS ? chunk : "\n[further output is not streamed]\n");
    },
    text(): string {
      const cut = total - head.length - tail.length;
      return stripVTControlCharacters(head + (cut > 0 ? `\n[${cut} characters left out]\n` : "") + tail).toWellFormed();
    },
  };
}
