import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { variedTrace } from "../../lib/trace-index/testing/varied-traces";
import type { Trace } from "../../lib/traces/trace-format";
import { openWorkspace, type Workspace } from "../../lib/workspace/workspace";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { papayuArguments, serve } from "./server";

/** The same invented traces with no label, with one that is unique to each, and with two facets more. Needs a build. */
export async function run({ traces }: BenchOptions): Promise<Ratio[]> {
  const count = Number(traces ?? 10_000);
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  try {
    const none = writeTraces(top, "none", count, () => undefined);
    const unique = writeTraces(top, "unique", count, ({ trace_id }) => ({ request: trace_id }));
    const three = writeTraces(top, "three", count, ({ labels }) => labels);
    const indexing = await timeSides(
      { none: () => index(none), unique: () => index(unique), three: () => index(three) },
      { rounds: 3 },
    );
    const pages = await timePages(none, unique, three);
    return [
      ratioOf("first index, a unique label / none", indexing.unique, indexing.none, 1.25),
      ratioOf("first index, two facets more / none", indexing.three, indexing.none, 1.5),
      ratioOf("page, a unique label / none", pages.unique, pages.none, 1.25),
      ratioOf("page, two facets more / none", pages.three, pages.none, 1.5),
    ];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}

function writeTraces(top: string, name: string, count: number, labelsOf: (trace: Trace) => Trace["labels"]): Workspace {
  const folder = path.join(top, name, ".papa-yu", "traces");
  fs.mkdirSync(folder, { recursive: true });
  const now = Date.now();
  for (let n = 0; n < count; n++) {
    const trace = variedTrace(n, { now, labelled: true });
    fs.writeFileSync(
      path.join(folder, `${trace.trace_id}.json`),
      JSON.stringify({ ...trace, labels: labelsOf(trace) }, null, 2),
    );
  }
  const opened = openWorkspace(path.join(top, name), path.join(top, "home"));
  if (!opened.ok) throw new Error(opened.message);
  return opened.value;
}

function index(ws: Workspace): void {
  const { args, env } = papayuArguments(ws, "index", "--rebuild");
  execFileSync(process.execPath, args, { env, stdio: "pipe" });
}

async function timePages(
  ...workspaces: [Workspace, Workspace, Workspace]
): Promise<Record<"none" | "unique" | "three", number>> {
  const [none, unique, three] = await Promise.all([serve(workspaces[0]), serve(workspaces[1]), serve(workspaces[2])]);
  try {
    if (!(await three.get("/traces")).includes("label:team")) throw new Error("The page has no facet of a label.");
    return await timeSides(
      { none: () => none.get("/traces"), unique: () => unique.get("/traces"), three: () => three.get("/traces") },
      { rounds: 31 },
    );
  } finally {
    await Promise.all([none.stop(), unique.stop(), three.stop()]);
  }
}
