// `npm start [-- DIR] [options of papayu serve]`: installs and builds what is missing, then serves.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { installIfNeeded } from "./install.mjs";
import { ROOT, runNode } from "./run-program.mjs";

/**
 * @param {string[]} args
 * @returns {boolean}
 */
function namesFolder(args) {
  const withValue = /** @type {const} */ ({ type: "string" });
  const options = { port: withValue, host: withValue, C: withValue };
  const { positionals, values } = parseArgs({ args, options, strict: false });
  return positionals.length > 0 || values.C !== undefined || Boolean(process.env.PAPAYU_WORKSPACE);
}

/**
 * Takes back what npm added to the environment, so that the user's check command does not run our tools.
 * @returns {void}
 */
function leaveNpm() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  // npm puts its additions first, and ends them with this one.
  const lastAdded = folders.findIndex((folder) => folder.endsWith("node-gyp-bin"));
  process.env.PATH = folders.slice(lastAdded + 1).join(path.delimiter);
  for (const name of Object.keys(process.env)) {
    if (/^npm_(package_|lifecycle_|config_local_prefix$)/.test(name)) delete process.env[name];
  }
}

/**
 * npm passes a signal to the shell that it runs us in, and some shells die without passing it on.
 * @returns {void}
 */
function stopWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid, "SIGTERM"), 500).unref();
}

stopWithParent();
installIfNeeded();
runNode(["scripts/build.mjs"]);

// npm runs scripts in the checkout, but a relative DIR is meant from where the user stands.
process.chdir(process.env.INIT_CWD ?? ".");
leaveNpm();

const args = process.argv.slice(2);
const command = path.join(ROOT, "dist/papayu.js");
process.argv = [process.execPath, command, "serve", ...args, ...(namesFolder(args) ? [] : ["--demo"])];
await import(pathToFileURL(command).href);
