import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const NOT_A_SOURCE = /(^|[\\/])(testing|fixtures|generated)[\\/]|\.test\.ts$/;

/**
 * Every file under a folder, in a fixed order; a file stands for itself, and a missing path for nothing.
 * @param {string} fileOrFolder
 * @returns {string[]}
 */
export function filesUnder(fileOrFolder) {
  const stats = fs.statSync(fileOrFolder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [fileOrFolder] : [];
  const names = fs.readdirSync(fileOrFolder).sort();
  return names.flatMap((name) => filesUnder(path.join(fileOrFolder, name)));
}

/**
 * One hash of the names and contents of these files and folders, leaving out tests and generated code.
 * @param {string[]} sources
 * @returns {string}
 */
export function hashSources(sources) {
  const hash = createHash("sha256");
  for (const file of sources.flatMap(filesUnder)) {
    if (!NOT_A_SOURCE.test(file)) hash.update(`${file}\0`).update(fs.readFileSync(file)).update("\0");
  }
  return hash.digest("hex");
}
