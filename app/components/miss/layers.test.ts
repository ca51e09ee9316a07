import { expect, test } from "vitest";
import { judgeEdit } from "@/lib/engine/judge-edit";
import { layersOfMiss } from "./layers";

test("the nearest text is marked itself, not the whole of its long line", () => {
  const view = `// one\n${"go();".repeat(60)}const total = price * count;${"stop();".repeat(60)}\n`;
  const verdict = judgeEdit(view, { anchor: "", before: "const total = price + count;", after: "" });
  const [{ name, marks }] = layersOfMiss(view, verdict.ok ? null : verdict.failure);
  expect(name).toBe("nearest text");
  expect(marks.map(({ start, end }) => view.slice(start, end))).toEqual(["const total = price * count;"]);
});
