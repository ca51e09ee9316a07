import { execFile } from "node:child_process";
import os from "node:os";
import { promisify } from "node:util";
import { toolLaunch } from "../check/user-environment";

const TOOLS = ["git", "node", "npm", "pnpm", "yarn", "bun", "python3", "cargo", "go", "java", "make"];
const PROBE_TIMEOUT_MS = 5000;

/** The system and the versions of common tools, a line each, for a prompt. It holds no variable's value and no path. */
export async function probeEnvironment(): Promise<string> {
  const versions = await Promise.all(TOOLS.map((tool) => versionOf(tool).catch(() => [])));
  return [`system: ${os.type()} ${os.release()} (${os.arch()})`, ...versions.flat()].join("\n");
}

async function versionOf(tool: string): Promise<string[]> {
  const { cwd, env } = toolLaunch();
  env.COREPACK_ENABLE_NETWORK = "0";
  const options = { cwd, env, timeout: PROBE_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  const asked = promisify(execFile)(tool, [tool === "go" ? "version" : "--version"], options);
  asked.child.stdin?.end();
  const version = (await asked).stdout.match(/\d+(\.\d+)+/)?.[0];
  return version ? [`${tool}: ${version}`] : [];
}
