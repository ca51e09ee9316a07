import type * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { type InputLog, inputLogSchema } from "../run/input-log-schema";
import { type Upgrade, upgradeDocument } from "../system/upgrades";
import type { Workspace } from "../workspace/workspace";
import { objectIn } from "./loose-json";
import { readObject } from "./objects";
import { objectsNamedIn } from "./stored-input-log";
import type { Trace } from "./trace-format";
import { INPUT_LOG_UPGRADES } from "./upgrade-input-log";

/** A made-up log could name one large object over and over. */
const MAX_LOG_CHARS = 256 * 1024 * 1024;

/** The input log of a trace, whole, or why it can't be replayed. */
export function readInputLog(workspace: Workspace, trace: Trace): Result<InputLog> {
  if (!trace.input_log)
    return refuse("ERR_NOT_FOUND", "This trace holds no files or replies, so it can't be replayed.");
  return readWithTexts(workspace, trace.input_log, inputLogSchema, "input log", INPUT_LOG_UPGRADES);
}

/** Reads what `storeWithTexts` stored. A refusal calls it `what`. */
export function readWithTexts<T>(
  workspace: Workspace,
  object: string,
  schema: z.ZodType<T>,
  what: string,
  upgrades: readonly Upgrade[] = [],
): Result<T> {
  const json = readObject(workspace, object);
  if (!json.ok) return json;

  const texts = new Map<string, string>();
  let size = 0;
  for (const hash of objectsNamedIn(json.value)) {
    const known = texts.get(hash);
    const text = known === undefined ? readObject(workspace, hash) : succeed(known);
    if (!text.ok) return text;
    texts.set(hash, text.value);
    size += text.value.length;
    if (size > MAX_LOG_CHARS) return refuse("ERR_UNREADABLE", `This trace's ${what} is too large to replay.`);
  }

  const malformed = refuse("ERR_UNREADABLE", `This trace's ${what} is malformed, so it can't be replayed.`);
  try {
    const whole: unknown = JSON.parse(json.value, (key, value: unknown) =>
      key === "text" && value !== null && typeof value === "object" && "object" in value
        ? texts.get(String(value.object))
        : value,
    );
    const upgraded = upgradeDocument(objectIn(whole) ?? {}, upgrades, `This trace's ${what}`);
    if (!upgraded.ok) return upgraded;
    const parsed = schema.safeParse(upgraded.value);
    return parsed.success ? succeed(parsed.data) : malformed;
  } catch {
    return malformed;
  }
}
