import { cpus } from "node:os";
import { parseArgs } from "node:util";
import type { BenchOptions, Ratio } from "./measure";

type Benchmark = () => Promise<{ run(options: BenchOptions): Promise<Ratio[]> }>;

const BENCHMARKS: Record<string, Benchmark> = {
  engine: () => import("./engine"),
  startup: () => import("./startup"),
  inspector: () => import("./inspector"),
  labels: () => import("./labels"),
  import: () => import("./import"),
  experiments: () => import("./experiments"),
  logs: () => import("./logs"),
  goldens: () => import("./goldens"),
  storage: () => import("./storage"),
  files: () => import("./files"),
  paste: () => import("./paste"),
};

const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
const unknown = positionals.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(`No benchmark is called ${unknown.join(" or ")}. Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(2);
}

console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0]?.model}`,
);
for (const [name, load] of Object.entries(BENCHMARKS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  const ratios = await (await load()).run(values as BenchOptions);
  const width = Math.max(...ratios.map((ratio) => ratio.name.length));
  for (const { name: label, ratio, target, detail } of ratios) {
    const figures = `${ratio.toFixed(2).padStart(7)}×  target ${`${Number(target.toPrecision(3))}×`.padEnd(6)}`;
    console.log(`  ${label.padEnd(width)} ${figures} ${ratio <= target ? "met   " : "missed"}  ${detail}`);
  }
}
