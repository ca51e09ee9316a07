import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedDiff } from "../plan/describe-changes";
import { patch } from "../testing/in-memory";
import { LineTable } from "./line-table";
import { placeHunks } from "./place-hunks";

const [NOT_UNIFIED, FAILED] = ["ERR_PATCH_NOT_UNIFIED", "ERR_PATCH_APPLY_FAILED"];
const NO_NEWLINE = "\\ No newline at end of file\n";

test.each([
  ["text before the first hunk is ignored", "a\n", "Here:\n```diff\n@@\n-a\n+b\n", "b\n"],
  ["one place is used whatever the header says", "a\nb\n", "@@ -90,7 +3 @@ f()\n-b\n+c", "a\nc\n"],
  ["an empty line is empty context", "a\n\nb\n", "@@\n a\n\n-b\n+c\n", "a\n\nc\n"],
  ["empty lines that end a hunk are dropped", "a\nb\n", "@@\n-a\n+A\n\n\n@@\n-b\n+B\n\n", "A\nB\n"],
  ["--- in a hunk is a removed line", "-- x\na\n", "@@\n--- x\n+++ y\n a\n", "++ y\na\n"],
  ["unless +++ and @@ follow", "a\n", "@@\n-a\n+b\n--- a/g\n+++ b/g\n@@\n-c\n", NOT_UNIFIED],
  ["a line with no prefix", "a\nb\n", "@@\na\n-b\n", NOT_UNIFIED],
  ["only headers", "a\n", "--- a/f\n+++ b/f\n@@\n", NOT_UNIFIED],
  ["a hunk cut off after its header", "a\nb\n", "@@\n-a\n@@ -2 +1 @@\n", NOT_UNIFIED],
  ["lines match whole", "ab\n", "@@\n-a\n+c\n", FAILED],
  ["twins, and a header that names neither", "x\na\nx\n", "@@ -2 +2 @@\n-x\n+y\n", FAILED],
  ["only twins below the previous hunk count", "x\na\nx\n", "@@\n-a\n+b\n@@\n-x\n+y\n", "x\nb\ny\n"],
  ["headers count the old file's lines", "a\nx\nx\n", "@@\n a\n+1\n@@ -3 +4 @@\n-x\n+y\n", "a\n1\nx\ny\n"],
  ["hunks out of order", "a\nb\n", "@@ -2 +2 @@\n-b\n@@ -1 +1 @@\n-a\n", FAILED],
  ["an addition at the top, below the BOM", "\uFEFFa\r\n", "@@ -0,0 +1 @@\n+n\n", "\uFEFFn\r\na\r\n"],
  ["an addition to an empty file", "", "@@ -0,0 +1 @@\n+n\n", "n\n"],
  ["an addition past the end", "a\n", "@@ -2,0 +3 @@\n+n\n", FAILED],
  ["an addition whose header has no ,0", "a\n", "@@ -1 +1,2 @@\n+n\n", FAILED],
  ["a marker takes the final newline away", "a\n", `@@\n-a\n+a\n${NO_NEWLINE}`, "a"],
  ["a marker adds it", "z\r\na", `@@\n-a\n${NO_NEWLINE}+a\n`, "z\r\na\r\n"],
  ["with no marker its absence stays", "a\nb", "@@\n a\n-b\n", "a"],
  ["a marker in mid-file fuses nothing", "a\nb\n", `@@\n-a\n+c\n${NO_NEWLINE}`, "c\nb\n"],
  ["each line keeps its ending", "a\r\nb\nc\n", "@@\r\n a\r\n-b\r\n+B\r\n+n\r\n c\r\n", "a\r\nB\nn\r\nc\n"],
  ["a BOM quoted in the first line", "\uFEFFa\n", "@@ -1 +1 @@\n-\uFEFFa\n+\uFEFFb\n", "\uFEFFb\n"],
])("%s", (_name, text, diff, wanted) => {
  const result = patch(text, diff);
  expect(result.code ?? result.text).toBe(wanted);
});

test.each([
  ["repeated", "@@\n-    x = 1\n"],
  ["outside_window", "@@\n-last\n@@\n-def f():\n"],
  ["whitespace", "@@\n def f():\n-    x = 1  \n"],
  ["whitespace", "@@\n-say('hello there')\n"],
  ["lookalike", "@@\n-    say(‘hello there’)\n"],
  ["line_numbers", "@@\n-1 | def f():\n"],
  ["already_applied", "@@\n-    shout()\n+    say('hello there')\n"],
  ["differs", "@@\n def f():\n-    x = 7\n"],
  ["absent", "@@\n-connectToDatabase(url);\n"],
])("a hunk that misses gets the cause %s, and no fix", (cause, diff) => {
  const { failure } = patch("def f():\n    x = 1\n    say('hello there')\n    x = 1\nlast\n", diff);
  expect([failure.code, failure.cause, failure.fix]).toEqual([FAILED, cause, undefined]);
});

test("every hunk that misses is reported", () => {
  expect(patch("a\nb\n", "@@\n-x\n@@\n-a\n@@\n-y\n").failures.map((failure) => failure.edit_index)).toEqual([0, 2]);
});

test("thousands of hunks with bare headers don't each scan the file", () => {
  const lines = Array.from({ length: 20_000 }, (_, at) => `line ${at}\n`);
  expect(patch(lines.join(""), lines.map((line) => `@@\n-${line}`).join("")).text).toBe("");
});

test("a diff of any two texts patches the first into the second", () => {
  const line = fc.constantFrom("a", "b", "", " ", "я😀", "-- a", "+ b", "@@ x", "\\ y", "\tc");
  const text = fc
    .tuple(fc.array(line, { maxLength: 14 }), fc.constantFrom("", "\n"))
    .map(([lines, end]) => lines.join("\n") + end);
  const property = fc.property(text, text, fc.nat(4), fc.boolean(), (first, second, context, isCrlf) => {
    fc.pre(first !== second);
    const onDisk = (lf) => (isCrlf && first.includes("\n") ? `\uFEFF${lf.replaceAll("\n", "\r\n")}` : lf);
    for (const diff of [createPatch("f", first, second, "", "", { context }), unifiedDiff("f", first, second)]) {
      expect(patch(onDisk(first), diff, { force: true }).text, diff).toBe(onDisk(second));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 1500 });
});

test("a hunk with a bare header applies exactly if it has one place below the previous hunk", () => {
  const lines = (minLength, maxLength) => fc.array(fc.constantFrom("a", "b"), { minLength, maxLength });
  const property = fc.property(lines(0, 16), fc.array(lines(1, 5), { minLength: 1, maxLength: 4 }), (file, hunks) => {
    let floor = 0;
    const expected = hunks.map((hunk) => {
      const places = [...file.keys()].filter((at) => at >= floor && hunk.every((line, k) => file[at + k] === line));
      if (places.length !== 1) return null;
      floor = places[0] + hunk.length;
      return places[0];
    });
    const parsed = hunks.map((hunk) => ({
      line: null,
      inserts: false,
      scopes: [],
      lines: hunk.map((text) => ({ sign: "-", text })),
    }));
    expect(
      placeHunks(new LineTable(file.map((line) => `${line}\n`).join("")), parsed).map(({ start }) => start),
    ).toEqual(expected);
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

test("hunks are placed however few different lines the file has", () => {
  const blocks = Array.from({ length: 3000 }, (_, at) => [...(at + 4096).toString(2)]);
  const file = (head) => blocks.map((bits) => `${head}\n${bits.join("\n")}\n`).join("");
  const diff = blocks.map((bits) => `@@\n-#\n+%\n ${bits.join("\n ")}\n`).join("");
  expect(patch(file("#"), diff).text === file("%")).toBe(true);
});

test("a line of megabytes is not read again for each hunk above it", () => {
  const file = `${"a".repeat(2_000_000)}\n`;
  const added = Array.from({ length: 20_000 }, (_, at) => `// step ${at}...\n`);
  const { text } = patch(file, added.map((line) => `@@ -0,0 +1 @@\n+${line}`).join(""));
  expect(text === added.join("") + file).toBe(true);
});

test("any mix of a patch's pieces gives a text or a patch error", () => {
  const row = fc.constantFrom(
    "@@",
    "@@ -1,0 @@",
    "@@ -0 +0 @@",
    `@@ -${"9".repeat(400)},0`,
    " a",
    "-a",
    "+a",
    "-b",
    "",
    " ",
    "+",
    "\\ x",
    "--- a",
    "+++ b",
    "x",
    "\r",
  );
  const property = fc.property(
    fc.array(row, { maxLength: 8 }),
    fc.constantFrom("", "a", "a\nb\n\na\n"),
    (rows, text) => {
      expect([null, NOT_UNIFIED, FAILED, "ERR_EDIT_SUSPICIOUS"]).toContain(patch(text, `@@\n${rows.join("\n")}`).code);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 1500 });
});
