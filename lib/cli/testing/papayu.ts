import { spawn } from "node:child_process";
import path from "node:path";
import { packageRoot } from "../../system/package-root";
import type { Workspace } from "../../workspace/workspace";

export const COMMAND = path.join(packageRoot(), "dist", "papayu.js");

interface Options {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

/** Starts the built command on a workspace, with none of the developer's own settings. */
export function startPapayu(workspace: Pick<Workspace, "root" | "home">, args: string[], { input, env }: Options = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PAPAYU_|FORCE_COLOR)/.test(name));
  const child = spawn(process.execPath, [COMMAND, ...args, "-C", workspace.root], {
    env: { ...Object.fromEntries(inherited), PAPAYU_HOME: workspace.home, ...env } as NodeJS.ProcessEnv,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  // A command that refuses its input does not read all of it.
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve)).then((exit) => ({
    exit,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, output, ended };
}

export const papayu = (...given: Parameters<typeof startPapayu>) => startPapayu(...given).ended;
