import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { claudeSession, jsonl } from "../../lib/agents/testing/made-up-logs";
import { packageRoot } from "../../lib/system/package-root";
import { REPORT_PEAK } from "./import";
import { type BenchOptions, type Ratio, ratioOf } from "./measure";

const FILES = 40;
const ROWS_PER_EDIT = 50;
const MAX_MEGABYTES = 300;

const PARSE_LINES = `
  import fs from "node:fs";
  import readline from "node:readline";
  for await (const line of readline.createInterface({ input: fs.createReadStream(process.argv[1]) })) JSON.parse(line);
`;

/**
 * One Claude Code session over 40 Python files of 5 KB. In each 50 rows the agent reads a file, searches, and edits
 * that file; one edit in twelve misses. Gives the number of edits.
 */
function writeLog(log: string, bytes: number, rowBytes: number): number {
  const session = claudeSession("/home/dev/shop");
  const step = (n: number, k: number): string =>
    `def step_${n}_${k}(value):\n    return value * ${k} + offset_${n}\n\n`;
  const files = Array.from({ length: FILES }, (_, n) => Array.from({ length: 90 }, (_, k) => step(n, k)).join(""));
  const descriptor = fs.openSync(log, "w");
  let edits = 0;
  for (let size = fs.writeSync(descriptor, jsonl(session.ask("Tidy the steps."))); size < bytes; edits += 1) {
    const n = edits % FILES;
    const [name, text = ""] = [`pkg/module_${n}.py`, files[n]];
    const [before = ""] = /def step_\d+_40\(value\):\n.*/.exec(text) ?? [];
    const after = before.replace(/\* \d+/, `* ${1000 + edits}`);
    const rows = session.read(name, text);
    // A result stands in its row twice, and every other row is a short call.
    const found = text.repeat(Math.ceil(rowBytes / text.length)).slice(0, rowBytes - 400);
    while (rows.length < ROWS_PER_EDIT - 2)
      rows.push(...session.call("Grep", { pattern: "offset" }, { content: found }, { content: found }));
    const isMiss = edits % 12 === 0;
    rows.push(
      ...(isMiss ? session.miss(name, before.replace("+", "-"), after) : session.hit(name, before, after, text)),
    );
    if (!isMiss) files[n] = text.replace(before, after);
    size += fs.writeSync(descriptor, jsonl(rows));
  }
  fs.closeSync(descriptor);
  return edits;
}

/** `--megabytes=50` gives a smaller log, and `--row=1000` rows of about that many bytes. */
export async function run({ megabytes = "500", row = "2500" }: BenchOptions): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  const timed = (args: string[]): { ms: number; output: string } => {
    const env = { ...process.env, PAPAYU_HOME: path.join(top, "home") };
    const began = performance.now();
    const output = execFileSync(process.execPath, args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
    return { ms: performance.now() - began, output };
  };
  try {
    const log = path.join(top, "session.jsonl");
    const edits = writeLog(log, Number(megabytes) * 1e6, Number(row));
    const command = [
      path.join(packageRoot(), "dist", "papayu.js"),
      "import",
      log,
      "-C",
      fs.mkdtempSync(path.join(top, "workspace-")),
    ];
    const parse = ["--input-type=module", "-e", PARSE_LINES, log];
    const [before, ours, after] = [timed(parse), timed(["--import", REPORT_PEAK, ...command]), timed(parse)];
    if (!ours.output.includes(`Imported: ${edits},`)) throw new Error(`The import went wrong: ${ours.output}`);
    const peak = Number(ours.output.trim().split("\n").at(-1)) / 1e6;
    const name = `importing a log of ${megabytes} MB and ${edits.toLocaleString("en-US")} edits / parsing its lines`;
    return [
      ratioOf(name, ours.ms, (before.ms + after.ms) / 2, 5),
      {
        name: `its peak memory / ${MAX_MEGABYTES} MB`,
        ratio: peak / MAX_MEGABYTES,
        target: 1,
        detail: `${Math.round(peak)} MB`,
      },
    ];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}
