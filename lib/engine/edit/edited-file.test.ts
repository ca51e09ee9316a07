import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../diagnosis/budget";
import { findAll } from "../text/find-all";
import { ChunkedText } from "./chunked-text";
import { EditedFile } from "./edited-file";
import { runEdit } from "./run-edit";

const UNITS = ["one", "two", "ü𝒳", "  ", "\n", "\n", "\r\n", "\r", "def f():\n", "// ...\n", "```\n", '"', "\\n"];
const textOf = (maxLength) => fc.string({ unit: fc.constantFrom(...UNITS), maxLength });

test("chunks read and are searched as the whole text is", () => {
  const property = fc.property(textOf(30), fc.nat(12), fc.nat(60), fc.nat(12), (raw, size, start, length) => {
    const answers = (text) => [
      [text.length, text.slice(), text.slice(start, start + length), text.charAt(start - 1)],
      [text.indexOf("\n", start), text.lastIndexOf("\n", start)],
      [1, 2, 100].map((limit) => findAll(text, text.slice(start % 9, (start % 9) + length), limit)),
    ];
    expect(answers(new ChunkedText(raw, size))).toEqual(answers(raw.replaceAll("\r\n", "\n")));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("edits of a file in chunks give the results, failures and bytes that they give on the whole", () => {
  const quote = fc.tuple(fc.nat(200), fc.nat(25));
  const extra = fc.constantFrom({}, {}, { occurrence: 1 }, { occurrence: 2 }, { replace_all: true });
  const edits = fc.array(fc.tuple(quote, quote, textOf(4), extra, fc.boolean()), { minLength: 3, maxLength: 8 });
  let applied = 0;
  const property = fc.property(textOf(40), fc.nat(12), edits, (text, chunkChars, plans) => {
    const whole = new EditedFile(text);
    const chunkd = new EditedFile(text, { afterEdits: 0, fromChars: 1, chunkChars });
    for (const [anchor, before, after, more, force] of plans) {
      const quoted = ([start, length]) => whole.text.slice(start % (whole.text.length + 1)).slice(0, length);
      const edit = { anchor: quoted(anchor), before: quoted(before), after, ...more };
      const outcome = runEdit(whole, edit, force, new Budget(), "a.py");
      expect([runEdit(chunkd, edit, force, new Budget(), "a.py"), chunkd.text]).toEqual([outcome, whole.text]);
      if (outcome.ok) applied += 1;
    }
  });
  fc.assert(property, { seed: 2, numRuns: 400 });
  expect(applied).toBeGreaterThan(400);
});
