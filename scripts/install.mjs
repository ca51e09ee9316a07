// This runs before anything is installed, so it and what it imports may use only Node's own modules.
import fs from "node:fs";
import path from "node:path";
import { ROOT, runNpm } from "./run-program.mjs";

/**
 * @param {string} file
 * @returns {{ version?: string, packages?: Record<string, { version: string, optional?: boolean }> }}
 */
function readManifest(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
}

/**
 * Whether every package that the lock file requires is installed at its version.
 * @param {string} root
 * @returns {boolean}
 */
export function satisfiesLockFile(root) {
  const { packages } = readManifest(path.join(root, "package-lock.json"));
  if (!packages) return false;
  return Object.entries(packages).every(
    ([folder, { version, optional }]) =>
      folder === "" || optional || readManifest(path.join(root, folder, "package.json")).version === version,
  );
}

/**
 * Installs the dependencies, unless they are in place already.
 * @returns {void}
 */
export function installIfNeeded() {
  if (satisfiesLockFile(ROOT)) return;
  console.error("Installing the dependencies…");
  // None of them needs its install script, and Prisma's would download an engine that we do not use.
  runNpm(["ci", "--include=dev", "--ignore-scripts"], {
    advice: "The install failed. Check that npm can reach its registry, and that Node is 20.19 or newer.",
  });
}
