// `npm test`: installs what is missing, then runs every check. It stops at the first that fails.
import fs from "node:fs";
import { findChromium } from "./chromium.mjs";
import { installIfNeeded } from "./install.mjs";
import { runNode, runNpm } from "./run-program.mjs";

const GET_A_BROWSER = `The browser tests need Chromium or Chrome. Put one on PATH (on Debian: apt-get install chromium),
or set PAPAYU_CHROMIUM to its full path, and run this again.`;

/** @returns {Promise<void>} */
async function provideBrowser() {
  const found = findChromium();
  if (found && !fs.existsSync(found)) {
    console.error(`PAPAYU_CHROMIUM is ${found}, but there is no such file.\n${GET_A_BROWSER}`);
    process.exit(2);
  }
  const { chromium } = await import("@playwright/test");
  if (found || fs.existsSync(chromium.executablePath())) return;
  runNode(["node_modules/@playwright/test/cli.js", "install", "chromium"], { advice: GET_A_BROWSER });
}

/**
 * @param {string} script
 * @returns {void}
 */
function runScript(script) {
  const started = performance.now();
  runNpm(["run", script], { advice: `Failed: npm run ${script}` });
  console.error(`Passed: npm run ${script} (${Math.round((performance.now() - started) / 1000)} s)`);
}

installIfNeeded();
// The build comes before the type check, which reads the route types that it writes.
for (const script of ["lint", "build", "typecheck", "test:unit"]) runScript(script);
await provideBrowser();
runScript("test:e2e");
