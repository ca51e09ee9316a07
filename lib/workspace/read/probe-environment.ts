import { execFile } from "node:child_process";
import os from "node:os";
import { toolLaunch } from "../check/user-environment";

const TOOLS = ["git", "node", "npm", "pnpm", "yarn", "bun", "python3", "cargo", "go", "java", "make"];
const PROBE_TIMEOUT_MS = 5000;

/** The system and the versions of common tools, a line each, for a prompt. It holds no variable's value and no path. */
export async function probeEnvironment(): Promise<string> {
  const { cwd, env } = toolLaunch();
  const versions = await Promise.all(
    TOOLS.map((tool) => versionOf(tool, cwd, { ...env, COREPACK_ENABLE_NETWORK: "0" })),
  );
  return [`system: ${os.type()} ${os.release()} (${os.arch()})`, ...versions.flat()].join("\n");
}

function versionOf(tool: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const args = [tool === "go" ? "version" : "--version"];
  return new Promise((resolve) => {
    const child = execFile(tool, args, { cwd, env, timeout: PROBE_TIMEOUT_MS, killSignal: "SIGKILL" }, (error, out) => {
      const version = error ? undefined : out.match(/\d+(\.\d+)+/)?.[0];
      resolve(version ? [`${tool}: ${version}`] : []);
    });
    child.stdin?.end();
  });
}
