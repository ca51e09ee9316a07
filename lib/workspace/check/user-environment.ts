import { existsSync } from "node:fs";
import path from "node:path";
import type { Environment } from "../../settings/home";

// Next gives each route its own copy of a module, so this is kept where they all see it.
const shared = globalThis as { papayuLaunchEnvironment?: Environment };

/** Call before Next is loaded. It sets `NODE_ENV=production` and more, under which a project's tests behave otherwise. */
export function rememberLaunchEnvironment(): void {
  shared.papayuLaunchEnvironment ??= { ...process.env };
}

/** The environment for the user's commands: the one we were started with, less our keys, our token and our workspace. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const variables = Object.entries(shared.papayuLaunchEnvironment ?? process.env);
  const kept = variables.filter(([name]) => !/^PAPAYU_(.*(KEY|TOKEN|SECRET|PASSWORD)|WORKSPACE)$/i.test(name));
  // Windows spells it `Path`, and only `process.env` itself ignores the difference.
  const isPath = (name: string): boolean => process.platform === "win32" && name.toUpperCase() === "PATH";
  return Object.fromEntries(kept.map(([name, value]) => [isPath(name) ? "PATH" : name, value])) as NodeJS.ProcessEnv;
}

/** Where and how to start one of the user's own tools, so that no project can put a program in its place. */
export function toolLaunch(): { cwd: string; env: NodeJS.ProcessEnv } {
  const inherited = userEnvironment();
  const searched = (inherited.PATH ?? "")
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry) && !entry.includes("node_modules") && existsSync(entry));
  // Version managers obey files in the current folder and those above it, so a project must not be among them.
  return { cwd: path.parse(process.execPath).root, env: { ...inherited, PATH: searched.join(path.delimiter) } };
}
