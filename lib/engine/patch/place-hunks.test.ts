import fc from "fast-check";
import { expect, test } from "vitest";
import { patch } from "../testing/in-memory";

const PYTHON = "class A:\n  def run(self):\n    x\n  def stop(self):\n    x\nclass B:\n  def run(self):\n    x\n";
const C = "int load(void)\n{\n    x\n}\n\nstatic int load_all(void)\n{\n    x\n}\n";
const INI = "[dev]\nport=1\n    x\n[prod]\nport=1\n    x\n";

/** The number of the line that became `y`, or the cause of the miss. */
function changedLine(text: string, headers: string) {
  const result = patch(text, `${headers}\n-    x\n+y\n`);
  return result.failure?.cause ?? result.text.split("\n").indexOf("y") + 1;
}

test.each([
  ["a method", PYTHON, "@@ def stop(self):", 5],
  ["the start of its line", PYTHON, "@@ def stop", 5],
  ["a name between two @@", PYTHON, "@@ class B: @@", 8],
  ["a class, then a method", PYTHON, "@@ class A:\n@@   def run(self):", 3],
  ["a class with twins in it", PYTHON, "@@ class A:", "repeated"],
  ["that class and a line in it", PYTHON, "@@ -5 +5 @@ class A:", 5],
  ["a name that stands twice", PYTHON, "@@ def run(self):", "repeated"],
  ["a number above the name", PYTHON, "@@ -3 +3 @@ class B:", 8],
  ["a number in another block", PYTHON, "@@ -8 +8 @@ def stop(self):", "repeated"],
  ["words that name no line", PYTHON, "@@ -8 +8 @@ make it y", 8],
  ["the first of two functions", C, "@@ int load", 3],
  ["a function without its first word", C, "@@ int load_all(void)", 8],
  ["a section", INI, "@@ [dev]", 3],
  ["a line below the only match", "    x\ndef f():\n", "@@ -1 +1 @@ def f():", "outside_window"],
])("@@ with %s", (_name, text, headers, wanted) => expect(changedLine(text, headers)).toBe(wanted));

test("a hunk's context may begin above the line that it names", () => {
  expect(patch("a\n\ndef f():\n", "@@ def f():\n a\n \n+@cache\n def f():\n").text).toBe("a\n\n@cache\ndef f():\n");
});

test.each([
  ["a line that both change", "@@\n a\n-b\n+B\n c\n@@\n a\n-b\n+X\n"],
  ["one addition sent twice", "@@\n a\n+n\n b\n@@\n a\n+n\n b\n"],
  ["shared context that has a twin below", "@@\n-a\n b\n@@\n b\n-c\n"],
])("hunks don't apply with %s", (_name, diff) => {
  expect(patch("a\nb\nc\nb\nc\n", diff).code).toBe("ERR_PATCH_APPLY_FAILED");
});

test("hunks of one line each apply however much context they share, and every line keeps its ending", () => {
  const steps = fc.array(fc.constantFrom("keep", "remove", "change"), { minLength: 1, maxLength: 10 });
  const property = fc.property(steps, fc.nat(4), fc.constantFrom("\n", "\r\n"), (fates, context, ending) => {
    fc.pre(fates.some((fate) => fate !== "keep"));
    const lines = fates.map((_, at) => `line ${at}`);
    const quote = (from, to) => lines.slice(Math.max(0, from), to).map((line) => ` ${line}`);
    const diff = fates.flatMap((fate, at) => {
      const change = [`-${lines[at]}`, ...(fate === "change" ? [`+new ${at}`] : [])];
      return fate === "keep" ? [] : ["@@", ...quote(at - context, at), ...change, ...quote(at + 1, at + 1 + context)];
    });
    const wanted = fates.flatMap((fate, at) => ({ keep: lines[at], change: `new ${at}`, remove: [] })[fate]);
    const textOf = (all) => all.map((line) => line + ending).join("");
    expect(patch(textOf(lines), diff.join("\n")).text).toBe(textOf(wanted));
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
