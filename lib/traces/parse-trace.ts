import * as z from "zod";
import { decodeJson } from "../protocol/decode-document";
import { type Result, refuse, succeed } from "../protocol/result";
import { upgradeDocument } from "../system/upgrades";
import { type JsonObject, nestsDeeperThan, objectIn } from "./loose-json";
import { fromPapaYuTrace, isPapaYuTrace } from "./papa-yu-trace";
import { TRACE_UPGRADES, type Trace, traceSchema } from "./trace-format";

/** Far more than a real trace has, and little enough for everything that walks one recursively. */
const MAX_NESTING = 100;
const TOO_DEEP = refuse("ERR_UNREADABLE", `The file's JSON is nested more than ${MAX_NESTING} levels deep.`);

let compiledSchema: typeof traceSchema | undefined;

export interface StoredTrace {
  trace: Trace;
  /** The file's own text. */
  json: string;
  /** papa-yu wrote it: it can't be replayed, and is never rewritten. */
  foreign: boolean;
}

/**
 * Reads a trace file's bytes, ours or papa-yu's. The id is the file's name, whatever the file says, so that a copy
 * is a trace of its own. `fileTime` is asked only for a trace that has no time in it. Never throws.
 */
export function parseTrace(bytes: Uint8Array, id: string, fileTime: () => Date): Result<StoredTrace> {
  const decoded = decodeJson(bytes);
  if (!decoded.ok) return decoded;
  const { json, value } = decoded.value;
  if (nestsDeeperThan(value, MAX_NESTING)) return TOO_DEEP;

  const raw = objectIn(value);
  if (raw && "format" in raw) {
    const trace = ownTrace(raw, id);
    return trace.ok ? succeed({ trace: trace.value, json, foreign: false }) : trace;
  }
  if (!raw || !isPapaYuTrace(raw)) return refuse("ERR_UNREADABLE", "The file is JSON, but not a trace.");
  const trace = fromPapaYuTrace(raw, id, fileTime());
  return nestsDeeperThan(trace.validated_json, MAX_NESTING) ? TOO_DEEP : succeed({ trace, json, foreign: true });
}

function ownTrace(stored: JsonObject, id: string): Result<Trace> {
  const upgraded = upgradeDocument(stored, TRACE_UPGRADES, "The trace");
  if (!upgraded.ok) return upgraded;
  const raw = upgraded.value;
  compiledSchema ??= z.compile(traceSchema);
  if (!z.validate(compiledSchema, raw)) {
    const issue = traceSchema.safeParse(raw).error?.issues[0];
    return refuse("ERR_UNREADABLE", `The trace's field ${issue?.path.join(".")} is wrong: ${issue?.message}.`);
  }
  if (Number.isNaN(Date.parse(raw.created_at)))
    return refuse("ERR_UNREADABLE", "The trace's field created_at is not a time.");
  raw.trace_id = id;
  return succeed(raw);
}
