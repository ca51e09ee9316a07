import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { stripVTControlCharacters } from "node:util";
import type { CheckOutcome } from "../../run/run-state";
import { reasonOf } from "../../system/system-error";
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
  const { command, signal } = check;
  const output = collectOutput(check.onOutput);
  let stoppedBy: "time" | "user" | null = signal?.aborted ? "user" : null;
  let exitCode: number | null = null;

  async function run(): Promise<void> {
    const child = await startShell(workspace, command);
    const timers = [setTimeout(() => stop("time"), check.timeoutSec * 1000)];
    const cancel = (): void => stop("user");
    function stop(reason: "time" | "user"): void {
      stoppedBy ??= reason;
      endGroup(child, "SIGTERM");
      timers.push(setTimeout(() => endGroup(child, "SIGKILL"), GRACE_MS));
    }
    const pipes = [child.stdout, child.stderr].filter((pipe) => pipe) as Socket[];
    const drained = Promise.all(pipes.map((pipe) => new Promise((resolve) => pipe.once("close", resolve))));
    for (const pipe of pipes) pipe.setEncoding("utf8").on("data", output.add);
    const watcher = child.stdio?.[3] as Socket | undefined;
    watcher?.on("error", () => {});
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    try {
      exitCode = await new Promise((resolve, reject) => child.once("exit", resolve).once("error", reject));
    } finally {
      signal?.removeEventListener("abort", cancel);
      for (const timer of timers) clearTimeout(timer);
    }
    // What a finished check leaves running, such as a build daemon, is its own affair.
    if (stoppedBy) endGroup(child, "SIGKILL");
    watcher?.end("\n");
    await atMost(DRAIN_MS, drained);
    for (const pipe of pipes) pipe.off("data", output.add).unref();
  }

  if (!stoppedBy) await run().catch((error) => output.add(`The check could not be started: ${reasonOf(error)}.\n`));
  return {
    command,
    passed: exitCode === 0 && stoppedBy === null,
    exit_code: stoppedBy ? null : exitCode,
    timed_out: (stoppedBy as string | null) === "time",
    cancelled: stoppedBy === "user",
    // From here it goes to a trace and to a model.
    output: withholdInOutput(workspace.root, output.text()),
    rewritten: [],
  };
}

async function startShell(workspace: Workspace, command: string): Promise<ChildProcess> {
  // Loaded here, because most applies have no check and should start quickly.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const options = { cwd: workspace.root, env: userEnvironment() };
  const child =
    process.platform === "win32"
      ? spawn(forCmd(command), { ...options, shell: true, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] })
      : spawn("/bin/sh", ["-c", WATCHED_SHELL, "sh", command], {
          ...options,
          detached: true,
          stdio: ["ignore", "pipe", "pipe", "pipe"],
        });
  return new Promise((resolve, reject) => child.once("spawn", () => resolve(child)).once("error", reject));
}

/** cmd.exe reads the slash in `./gradlew` as the start of a switch. */
export function forCmd(command: string): string {
  return command.replace(/(?<=^\s*|[&|]\s*)\.\.?\/[^\s&|]+/g, (program) => program.replaceAll("/", "\\"));
}

/** Signals a child that was started in a process group of its own, and all that it has started. */
export function endGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (process.platform !== "win32") process.kill(-pid, signal);
    else process.getBuiltinModule("node:child_process").spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } catch {
    // The whole group has ended already.
  }
}

function atMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    // One more turn of the event loop reads what came while a busy process was late for the timer.
    const timer = setTimeout(() => setImmediate(resolve), milliseconds);
    work.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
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
