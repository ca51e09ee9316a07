import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { packageRoot } from "../../lib/system/package-root";
import { type Ratio, ratioOf } from "./measure";

/** It samples, because the system's own peak of a new process starts at its parent's. */
export const REPORT_PEAK = `data:text/javascript,${encodeURIComponent(`
  let peak = 0;
  setInterval(() => { peak = Math.max(peak, process.memoryUsage.rss()); }, 20).unref();
  process.on("exit", () => console.log(peak));
`)}`;
/** "The same memory", with a tenth allowed for when the collector happens to run. */
const SAME_MEMORY = 1.1;
/** Left alone, V8 gives a longer run more room for garbage. In this heap, only what the import holds on to can grow. */
const FIXED_HEAP = ["--max-semi-space-size=4", "--max-old-space-size=32"];

interface Cost {
  ms: number;
  megabytes: number;
}

/** Each has a 5 KB file of its own, and one in twelve misses. */
function editNumber(n: number): string {
  const file = Array.from(
    { length: 80 },
    (_, k) => `def step_${n}_${k}(value):\n    return value * ${k} + offset_${n}\n\n`,
  ).join("");
  const before = `    return value * 40 ${n % 12 === 0 ? "-" : "+"} offset_${n}`;
  return `${JSON.stringify({ path: `pkg/module_${n % 200}.py`, file, before, after: "    return 0", model: "bench" })}\n`;
}

function importOf(count: number, top: string, nodeFlags: string[] = []): Cost {
  const workspace = fs.mkdtempSync(path.join(top, "workspace-"));
  const file = path.join(workspace, "edits.jsonl");
  for (let n = 0; n < count; n += 1) fs.appendFileSync(file, editNumber(n));
  const command = [
    ...nodeFlags,
    "--import",
    REPORT_PEAK,
    path.join(packageRoot(), "dist", "papayu.js"),
    "import",
    file,
    "-C",
    workspace,
  ];
  const env = { ...process.env, PAPAYU_HOME: path.join(top, "home") };

  const began = performance.now();
  const output = execFileSync(process.execPath, command, {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ms = performance.now() - began;
  if (!output.includes(`Imported: ${count},`)) throw new Error(`The import went wrong: ${output}`);
  return { ms, megabytes: Number(output.trim().split("\n").at(-1)) / 1e6 };
}

function memoryRatio(name: string, large: Cost, small: Cost): Ratio {
  const detail = `${Math.round(large.megabytes)} MB against ${Math.round(small.megabytes)} MB`;
  return { name, ratio: large.megabytes / small.megabytes, target: SAME_MEMORY, detail };
}

/** The whole command, at two sizes. */
export async function run(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  try {
    const [before, large, after] = [importOf(2000, top), importOf(20_000, top), importOf(2000, top)];
    const small = { ms: (before.ms + after.ms) / 2, megabytes: (before.megabytes + after.megabytes) / 2 };
    return [
      ratioOf("importing 20,000 edits / 2,000", large.ms, small.ms, 12),
      memoryRatio("its peak memory", large, small),
      memoryRatio("the same, in a fixed heap", importOf(20_000, top, FIXED_HEAP), importOf(2000, top, FIXED_HEAP)),
    ];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}
