import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { importSource } from "../../lib/agents/import/import-source";
import { claudeSession, jsonl } from "../../lib/agents/testing/made-up-logs";
import { defaultSettings } from "../../lib/settings/settings";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND, runNode, workspaceIn } from "./server";

const FILES = 40;
const ROWS_PER_EDIT = 50;
const ROW_BYTES = 2500;
const MAX_MEGABYTES = 300;

/** A log of JSON Lines is parsed line by line, one that is a single JSON value as a whole, and any other is only read. */
const PARSE_LOGS = `
  import fs from "node:fs";
  import readline from "node:readline";
  for (const entry of fs.readdirSync(process.argv[1], { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const whole = [];
    for await (const line of readline.createInterface({ input: fs.createReadStream(entry.parentPath + "/" + entry.name) })) {
      if (whole.length > 0 || line === "{") whole.push(line);
      else if (line.startsWith('{"')) try { JSON.parse(line); } catch {}
    }
    if (whole.length > 0) try { JSON.parse(whole.join("")); } catch {}
  }
`;

/** It samples, because the system's own peak of a new process starts at its parent's. */
const REPORT_PEAK = `data:text/javascript,${encodeURIComponent(`
  let peak = 0;
  setInterval(() => { peak = Math.max(peak, process.memoryUsage.rss()); }, 20).unref();
  process.on("exit", () => console.log(peak));
`)}`;

type Session = ReturnType<typeof claudeSession>;

/**
 * One Claude Code session over 40 Python files of 5 KB. In each 50 rows the agent reads a file, searches, and edits
 * that file; one edit in twelve misses. Gives the session, which can go on.
 */
function writeLog(log: string, bytes: number): Session {
  const session = claudeSession("/home/dev/shop");
  const step = (n: number, k: number): string =>
    `def step_${n}_${k}(value):\n    return value * ${k} + offset_${n}\n\n`;
  const files = Array.from({ length: FILES }, (_, n) => Array.from({ length: 90 }, (_, k) => step(n, k)).join(""));
  const descriptor = fs.openSync(log, "w");
  let size = fs.writeSync(descriptor, jsonl(session.ask("Tidy the steps.")));
  for (let edits = 0; size < bytes; edits += 1) {
    const n = edits % FILES;
    const [name, text = ""] = [`pkg/module_${n}.py`, files[n]];
    const [before = ""] = /def step_\d+_40\(value\):\n.*/.exec(text) ?? [];
    const after = before.replace(/\* \d+/, `* ${1000 + edits}`);
    const rows = session.read(name, text);
    // A result stands in its row twice, and every other row is a short call.
    const found = text.repeat(Math.ceil(ROW_BYTES / text.length)).slice(0, ROW_BYTES - 400);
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
  return session;
}

/** The built command on a folder of logs: into an empty workspace, and then once more. */
function importRows(logs: string, scratch: string): Ratio[] {
  const workspace = workspaceIn(scratch, "imported");
  const timed = (...args: string[]): { ms: number; output: string } => {
    const began = performance.now();
    const output = runNode(workspace, args);
    return { ms: performance.now() - began, output };
  };
  const command = [COMMAND, "import", logs];
  const parse = ["--input-type=module", "-e", PARSE_LOGS, logs];
  const [before, first] = [timed(...parse), timed("--import", REPORT_PEAK, ...command)];
  const [again, after] = [timed(...command), timed(...parse)];
  const edits = Number(/Imported: (\d+),/.exec(first.output)?.[1]);
  if (!edits || !again.output.includes("Imported: 0,"))
    throw new Error(`The import went wrong: ${first.output}${again.output}`);
  const floor = (before.ms + after.ms) / 2;
  const peak = Number(first.output.trim().split("\n").at(-1)) / 1e6;
  return [
    ratioOf(`Importing logs with ${edits.toLocaleString("en-US")} edits / parsing their lines`, first.ms, floor, 4),
    ratioOf("The same again, with nothing new / parsing their lines", again.ms, floor, 0.4),
    {
      name: `The first import's peak memory / ${MAX_MEGABYTES} MB`,
      ratio: peak / MAX_MEGABYTES,
      target: 1,
      detail: `${Math.round(peak)} MB`,
    },
  ];
}

/** From adding an edit to a followed log until its trace is stored. In this process, so that it can look without a pause. */
async function followRow(scratch: string): Promise<Ratio> {
  const stop = new AbortController();
  const imports: Promise<unknown>[] = [];
  const follow = async (megabytes: number): Promise<() => Promise<void>> => {
    const log = path.join(scratch, `followed-${megabytes}.jsonl`);
    const session = writeLog(log, megabytes * 1e6);
    const workspace = workspaceIn(scratch, `followed-${megabytes}`);
    const events = new EventEmitter();
    const options = { follow: () => events.emit("stored"), signal: stop.signal, pollMs: 1 };
    const ended = importSource(workspace, defaultSettings(), { path: log }, options);
    imports.push(ended.then((result) => result.ok || events.emit("error", new Error(result.message))));
    await once(events, "stored");
    return async () => {
      fs.appendFileSync(log, jsonl(session.hit("notes.txt", "one", "two", "one\n")));
      await once(events, "stored");
    };
  };
  try {
    const { large, small } = await timeSides({ large: await follow(17), small: await follow(1.7) }, { rounds: 31 });
    return ratioOf("An edit added to a followed log of 17 MB / to one of 1.7 MB", large, small, 1.5);
  } finally {
    stop.abort();
    await Promise.all(imports);
  }
}

/** `--logs=FOLDER` imports the logs in that folder. Without it, one log is generated, of `--megabytes=200`. */
export async function run({ scratch, logs, megabytes = "200" }: BenchOptions): Promise<Ratio[]> {
  const folder = typeof logs === "string" ? path.resolve(logs) : fs.mkdtempSync(path.join(scratch, "logs-"));
  if (typeof logs !== "string") writeLog(path.join(folder, "session.jsonl"), Number(megabytes) * 1e6);
  return [...importRows(folder, scratch), await followRow(scratch)];
}
