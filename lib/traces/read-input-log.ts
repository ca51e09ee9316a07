import * as z from "zod";
import { isRecord } from "../protocol/is-record";
import { type Result, refuse, succeed } from "../protocol/result";
import { contextSchema } from "../run/context/context-schema";
import { type InputLog, inputLogSchema } from "../run/input-log-schema";
import { turnsSchema } from "../run/run-state-schema";
import { quietly } from "../system/system-error";
import { type Upgrade, upgradeDocument } from "../system/upgrades";
import type { Workspace } from "../workspace/workspace";
import { objectIn } from "./loose-json";
import { readObject } from "./objects";
import { objectsNamedIn } from "./stored-input-log";
import type { Trace } from "./trace-format";
import { BRIEFING_UPGRADES, type StoredBriefing } from "./trace-of-run";
import { INPUT_LOG_UPGRADES } from "./upgrade-input-log";

/** A made-up log could name one large object over and over. */
const MAX_LOG_CHARS = 256 * 1024 * 1024;

const briefingSchema: z.ZodType<StoredBriefing> = z.object({
  context: contextSchema,
  later: contextSchema,
  history: turnsSchema,
  remark: z.string().nullable(),
});

/** The input log of a trace, whole, or why it can't be replayed. */
export function readInputLog(workspace: Workspace, trace: Trace): Result<InputLog> {
  if (!trace.input_log)
    return refuse("ERR_NOT_FOUND", "This trace holds no files or replies, so it can't be replayed.");
  return readWithTexts(workspace, trace.input_log, inputLogSchema, "input log", INPUT_LOG_UPGRADES);
}

/** What a run's model was told, kept so that another can be asked the same. */
export function readBriefing(workspace: Workspace, hash: string): Result<StoredBriefing> {
  return readWithTexts(workspace, hash, briefingSchema, "context", BRIEFING_UPGRADES);
}

/** Reads what `storeWithTexts` stored. A refusal calls it `what`. */
function readWithTexts<T>(
  workspace: Workspace,
  object: string,
  schema: z.ZodType<T>,
  what: string,
  upgrades: readonly Upgrade[],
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

  const withText = (key: string, value: unknown): unknown =>
    key === "text" && isRecord(value) && "object" in value ? texts.get(String(value.object)) : value;
  const whole = objectIn(quietly(() => JSON.parse(json.value, withText))) ?? {};
  const upgraded = upgradeDocument(whole, upgrades, `This trace's ${what}`);
  if (!upgraded.ok) return upgraded;
  const { data } = schema.safeParse(upgraded.value);
  return data ? succeed(data) : refuse("ERR_UNREADABLE", `This trace's ${what} is malformed, so it can't be replayed.`);
}
