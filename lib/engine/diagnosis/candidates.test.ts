import { expect, test } from "vitest";
import type { Edit } from "../../protocol/reply";
import { judgeEdit } from "../edit/judge-edit";
import { candidatesOf, headingsOf, labelsOf } from "./candidates";

const FILE = "def a():\n    if x:\n        return 0\n\ndef b():\n    if x:\n        return 0\n";

const candidatesIn = (file: string, edit: Edit) => candidatesOf(file, edit, judgeEdit(file, edit));

test.each([
  ["an anchor above the second", FILE, { anchor: "def b", before: "return 0" }],
  ["a repeated anchor", FILE, { anchor: "if x", before: "return 0" }],
  ["no anchor", FILE, { anchor: "", before: "return 0" }],
  ["an occurrence past the last", FILE, { anchor: "def a", before: "return 0", occurrence: 5 }],
  ["matches on one line", "let a = f(0, 0);\n", { anchor: "let a", before: "0" }],
])("each candidate changes its own match and no other, with %s", (_, file, edit) => {
  const candidates = candidatesIn(file, { ...edit, after: "NEW" });
  expect(candidates.map(({ number }) => number).sort()).toEqual([1, 2]);
  for (const { span, edit: picked } of candidates) {
    const text = `${file.slice(0, span.start)}NEW${file.slice(span.end)}`;
    expect(picked && judgeEdit(file, picked)).toMatchObject({ ok: true, text });
  }
});

test("an occurrence past the last anchor still offers each place", () => {
  const candidates = candidatesIn(FILE, { anchor: "if x", before: "return 0", after: "NEW", occurrence: 3 });
  expect(candidates.map(({ edit }) => edit && judgeEdit(FILE, edit))).toMatchObject([
    { text: FILE.replace("return 0", "NEW") },
    { text: FILE.replace(/return 0\n$/, "NEW\n") },
  ]);
});

test("the match under the anchor comes first, however many lie above it, and keeps its number", () => {
  const file = Array.from({ length: 80 }, (_, index) => `def f${index}():\n    return 0\n`).join("");
  const [first, second] = candidatesIn(file, { anchor: "def f70(", before: "return 0", after: "pass" });
  expect([first, second]).toMatchObject([
    { number: 71, line: 142 },
    { number: 1, line: 2 },
  ]);
});

test("with a repeated anchor, each of 45 places can be picked, though the diagnosis lists 20", () => {
  const file = Array.from({ length: 45 }, (_, index) => `def f${index}():\n    return 0\n`).join("");
  const candidates = candidatesIn(file, { anchor: "def f", before: "return 0", after: "pass" });
  expect(candidates).toHaveLength(45);
  for (const { span, edit } of candidates) {
    const text = `${file.slice(0, span.start)}pass${file.slice(span.end)}`;
    expect(edit && judgeEdit(file, edit)).toMatchObject({ ok: true, text });
  }
});

test("a single match offers no choice", () => {
  expect(candidatesIn(FILE, { anchor: "def b", before: "def b", after: "def c" })).toEqual([]);
});

test("a match is told from its twin by the lines that it is indented under", () => {
  expect(headingsOf(FILE, FILE.lastIndexOf("return"))).toEqual(["def b():", "if x:", "return 0"]);
});

test("a label leaves out what all matches share, and twins are named by the line above", () => {
  const labelsIn = (file: string) =>
    labelsOf(
      file,
      [...file.matchAll(/go\(\)/g)].map(({ index }) => index),
    );
  expect(labelsIn("class A:\n  def a():\n    go()\n  def b():\n    go()\n")).toEqual([
    "def a(): › go()",
    "def b(): › go()",
  ]);
  expect(labelsIn("class A:\n  def a():\n    x = 1\n    go()\n    y = [\n    ]\n\n    go()\n")).toEqual([
    "below “x = 1”",
    "below “y = [”",
  ]);
});
