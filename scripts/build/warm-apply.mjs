// Runs dist/apply.js on a scratch repository, and keeps the bytecode of every function that this called.
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** One file for each kind of parser. */
const FILES = {
  "a.ts": "const tries = 3;\nfunction run() {}\n",
  "a.py": "def run():\n    tries = 3\n",
  "a.json": '{\n  "tries": 3\n}\n',
  "a.yml": "run:\n  tries: 3\n",
};

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-build-"));
const [workspace, reply] = [path.join(scratch, "workspace"), path.join(scratch, "reply.json")];
fs.mkdirSync(path.join(workspace, ".git"), { recursive: true });
fs.writeFileSync(path.join(workspace, ".git/HEAD"), "ref: refs/heads/main\n");
fs.writeFileSync(path.join(workspace, ".gitignore"), "*.log\n/out/\n");

// The builder's own settings, such as a check command, must play no part.
for (const name of Object.keys(process.env)) if (name.startsWith("PAPAYU_")) delete process.env[name];
Object.assign(process.env, { HOME: scratch, PAPAYU_HOME: path.join(scratch, "home") });
process.argv.push("apply", reply, "-C", workspace);

const source = pathToFileURL("dist/apply.js");
const script = new Script(fs.readFileSync(source, "utf8"), { filename: "apply.js" });

/**
 * Applies one action to each file, and waits until that is done.
 * @param {(text: string) => object} actionOn
 * @returns {Promise<void>}
 */
async function applyToAll(actionOn) {
  const actions = Object.entries(FILES).map(([name, content]) => {
    fs.writeFileSync(path.join(workspace, name), content);
    return { path: name, base_sha256: createHash("sha256").update(content).digest("hex"), ...actionOn(content) };
  });
  fs.writeFileSync(reply, JSON.stringify({ actions }));
  script.runInThisContext()(createRequire(source), source.href);
  await once(process, "beforeExit");
}

await applyToAll(() => ({ kind: "EDIT_FILE", edits: [{ anchor: "tries", before: "3", after: "5" }] }));
// The second run also reads the history that the first left.
await applyToAll((content) => ({ kind: "PATCH_FILE", patch: `@@ -1 +1,2 @@\n ${content.split("\n")[0]}\n+\n` }));

fs.writeFileSync("dist/apply.bytecode", script.createCachedData());
fs.rmSync(scratch, { recursive: true, force: true });
// A trial that was refused only leaves less bytecode; the tests are what find a broken command.
process.exitCode = 0;
