// Readers for JSON whose shape nobody promised: a value of the wrong type reads as absent.
import { isRecord } from "../protocol/is-record";

export type JsonObject = Record<string, unknown>;

/** Below this, a Unix time is in seconds. */
const EARLIEST_MILLISECONDS = 1e11;
const LAST_MILLISECOND_OF_YEAR_9999 = 253_402_300_799_999;

export function objectIn(value: unknown): JsonObject | null {
  return isRecord(value) ? value : null;
}

/** The object in a text of JSON. */
export function parseObject(json: unknown): JsonObject | null {
  try {
    return typeof json === "string" ? objectIn(JSON.parse(json)) : null;
  } catch {
    return null;
  }
}

export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The elements of a list, with an empty object for each that is none. */
export function objectsIn(value: unknown): JsonObject[] {
  return listIn(value).map((each) => objectIn(each) ?? {});
}

/** An empty text reads as absent too. */
export function textIn(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}

/** Unlike `textIn`, it takes an empty text for what it is. */
export function stringIn(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}

export function textsIn(value: unknown): string[] {
  return listIn(value).flatMap((item) => textIn(item) ?? []);
}

export function numberIn(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) ? value : null;
}

/** An ISO time, or Unix seconds or milliseconds, as milliseconds. With no zone it is UTC, as in a query. */
export function timeIn(value: unknown): number | null {
  let time = Number.NaN;
  if (typeof value === "number" && value >= 0) time = value < EARLIEST_MILLISECONDS ? value * 1000 : value;
  if (typeof value === "string" && isRealDay(value.slice(0, 10))) {
    time = Date.parse(
      /^.{10}[t ]+[\d:.]+( ?[ap]m)?\s*$/i.test(value) ? `${value.trimEnd().replace(/m$/i, "m ")}Z` : value,
    );
  }
  return time <= LAST_MILLISECOND_OF_YEAR_9999 ? Math.trunc(time) : null;
}

/** Date.parse alone would read 30 February as a day in March. */
function isRealDay(day: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(day) && new Date(day).getUTCDate() === Number(day.slice(8));
}

/** The actions of a trace's `validated_json`, in any of the three places where a reply may keep them. */
export function actionsIn(reply: unknown): JsonObject[] {
  const fields = objectIn(reply);
  const actions = fields ? (fields.actions ?? objectIn(fields.proposed_changes)?.actions) : reply;
  return objectsIn(actions);
}

/** Whether objects and arrays lie more than `depth` levels deep. Never recurses further than that. */
export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  const isTooDeep = (child: unknown): boolean => typeof child === "object" && nestsDeeperThan(child, depth - 1);
  if (Array.isArray(value)) return value.some(isTooDeep);
  for (const key in value) if (isTooDeep((value as JsonObject)[key])) return true;
  return false;
}
