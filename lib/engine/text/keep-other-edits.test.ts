import { expect, test } from "vitest";
import { keepOtherEdits } from "./keep-other-edits";

const BEFORE = "a=1\nb=f(2)\nc=3\nd=4\n";
const WRITTEN = "a=1\nb=g(2, 5)\nc=3\nd=4\n";

test.each([
  [
    "a line added below ours, which was formatted",
    "a=1\nb = g(2, 5)\nmine\nc=3\nd=4\n",
    "a=1\nb=f(2)\nmine\nc=3\nd=4\n",
  ],
  ["a line added above it", "a=1\nmine\nb = g(2, 5)\nc=3\nd=4\n", "a=1\nmine\nb=f(2)\nc=3\nd=4\n"],
  ["the next line, where ours was formatted", "a=1\nb = g(2, 5)\nc=9\nd=4\n", "a=1\nb=f(2)\nc=9\nd=4\n"],
  ["a far line, where all was formatted", "a = 1\nb = g(2, 6)\nc = 3\nd = 9\n", "a=1\nb=f(2)\nc=3\nd = 9\n"],
  ["nothing of a formatter's", "a = 1\nb = g(\n  2, 5\n)\nc = 3\nd = 4\n", BEFORE],
  ["nothing of a fixer that made two lines of ours", "a=1\nt=5\nb=g(2, t)\nc=3\nd=4\n", BEFORE],
])("undo keeps %s", (_, current, undone) => {
  expect(keepOtherEdits(BEFORE, WRITTEN, current)).toBe(undone);
});

test("sorted and requoted imports come back as they were", () => {
  const before = "import 'm'\nimport 'z'\nrun()\n";
  const written = "import 'm'\nimport 'z'\nimport 'a'\nrun()\n";
  expect(keepOtherEdits(before, written, 'import "a"\nimport "m"\nimport "z"\nrun()\n')).toBe(before);
});

test("a closing bracket between our line and another edit stays", () => {
  const [before, written] = ["f(\n  'a',\n  'b'\n  )\nz = 1\n", "f(\n  'a',\n  'c'\n  )\nz = 1\n"];
  const current = 'f(\n    "a",\n    "c",\n)\nz = 2\nq = 1\n';
  expect(keepOtherEdits(before, written, current)).toBe("f(\n  'a',\n  'b'\n  )\nz = 2\nq = 1\n");
});

test("a statement that a formatter wrapped across our line and its neighbours comes back whole", () => {
  const [before, written] = ["x = [1,\n  2,\n  3]\n", "x = [1,\n  9,\n  3]\n"];
  expect(keepOtherEdits(before, written, "x = [1, 9, 3]\n")).toBe(before);
  expect(keepOtherEdits(before, written, "x = [\n 1,\n 9,\n 3,\n]\n")).toBe(before);
  expect(keepOtherEdits(before, written, "x = [\n1, 9, 3\n]\n")).toBe(before);
});
