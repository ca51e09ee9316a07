// Runs dist/apply.js once on a scratch file, and keeps the bytecode of every function that this called.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

const TEXT = "const tries = 3;\n";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-build-"));
const [workspace, reply] = [path.join(scratch, "workspace"), path.join(scratch, "reply.json")];
const base_sha256 = createHash("sha256").update(TEXT).digest("hex");
const edits = [{ anchor: "const tries", before: "3", after: "5" }];
fs.mkdirSync(workspace);
fs.writeFileSync(path.join(workspace, "a.ts"), TEXT);
fs.writeFileSync(reply, JSON.stringify({ actions: [{ kind: "EDIT_FILE", path: "a.ts", base_sha256, edits }] }));

// The builder's own settings, such as a check command, must play no part.
for (const name of Object.keys(process.env)) if (name.startsWith("PAPAYU_")) delete process.env[name];
process.env.PAPAYU_HOME = path.join(scratch, "home");
process.argv.push("apply", reply, "-C", workspace);
for (const stream of [process.stdout, process.stderr]) stream.write = () => true;

const source = pathToFileURL("dist/apply.js");
const script = new Script(fs.readFileSync(source, "utf8"), { filename: "apply.js" });
process.on("exit", () => {
  fs.writeFileSync("dist/apply.bytecode", script.createCachedData());
  fs.rmSync(scratch, { recursive: true, force: true });
  // A trial that was refused only leaves less bytecode; the tests are what find a broken command.
  process.exitCode = 0;
});
script.runInThisContext()(createRequire(source), source.href);
