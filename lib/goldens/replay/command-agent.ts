import { spawn } from "node:child_process";
import { decodeDocument } from "../../protocol/decode-document";
import { MAX_REPLY_BYTES } from "../../protocol/limits";
import { type Result, refuse, succeed } from "../../protocol/result";
import { reasonOf } from "../../system/system-error";
import { endGroup } from "../../workspace/check/run-check";

/** UTF-16 takes twice the room; the parser applies the exact limit. */
const MAX_OUTPUT_BYTES = 2 * MAX_REPLY_BYTES + 2;

export interface UserCommand {
  /** The user's own words. Nothing in a golden or a trace is ever part of it. */
  command: string;
  cwd: string;
  env?: NodeJS.ProcessEnv;
  timeoutSec: number;
  signal?: AbortSignal;
  /** Without this, its error output goes to ours. */
  onStderr?: (text: string) => void;
}

interface Ended {
  /** The exit code, or the signal that ended it. */
  exit: number | string | null;
  stdout: Buffer;
}

/** Asks an agent that is a shell command: the task goes to its stdin as JSON, and its stdout is the reply. */
export async function askAgent(agent: UserCommand, task: object): Promise<Result<string>> {
  const ended = await runWithJson("agent", agent, task);
  if (!ended.ok) return ended;
  const { exit, stdout } = ended.value;
  return exit === 0 ? decodeDocument(stdout) : refuse("ERR_LLM_BAD_RESPONSE", `The agent ended with ${exit}.`);
}

/** Runs a command with a value on its stdin. A refusal calls the command by its `role`. */
export function runWithJson(role: string, command: UserCommand, input: object): Promise<Result<Ended>> {
  return new Promise((resolve) => start(role, command, input, resolve));
}

function start(role: string, given: UserCommand, input: object, answer: (ended: Result<Ended>) => void): void {
  const { command, cwd, env, timeoutSec, signal } = given;
  const detached = process.platform !== "win32";
  const child = spawn(command, { cwd, env, shell: true, detached, stdio: "pipe" });
  child.stderr.setEncoding("utf8").on("data", given.onStderr ?? ((text: string) => process.stderr.write(text)));
  const chunks: Buffer[] = [];
  let size = 0;

  function finish(ended: Result<Ended>): void {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    child.stdout.destroy();
    child.stderr.destroy();
    answer(ended);
  }
  function stop(why: string): void {
    endGroup(child, "SIGKILL");
    finish(refuse("ERR_LLM_BAD_RESPONSE", `The ${role} ${why}.`));
  }
  const cancel = (): void => stop("was cancelled");
  const timer = setTimeout(() => stop(`took over ${timeoutSec} s (PAPAYU_CHECK_TIMEOUT_SEC)`), timeoutSec * 1000);
  signal?.addEventListener("abort", cancel);

  child.once("error", (error) => stop(`could not be started: ${reasonOf(error)}`));
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) stop("printed more than a reply may have");
  });
  child.once("close", (code, killedBy) => finish(succeed({ exit: code ?? killedBy, stdout: Buffer.concat(chunks) })));
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(input)}\n`);
}
