import { expect, test } from "vitest";
import { countChanged, formatAge, formatBytes, formatDuration, formatRate, plural } from "./format";

test("sizes, durations and counts", () => {
  expect([0, 1023, 1536, 3 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1023 B", "1.5 KiB", "3.0 MiB"]);
  expect([340, 2400, 119_700].map(formatDuration)).toEqual(["340 ms", "2.4 s", "2 min 0 s"]);
  expect([plural(1, "file"), plural(1200, "file")]).toEqual(["1 file", "1,200 files"]);
});

test("a folder is not counted as a file", () => {
  const counted = (...kinds: string[]) => countChanged(kinds.map((kind) => ({ kind })));
  expect(counted("EDIT_FILE", "DELETE_FILE")).toBe("2 files");
  expect(counted("CREATE_DIR")).toBe("1 folder");
  expect(counted("CREATE_FILE", "CREATE_DIR", "DELETE_DIR")).toBe("1 file and 2 folders");
});

test.each([
  ["2026-03-31T12:00:20Z", "just now"],
  ["2026-03-31T11:55:00Z", "5m ago"],
  ["2026-03-30T12:00:01Z", "23h ago"],
  ["2026-03-19T12:00:00Z", "12d ago"],
  ["2026-01-05T12:00:00Z", "2026-01-05"],
  ["2026-04-02T12:00:00Z", "2026-04-02"],
])("the age of %s is %s", (time, age) => {
  expect(formatAge(new Date(time), Date.parse("2026-03-31T12:00:00Z"))).toBe(age);
});

test("a rate is rounded to neither none nor all", () => {
  expect([0, 0.0001, 0.125, 0.9999, 1].map(formatRate)).toEqual(["0.0%", "<0.1%", "12.5%", ">99.9%", "100.0%"]);
});
