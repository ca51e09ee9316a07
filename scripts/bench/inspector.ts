import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { lockIndex } from "../../lib/trace-index/index-file";
import { indexEntryOf } from "../../lib/trace-index/indexer/index-entry";
import { IndexWriter } from "../../lib/trace-index/indexer/index-writer";
import { variedTrace, writeVariedTraces } from "../../lib/trace-index/testing/varied-traces";
import type { Workspace } from "../../lib/workspace/workspace";
import { healthUnder } from "./health";
import { type BenchOptions, median, type Ratio, ratioOf, timeSides } from "./measure";
import { papayuArguments, type Server, serve, workspaceIn } from "./server";

const CODE = "ERR_EDIT_AMBIGUOUS";
const PAGE = pageFor(`code:${CODE}`);
const MEGABYTE = 1e6;

/**
 * The trace inspector against `rg -l` over the same invented traces, 8% of them failing. Needs a build, and ripgrep.
 * `--traces=N` sets their number, `--million` adds an index of ten times as many rows, and `--keep=DIR` keeps all of
 * it in that folder for the next run.
 */
export async function run({ traces, million, keep }: BenchOptions): Promise<Ratio[]> {
  if (spawnSync("rg", ["--version"]).error) throw new Error("This benchmark compares with ripgrep. Install `rg`.");
  const count = Number(traces ?? 100_000);
  const top = typeof keep === "string" ? keep : fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  try {
    const ws = workspaceIn(top, `files-${count}`);
    if (!fs.existsSync(ws.dataFolder)) {
      console.log(`  writing ${count} traces…`);
      writeVariedTraces(ws.root, count);
    }
    const ratios = [...(await measureIndexing(ws, count)), ...(await measurePages(ws, count))];
    return million
      ? [...ratios, ...(await measureTenfold(ws, workspaceIn(top, `rows-${count * 10}`), count * 10))]
      : ratios;
  } finally {
    if (top !== keep) fs.rmSync(top, { recursive: true, force: true });
  }
}

async function measureIndexing(ws: Workspace, count: number): Promise<Ratio[]> {
  const index = (...flags: string[]): void => {
    const { args, env } = papayuArguments(ws, "index", "--json", ...flags);
    const { indexed } = JSON.parse(execFileSync(process.execPath, args, { env, encoding: "utf8", stdio: "pipe" }));
    if (indexed !== count) throw new Error(`${indexed} of ${count} traces were indexed.`);
  };
  const rg = (): number => ripgrep(ws);
  const before = await timeSides({ rg }, { rounds: 3 });
  const started = performance.now();
  index("--rebuild");
  const first = performance.now() - started;
  const after = await timeSides({ rg, restart: () => index() }, { rounds: 5 });
  return [
    ratioOf("first index / rg", first, (before.rg + after.rg) / 2, 20),
    ratioOf("restart, nothing changed / rg", after.restart, after.rg, 2),
  ];
}

async function measurePages(ws: Workspace, count: number): Promise<Ratio[]> {
  fs.rmSync(ws.stateFolder, { recursive: true, force: true });
  const server = await serve(ws);
  try {
    const whileIndexing: number[] = [];
    await server.get(PAGE);
    while (indexedIn(ws) < count) {
      const started = performance.now();
      await server.get(PAGE);
      whileIndexing.push(performance.now() - started);
      await setTimeout(500);
    }
    await expectTotal(server, ripgrep(ws));
    await warmUp(server);
    const times = await timeSides(
      {
        rg: () => ripgrep(ws),
        code: () => server.get(PAGE),
        several: () => server.get(pageFor("ERR_EDIT_ protocol_attempts:v2 since:30d")),
        word: () => server.get(pageFor("webhook")),
        overview: () => server.get("/overview"),
      },
      { rounds: 11 },
    );
    return [
      ratioOf("page of one code / rg", times.code, times.rg, 0.1),
      ratioOf("page of three terms / rg", times.several, times.rg, 0.1),
      ratioOf("page of a word in 6% of traces / rg", times.word, times.rg, 0.1),
      ratioOf("overview / rg", times.overview, times.rg, 1),
      ratioOf("page during the first index / rg", median(whileIndexing), times.rg, 1),
    ];
  } finally {
    await server.stop();
  }
}

/** The larger index has rows and no files. Holding its write lock keeps the server's indexer from dropping them. */
async function measureTenfold(small: Workspace, large: Workspace, rows: number): Promise<Ratio[]> {
  const release = lockIndex(large, "write", 0);
  fillWithRows(large, rows);
  const [smallServer, largeServer] = await Promise.all([serve(small), serve(large)]);
  try {
    for (const server of [smallServer, largeServer]) await warmUp(server);
    const ratios: Ratio[] = [];
    for (const [name, page] of Object.entries({ "page of one code": PAGE, "unfiltered page": pageFor("") })) {
      const times = await timeSides(
        { small: () => smallServer.get(page), large: () => largeServer.get(page) },
        { rounds: 31 },
      );
      ratios.push(ratioOf(`${name}, ten times the rows`, times.large, times.small, 3));
    }
    ratios.push(await healthUnder("a word that every row has", largeServer, () => largeServer.get(pageFor("the"))));
    await largeServer.get("/overview");
    if (indexedIn(large) !== rows) throw new Error("The larger index lost rows.");
    const [own = 0, indexer = 0] = largeServer.residentBytes().map((bytes) => Math.round(bytes / MEGABYTE));
    const detail = `${own} MB resident in its own process, and ${indexer} MB in its indexer`;
    return [...ratios, { name: "server's memory there / 500 MB", ratio: (own + indexer) / 500, target: 1, detail }];
  } finally {
    await Promise.all([smallServer.stop(), largeServer.stop()]);
    release?.();
  }
}

function fillWithRows(ws: Workspace, rows: number): void {
  const writer = new IndexWriter(ws);
  const now = Date.now();
  let done = writer.counts().indexed;
  if (done < rows) console.log(`  writing ${rows} index rows…`);
  while (done < rows) {
    const batch = Array.from({ length: Math.min(50_000, rows - done) }, (_, index) =>
      variedTrace(done + index, { now }),
    );
    done += batch.length;
    const files = batch.map((trace) => ({
      type: "trace" as const,
      id: trace.trace_id,
      stamp: 1,
      entry: indexEntryOf(trace),
    }));
    writer.write(files, { done, total: rows }, null);
  }
  writer.close();
}

/** The number of files that hold the code. */
function ripgrep(ws: Workspace): number {
  return execFileSync("rg", ["-l", CODE, ".papa-yu/traces"], { cwd: ws.root, encoding: "utf8" }).split("\n").length - 1;
}

/** A fast page that showed something else would prove nothing. */
async function expectTotal(server: Server, total: number): Promise<void> {
  const text = (await server.get(PAGE)).replace(/<!--.*?-->|<[^>]*>/g, " ");
  if (!new RegExp(`\\b${total.toLocaleString("en-US")}\\s+trace`).test(text)) {
    throw new Error(`The page does not say "${total} traces", which is what rg finds.`);
  }
}

async function warmUp(server: Server): Promise<void> {
  for (let request = 0; request < 30; request++)
    await server.get(pageFor(request % 2 ? "cause:stale" : "outcome:failed"));
}

function indexedIn(ws: Workspace): number {
  const writer = new IndexWriter(ws);
  const { indexed } = writer.counts();
  writer.close();
  return indexed;
}

function pageFor(query: string): string {
  return `/traces?q=${encodeURIComponent(query)}`;
}
