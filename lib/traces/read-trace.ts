import { lstatSync } from "node:fs";
import { join, sep } from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../protocol/result";
import { namesIn } from "../system/list-folder";
import { readIfRegular } from "../system/read-regular-file";
import { dataFileExists, dataSubfolder, readDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import { parseTrace, type StoredTrace } from "./parse-trace";
import type { Trace } from "./trace-format";

export const MAX_TRACE_BYTES = 16 * 1024 * 1024;
const EXTENSION = ".json";

/** Whether an id can be a file's name: no separator, no leading dot, no control character. */
export function isTraceId(id: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .,()@+=-]{0,199}$/u.test(id);
}

/** The id that a file in the traces folder stands for; null for other files, such as a write in progress. */
export function traceIdOfFile(name: string): string | null {
  return name.endsWith(EXTENSION) && !name.startsWith(".") ? name.slice(0, -EXTENSION.length) : null;
}

/** Reads one trace, ours or papa-yu's. One that says `running` while its process is gone reads as `interrupted`. */
export function readTrace(ws: Workspace, id: string): Result<StoredTrace> {
  if (!isTraceId(id)) {
    return refuse("ERR_BAD_INPUT", `${JSON.stringify(id)} is not a trace id. Use letters, digits, "-" and "_".`);
  }
  const relative = `traces/${id}${EXTENSION}`;
  const bytes = readDataFile(ws, relative, MAX_TRACE_BYTES);
  if (!bytes.ok) return bytes.code === "ERR_NOT_FOUND" ? noSuchTrace(id) : bytes;
  return traceOfFile(join(ws.dataFolder, relative), bytes.value, id);
}

/** `readTrace` for many traces in a row. It looks at the way to their folder once, and not for each. */
export function traceReader(ws: Workspace): (id: string) => Result<StoredTrace> {
  const folder = dataSubfolder(ws, "traces");
  return (id) => {
    const file = `${folder}${sep}${id}${EXTENSION}`;
    const bytes = folder !== null && isTraceId(id) ? readIfRegular(file, MAX_TRACE_BYTES) : null;
    return bytes ? traceOfFile(file, bytes, id) : readTrace(ws, id);
  };
}

function traceOfFile(file: string, bytes: Uint8Array, id: string): Result<StoredTrace> {
  const stored = parseTrace(bytes, id, () => lstatSync(file, { throwIfNoEntry: false })?.mtime ?? new Date());
  const trace = stored.ok ? stored.value.trace : null;
  if (trace?.outcome === "running" && trace.pid !== undefined && !isProcessAlive(trace.pid))
    trace.outcome = "interrupted";
  return stored;
}

/** For those who pass over a trace that can't be read. */
export function storedTrace(ws: Workspace, id: string): Trace | null {
  const stored = readTrace(ws, id);
  return stored.ok ? stored.value.trace : null;
}

export function hasTrace(ws: Workspace, id: string): boolean {
  return dataFileExists(ws, `traces/${id}${EXTENSION}`);
}

/** The id of every `.json` file in the traces folder, readable or not, in no particular order. */
export function listTraceIds(ws: Workspace): string[] {
  const folder = dataSubfolder(ws, "traces");
  return folder === null ? [] : namesIn(folder).flatMap((name) => traceIdOfFile(name) ?? []);
}

/** The one id that is, or starts with, `prefix`. */
export function resolveTraceId(ws: Workspace, prefix: string): Result<string> {
  const wanted = traceIdOfFile(prefix) ?? prefix;
  const matches = wanted === "" ? [] : listTraceIds(ws).filter((id) => id.startsWith(wanted));
  if (matches.includes(wanted)) return succeed(wanted);
  const [only, other] = matches;
  if (only === undefined) return noSuchTrace(prefix);
  if (other === undefined) return succeed(only);
  return refuse(
    "ERR_BAD_INPUT",
    `${matches.length} traces start with "${wanted}", such as ${only} and ${other}. Give more of the id.`,
  );
}

/** Whether a run may still go on. A session waits at its preview as long as the user likes; a dry run ends there. */
export function isRunOpen({ outcome, source }: Trace): boolean {
  return outcome === "running" || (outcome === "previewed" && source === "session");
}

/** Whether a trace's change was written, and has stayed. An imported edit is only previewed here, but its agent applied it. */
export function hasLanded({ outcome, source, undone_at }: Trace): boolean {
  const isImported = source === "import" || source === "library";
  return (outcome === "applied" || (isImported && outcome === "previewed")) && undone_at === null;
}

export function isProcessAlive(pid: number): boolean {
  // Zero and negative numbers name groups of processes.
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function noSuchTrace(id: string): Refusal {
  return refuse("ERR_NOT_FOUND", `No trace has the id "${id}". List them with \`papayu traces\`.`);
}
