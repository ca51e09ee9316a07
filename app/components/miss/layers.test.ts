import { expect, test } from "vitest";
import { judgeEdit } from "@/lib/engine/edit/judge-edit";
import { focusOfEdit, layersOfMiss } from "./layers";

test("the nearest text is marked itself, not the whole of its long line", () => {
  const view = `// one\n${"go();".repeat(60)}const total = price * count;${"stop();".repeat(60)}\n`;
  const verdict = judgeEdit(view, { anchor: "", before: "const total = price + count;", after: "" });
  const [{ name, marks }] = layersOfMiss(view, verdict.ok ? null : verdict.failure);
  expect(name).toBe("nearest text");
  expect(marks.map(({ start, end }) => view.slice(start, end))).toEqual(["const total = price * count;"]);
});

test.each([
  ["a match", "total = price * count", "total = price * count"],
  ["a near miss", "const total = price + count;", "const total = price * count;"],
  ["the first of several candidates", "stop();", "stop();"],
])("in a file of one long line, the view opens on %s", (_, before, place) => {
  const view = `${"go();".repeat(900)}const total = price * count;${"stop();".repeat(3)}`;
  const verdict = judgeEdit(view, { anchor: "", before, after: "" });
  expect(focusOfEdit(view, verdict.marks, verdict.ok ? null : verdict.failure)).toBe(view.indexOf(place));
});
