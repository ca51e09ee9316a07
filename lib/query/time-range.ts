import { type Filter, termOf, withoutKeys } from "./filter";
import { isTimeKey } from "./keys";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since 1970. `from` is included and `to` is not; null is an open end. */
export interface TimeRange {
  from: number | null;
  to: number | null;
}

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const AGE = /^(\d{1,5})([mhdw])$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:t(\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?)(z|[+-]\d\d:\d\d)?)?$/;

/** The instant that a `since:` or `until:` value names, or null. Days, and times with no zone, are UTC. */
export function parseInstant(key: "since" | "until", text: string, now: number): number | null {
  const [, amount, unit = ""] = AGE.exec(text.toLowerCase()) ?? [];
  if (amount !== undefined) return Math.max(0, now - Number(amount) * (UNITS[unit] ?? 0));

  const [, day, time, zone = "Z"] = DATE.exec(text.toLowerCase()) ?? [];
  if (day === undefined) return null;
  const midnight = Date.parse(day);
  // Date.parse reads 30 February as a day in March.
  if (Number.isNaN(midnight) || dayOf(midnight) !== day) return null;
  if (time === undefined) return key === "until" ? midnight + DAY : midnight;
  const instant = Date.parse(`${day}T${time}${zone.toUpperCase()}`);
  return Number.isNaN(instant) ? null : instant;
}

/** The stretch of time that all of a filter's `since:` and `until:` terms allow. */
export function timeRangeOf(filter: Filter, now: number): TimeRange {
  const range: TimeRange = { from: null, to: null };
  for (const { key, values } of filter) {
    const instant = isTimeKey(key) ? parseInstant(key, values[0]?.text ?? "", now) : null;
    if (instant === null) continue;
    if (key === "since") range.from = Math.max(range.from ?? instant, instant);
    else range.to = Math.min(range.to ?? instant, instant);
  }
  return range;
}

/** The filter with exactly this stretch of time in place of its own. */
export function withTimeRange(filter: Filter, { from, to }: TimeRange): Filter {
  return [
    ...withoutKeys(filter, "since", "until"),
    ...(from === null ? [] : [termOf("since", from % DAY === 0 ? dayOf(from) : exactly(from))]),
    ...(to === null ? [] : [termOf("until", to % DAY === 0 ? dayOf(to - DAY) : exactly(to))]),
  ];
}

function dayOf(instant: number): string {
  return new Date(instant).toISOString().slice(0, 10);
}

function exactly(instant: number): string {
  return new Date(instant).toISOString().replace(/(:00)?\.000Z$/, "Z");
}
