import { spawn } from "node:child_process";
import { decodeDocument } from "../../protocol/decode-document";
import { MAX_REPLY_BYTES } from "../../protocol/limits";
import { type Result, refuse } from "../../protocol/result";
import { reasonOf } from "../../system/system-error";
import { endGroup } from "../../workspace/check/run-check";
import type { Agent, AgentTask } from "./test-with-agent";

/** UTF-16 takes twice the room; the parser applies the exact limit. */
const MAX_OUTPUT_BYTES = 2 * MAX_REPLY_BYTES + 2;

export interface AgentCommand {
  /** The user's own, from the command line. Nothing in a golden is ever part of it. */
  command: string;
  cwd: string;
  timeoutSec: number;
  signal?: AbortSignal;
}

/** An agent that is a shell command: the task goes to its stdin as JSON, and its stdout is the reply. */
export function commandAgent(agent: AgentCommand): Agent {
  return (task) => new Promise((resolve) => ask(agent, task, resolve));
}

function ask(agent: AgentCommand, task: AgentTask, answer: (reply: Result<string>) => void): void {
  const { command, cwd, timeoutSec, signal } = agent;
  const detached = process.platform !== "win32";
  const child = spawn(command, { cwd, shell: true, detached, stdio: ["pipe", "pipe", "inherit"] });
  const chunks: Buffer[] = [];
  let size = 0;

  function finish(reply: Result<string>): void {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    child.stdout.destroy();
    answer(reply);
  }
  function stop(why: string): void {
    endGroup(child, "SIGKILL");
    finish(refuse("ERR_LLM_BAD_RESPONSE", `The agent ${why}.`));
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
  child.once("close", (code, killedBy) => {
    if (code === 0) finish(decodeDocument(Buffer.concat(chunks)));
    else finish(refuse("ERR_LLM_BAD_RESPONSE", `The agent ended with ${code ?? killedBy}.`));
  });
  // An agent need not read its input.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(task)}\n`);
}
