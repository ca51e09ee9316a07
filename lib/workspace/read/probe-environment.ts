import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { userEnvironment } from "../check/user-environment";

const TOOLS = ["git", "node", "npm", "pnpm", "yarn", "bun", "python3", "cargo", "go", "java", "make"];
const PROBE_TIMEOUT_MS = 5000;

/** The system and the versions of common tools, a line each, for a prompt. It holds no variable's value and no path. */
export async function probeEnvironment(): Promise<string> {
  // Version managers obey files in the current folder and those above it, so a project must not be among them.
  const folder = path.parse(os.homedir()).root;
  const inherited = userEnvironment();
  const searched = (inherited.PATH ?? "")
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry) && !entry.includes("node_modules") && fs.existsSync(entry));
  const env = { ...inherited, PATH: searched.join(path.delimiter), COREPACK_ENABLE_NETWORK: "0" };
  const versions = await Promise.all(TOOLS.map((tool) => versionOf(tool, folder, env)));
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
