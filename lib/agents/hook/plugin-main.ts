// `papayu.cjs` in a plugin: it runs the installed `papayu` with its own arguments. An agent copies a plugin out of the
// package, and the command need not be on its PATH. The package itself is too large to copy, and would go out of date.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "./agent-hook";

/** The build fills this in for each agent. */
declare const INSTALL_RECORD: Plugin["record"];

/** A plugin's folder, as a string in JSON or TOML. */
const RECORDED_FOLDER = /"[^"\n]*dist[\\/]+plugins[\\/][^"\n]*"|'[^'"\n]*dist[\\/]plugins[\\/][^'"\n]*'/g;

/** A plugin lies in dist/plugins/AGENT. */
const launcherAbove = (plugin: string): string => path.join(plugin, "../../papayu.js");

function* launchers(): Generator<string> {
  yield launcherAbove(__dirname);
  const { variable, folder, file } = INSTALL_RECORD;
  const record = path.join(process.env[variable] || path.join(os.homedir(), folder), file);
  for (const quoted of (fs.existsSync(record) && fs.readFileSync(record, "utf8").match(RECORDED_FOLDER)) || []) {
    yield launcherAbove(quoted.startsWith('"') ? JSON.parse(quoted) : quoted.slice(1, -1));
  }
  for (const bin of (process.env.PATH ?? "").split(path.delimiter)) yield path.join(bin, "papayu");
}

function run(): void {
  // Under `node -e` there is no script among the arguments, and `__dirname` is ".": the project, which may be anyone's.
  const words = process.argv.slice(path.isAbsolute(__dirname) ? 2 : 1);
  for (const found of launchers()) {
    const launcher = path.isAbsolute(found) && fs.existsSync(found) ? fs.realpathSync(found) : "";
    if (path.basename(launcher) !== "papayu.js") continue;
    Object.assign(process, { argv: [process.execPath, launcher, ...words], execArgv: [] });
    void import(pathToFileURL(launcher).href);
    return;
  }
  // A hook keeps its faults to itself.
  if (words[0] === "hook") return;
  process.stderr.write("papayu-web has moved or is gone. Install it, and then this plugin again.\n");
  process.exitCode = 1;
}

run();
