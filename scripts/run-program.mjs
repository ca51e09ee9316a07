import { spawnSync } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const ROOT = path.resolve(path.dirname(fileURLToPath(import.meta.url)), "..");

const NO_TELEMETRY = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

/**
 * Runs a Node script in the checkout, with its output on stderr. If it fails, this process ends with its exit code.
 * @param {string[]} args
 * @param {{ cwd?: string, advice?: string }} [options] `advice` is printed if it fails.
 * @returns {void}
 */
export function runNode(args, { cwd = ROOT, advice } = {}) {
  const env = { ...process.env, ...NO_TELEMETRY };
  const { status } = spawnSync(process.execPath, args, { cwd, env, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  if (advice) console.error(`\n${advice}`);
  process.exit(status ?? 1);
}

/**
 * Runs the npm that started this script, which needs no shell on any system.
 * @param {string[]} args
 * @param {Parameters<typeof runNode>[1]} [options]
 * @returns {void}
 */
export function runNpm(args, options) {
  if (!process.env.npm_execpath) throw new Error("Run this script through npm: see the scripts in package.json.");
  runNode([process.env.npm_execpath, ...args], options);
}
