import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../diagnosis/budget";
import { viewOf } from "../text/file-text";
import { findAll } from "../text/find-all";
import { EditedFile } from "./edited-file";
import { runEdit } from "./judge-edit";

const UNITS = ["one", "two", "ü𝒳", "  ", "\n", "\n", "\r\n", "\r", "def f():\n", "// ...\n", "```\n", '"', "\\n"];
const textOf = (maxLength) => fc.string({ unit: fc.constantFrom(...UNITS), maxLength });

test("a part of the file holds every match of a text, and the margin around them", () => {
  const property = fc.property(textOf(30), fc.nat(12), fc.nat(9), fc.nat(12), (raw, chunkChars, start, length) => {
    const file = new EditedFile(raw, { afterEdits: 0, fromChars: 1, chunkChars });
    const whole = viewOf(raw);
    const needle = whole.slice(start, start + length + 1);
    const { above, view } = file.partAround([needle], needle.length + 3);
    expect([file.view, file.text, whole.startsWith(above + view)]).toEqual([whole, raw, true]);
    for (const at of findAll(whole, needle)) {
      expect(above.length).toBeLessThanOrEqual(Math.max(0, at - 3));
      expect((above + view).length).toBeGreaterThanOrEqual(Math.min(whole.length, at + needle.length + 3));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("edits of a file in chunks give the results, failures and bytes that they give on the whole", () => {
  const quote = fc.tuple(fc.nat(200), fc.nat(25));
  const extra = fc.constantFrom({}, {}, { occurrence: 1 }, { occurrence: 2 }, { replace_all: true });
  const edits = fc.array(fc.tuple(quote, quote, textOf(4), extra, fc.boolean()), { minLength: 3, maxLength: 8 });
  let applied = 0;
  // Only text that lies over two windows away is left out of the part that an edit sees.
  const far = fc.constantFrom("", `${"-".repeat(9000)}\n-\n`);
  const parts = fc.tuple(textOf(8), far, textOf(30), far, textOf(8));
  const property = fc.property(parts, fc.nat(12), edits, (pieces, chunkChars, plans) => {
    const text = pieces.join("");
    const whole = new EditedFile(text);
    const chunkd = new EditedFile(text, { afterEdits: 0, fromChars: 1, chunkChars });
    for (const [anchor, before, after, more, force] of plans) {
      const near = whole.text.replaceAll("-".repeat(1000), "");
      const quoted = ([start, length]) => near.slice(start % (near.length + 1)).slice(0, length);
      const edit = { anchor: quoted(anchor), before: quoted(before), after, ...more };
      const outcome = runEdit(whole, edit, force, new Budget(), "a.py");
      expect([runEdit(chunkd, edit, force, new Budget(), "a.py"), chunkd.text]).toEqual([outcome, whole.text]);
      if (outcome.ok) applied += 1;
    }
  });
  fc.assert(property, { seed: 2, numRuns: 400 });
  expect(applied).toBeGreaterThan(400);
});
