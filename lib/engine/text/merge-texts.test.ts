import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines, mergeTexts } from "./merge-texts";

const BEFORE = "a=1\nb=f(2)\nc=3\nd=4\n";
const WRITTEN = "a=1\nb=g(2, 5)\nc=3\nd=4\n";
/** Undo is a merge whose base is what was written. */
const undone = (before, written, current) => mergeLines(written, before, current);

test.each([
  ["brackets", "a=1\nb=g(2, 5)\nc=3\nd=(4)\n", "a=1\nb=f(2)\nc=3\nd=(4)\n", false],
  ["an indent on the next line", "a=1\nb=g(2, 5)\n  c=3\nd=4\n", "a=1\nb=f(2)\n  c=3\nd=4\n", false],
  ["a blank line", "a=1\nb=g(2, 5)\n\nc=3\nd=4\n", "a=1\nb=f(2)\n\nc=3\nd=4\n", false],
  ["new line endings", WRITTEN.replaceAll("\n", "\r\n"), BEFORE.replaceAll("\n", "\r\n"), false],
  ["a line added below ours", "a=1\nb = g(2, 5)\nmine\nc=3\nd=4\n", "a=1\nb=f(2)\nmine\nc=3\nd=4\n", true],
  ["a like line added above it", "a=1\nb=0\nb = g(2, 5)\nc=3\nd=4\n", "a=1\nb=0\nb=f(2)\nc=3\nd=4\n", true],
  ["the next line", "a=1\nb=g(2, 6)\nc=9\nd=4\n", "a=1\nb=f(2)\nc=9\nd=4\n", true],
  ["formatting", "a = 1\nb = g(\n  2, 5\n)\nc = 3\nd = 4\n", "a = 1\nb=f(2)\nc = 3\nd = 4\n", true],
  ["nothing of a fixer that made two lines of ours", "a=1\nt=5\nb=g(2, t)\nc=3\nd=4\n", BEFORE, true],
])("undo keeps %s", (_, current, text, overlaps) => {
  expect(undone(BEFORE, WRITTEN, current)).toMatchObject({ text, overlaps });
});

test.each(["'", '"'])("an import of ours that was sorted away still goes, with %s", (quote) => {
  const [before, written] = ["import 'm'\nimport 'z'\nrun()\n", "import 'm'\nimport 'z'\nimport 'a'\nrun()\n"];
  const current = "import 'a'\nimport 'm'\nimport 'z'\nrun()\n".replaceAll("'", quote);
  expect(undone(before, written, current)).toMatchObject({ text: before, overlaps: true });
});

test("a line that was saved far away stays, though it repeats one of ours that was rewritten", () => {
  const text = (first, last) => `def f():\n  return ${first}\n\ndef g():\n  b()\n${last}`;
  const current = text("False", "  return True\n");
  expect(undone(text("None", ""), text("True", ""), current).text).toBe(text("None", "  return True\n"));
});

test("lines that come back are indented as a formatter has indented the rest", () => {
  const text = (tab, body) =>
    `def f():\n${tab}a = 1\n${body.map((line) => `${tab}${line}\n`).join("")}${tab}return a\n`;
  const current = text("    ", ["b = 3"]);
  expect(undone(text("  ", ["b = 2", "c()"]), text("  ", ["b = 3"]), current).text).toBe(
    text("    ", ["b = 2", "c()"]),
  );
});

test("a statement that a formatter wrapped across our line and its neighbours stays whole", () => {
  const [before, written] = ["x = [1,\n  2,\n  3]\n", "x = [1,\n  9,\n  3]\n"];
  for (const current of ["x = [1, 9, 3]\n", "x = [\n 1,\n 9,\n 3,\n]\n", "x = [\n1, 9, 3\n]\n"]) {
    expect(undone(before, written, current).text.replace(/\s|,(?=\s*\])/g, "")).toBe("x=[1,2,3]");
  }
});

test("edits of different lines merge, the same edit counts once, and rival edits give null", () => {
  const rows = fc.array(fc.tuple(fc.constantFrom("neither", "ours", "theirs", "both"), fc.boolean()), {
    maxLength: 12,
  });
  const property = fc.property(rows, (lines) => {
    const textOf = (...sides) =>
      lines
        .map(([side, grows], n) => (sides.includes(side) ? `v${n} = (0)\n${grows ? `w${n}\n` : ""}` : `v${n} = 0\n`))
        .join(";\n");
    expect(mergeTexts(textOf(), textOf("ours", "both"), textOf("theirs", "both"))).toBe(
      textOf("ours", "theirs", "both"),
    );
  });
  fc.assert(property, { seed: 3 });
  expect(mergeTexts("a\nb\n", "A\nb\n", "a\nB\n")).toBe("A\nB\n");
  expect(mergeTexts("a\nb\n", "a\nx\n", "a\ny\n")).toBeNull();
  expect(mergeTexts("a\n", "a\nx\n", "a\ny\n")).toBeNull();
  expect(mergeTexts("a\nb\nc\n", "a\nc\n", "a\nb\nc\nd")).toBe("a\nc\nd");
});

test.each([
  ["was deleted", "def f():\n  a\n"],
  ["went with an edit of the line above", "def f():\n  b\n"],
])("a line that was saved at a function's end stays there, where the next function %s", (_, written) => {
  const before = "def f():\n  a\n\ndef g():\n  c\n";
  expect(undone(before, written, `${written}  mine\n`)).toMatchObject({
    text: "def f():\n  a\n  mine\n\ndef g():\n  c\n",
    isOrderGuessed: true,
  });
});

test("lines that were saved beside the change end up in their order, or undo says that it guessed", () => {
  const part = (name) =>
    fc
      .array(fc.constantFrom("}", "", name, name), { maxLength: 3 })
      .map((lines) => lines.map((line, n) => (line === name ? `${name}${n}\n` : `${line}\n`)).join(""));
  const property = fc.property(...["a", "old", "new", "z"].map(part), fc.boolean(), (a, old, ours, z, isAbove) => {
    const withMine = (middle) => (isAbove ? `${a}mine\n${middle}${z}` : `${a}${middle}mine\n${z}`);
    const { text, overlaps, isOrderGuessed } = undone(a + old + z, a + ours + z, withMine(ours));
    if (!overlaps && !isOrderGuessed) expect(text).toBe(withMine(old));
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
