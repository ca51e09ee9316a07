import { expect, test } from "vitest";
import { barTimes, labelledBars } from "./bar-times";

test.each([
  [["2026-12-01T09:00", "2026-12-01T12:00", "2026-12-01T15:00"], "1 Dec 09:00", "1 Dec 2026, 09:00 to 12:00"],
  [["2026-12-01T09:30", "2026-12-02T00:00", "2026-12-03T00:00"], "1 Dec", "1 Dec 2026"],
  [["2026-12-01T00:00", "2026-12-08T00:00", "2026-12-15T00:00"], "1 Dec", "1 Dec 2026 to 7 Dec 2026"],
  [["2025-12-20T00:00", "2026-01-19T00:00", "2026-02-18T00:00"], "20 Dec 2025", "20 Dec 2025 to 18 Jan 2026"],
])("names the first of the bars between %j", (edges, start, whole) => {
  const bars = edges.slice(1).map((to, index) => ({ from: `${edges[index]}Z`, to: `${to}Z` }));
  const times = barTimes(bars);
  expect([times.start(bars[0]), times.whole(bars[0])]).toEqual([start, whole]);
});

test("bars of three hours are labelled at midnight", () => {
  const at = (bar: number) => new Date(Date.UTC(2026, 11, 1, 15 + 3 * bar)).toISOString();
  const bars = Array.from({ length: 32 }, (_, bar) => ({ from: at(bar), to: at(bar + 1) }));
  expect(labelledBars(bars).map(barTimes(bars).start)).toEqual([
    "2 Dec 00:00",
    "3 Dec 00:00",
    "4 Dec 00:00",
    "5 Dec 00:00",
  ]);
});
