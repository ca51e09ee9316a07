// Builds the product: `node scripts/build.mjs [cli] [monaco] [web]`, or all three when none is named.
import fs from "node:fs";
import path from "node:path";
import { cliPart } from "./build/cli.mjs";
import { hashSources } from "./build/hash-sources.mjs";
import { monacoPart } from "./build/monaco.mjs";
import { webPart } from "./build/web.mjs";
import { ROOT, runNode } from "./run-program.mjs";

/**
 * @typedef {object} Part
 * @property {string[]} sources The files and folders that the output depends on.
 * @property {string} output The folder that it writes.
 * @property {boolean} needsPrisma
 * @property {() => Promise<void>} build
 */

/** @type {Record<string, Part>} */
const PARTS = { cli: cliPart, monaco: monacoPart, web: webPart };

/**
 * Runs a part, unless its output was built from these very sources.
 * @param {string} name
 * @param {Part} part
 * @returns {Promise<void>}
 */
async function bringUpToDate(name, part) {
  const stamp = path.join(part.output, ".sources-sha256");
  const hash = hashSources(part.sources);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === hash) return;
  // Progress goes to stderr: `npm pack --json` runs this, and its stdout must stay JSON.
  console.error(`Building ${name}…`);
  fs.rmSync(stamp, { force: true });
  if (part.needsPrisma) runNode(["scripts/generate-prisma.mjs"]);
  await part.build();
  fs.writeFileSync(stamp, hash);
}

process.chdir(ROOT);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
for (const [name, part] of Object.entries(PARTS)) {
  if (asked.length === 0 || asked.includes(name)) await bringUpToDate(name, part);
}
