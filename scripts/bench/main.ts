import fs from "node:fs";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import type { BenchOptions, Ratio } from "./measure";

type Benchmark = () => Promise<{ run(options: BenchOptions): Promise<Ratio[]> }>;

const BENCHMARKS: Record<string, Benchmark> = {
  startup: () => import("./startup"),
  commands: () => import("./commands"),
  sessions: () => import("./sessions"),
  hooks: () => import("./hooks"),
  mcp: () => import("./mcp"),
  pages: () => import("./pages"),
  inspector: () => import("./inspector"),
  logs: () => import("./logs"),
  draft: () => import("./draft"),
  secrets: () => import("./secrets"),
  files: () => import("./files"),
  paste: () => import("./paste"),
  engine: () => import("./engine"),
  goldens: () => import("./goldens"),
  storage: () => import("./storage"),
};

const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
const unknown = positionals.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(" or ")}. Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(2);
}

// The table goes to stdout, and the times behind it to stderr.
const table = ["| Work | Against | Ratio | Target |", "|---|---|---|---|"];
for (const [part, load] of Object.entries(BENCHMARKS)) {
  if (positionals.length > 0 && !positionals.includes(part)) continue;
  const scratch = fs.mkdtempSync(path.join(tmpdir(), "papayu-bench-"));
  const started = performance.now();
  console.error(part);
  try {
    for (const { name, ratio, target, detail } of await (await load()).run({ ...values, scratch })) {
      const figure = ratio.toFixed(ratio < 10 ? 2 : 1);
      console.error(`  ${name}: ${figure} (${detail})`);
      table.push(`| ${name.replace(" / ", " | ")} | ${ratio <= target ? figure : `**${figure}**`} | ${target} |`);
    }
  } catch (error) {
    // The other parts' figures still hold.
    console.error(error);
    process.exitCode = 1;
  }
  fs.rmSync(scratch, { recursive: true, force: true });
  console.error(`  ${Math.round((performance.now() - started) / 1000)} s`);
}
const machine = `${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0]?.model.trim()}`;
console.log(`\nNode ${process.versions.node}, ${machine}.\n\n${table.join("\n")}`);
