// Builds the product: `node scripts/build.mjs [cli] [monaco] [web]`, or all three when none is named.
import fs from "node:fs";
import path from "node:path";
import { cliStep } from "./build/cli.mjs";
import { hashSources } from "./build/hash-sources.mjs";
import { monacoStep } from "./build/monaco.mjs";
import { webStep } from "./build/web.mjs";
import { ROOT, runNode } from "./run-program.mjs";

/**
 * @typedef {object} Step
 * @property {string[]} sources The files and folders that the output depends on.
 * @property {string} output The folder that it writes.
 * @property {boolean} needsPrisma
 * @property {() => Promise<void>} build
 */

/** @type {Record<string, Step>} */
const STEPS = { cli: cliStep, monaco: monacoStep, web: webStep };

/**
 * Runs a step, unless its output was built from these very sources.
 * @param {string} name
 * @param {Step} step
 * @returns {Promise<void>}
 */
async function bringUpToDate(name, step) {
  const stamp = path.join(step.output, ".sources-sha256");
  const hash = hashSources(step.sources);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === hash) return;
  // Progress goes to stderr: `npm pack --json` runs this, and its stdout must stay JSON.
  console.error(`Building ${name}…`);
  fs.rmSync(stamp, { force: true });
  if (step.needsPrisma) runNode(["scripts/generate-prisma.mjs"]);
  await step.build();
  fs.writeFileSync(stamp, hash);
}

process.chdir(ROOT);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(STEPS, name));
if (unknown) {
  console.error(`There is no step "${unknown}". The steps are: ${Object.keys(STEPS).join(", ")}.`);
  process.exit(2);
}
for (const [name, step] of Object.entries(STEPS)) {
  if (asked.length === 0 || asked.includes(name)) await bringUpToDate(name, step);
}
