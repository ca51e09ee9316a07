import fs from "node:fs";
import path from "node:path";
import { userEnvironment } from "../check/user-environment";

/** Where and how to start one of the user's own tools, so that no project can put a program in its place. */
export function toolLaunch(): { cwd: string; env: NodeJS.ProcessEnv } {
  const inherited = userEnvironment();
  const searched = (inherited.PATH ?? "")
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry) && !entry.includes("node_modules") && fs.existsSync(entry));
  // Version managers obey files in the current folder and those above it, so a project must not be among them.
  return { cwd: path.parse(process.execPath).root, env: { ...inherited, PATH: searched.join(path.delimiter) } };
}
