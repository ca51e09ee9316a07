import fc from "fast-check";
import { expect, test } from "vitest";
import { edit } from "../../testing/in-memory";

const indented = (lines, unit) => lines.map(({ depth, text }) => (text === "" ? "" : unit.repeat(depth) + text));
const eachLine = (change) => (text) => text.replace(/^.+$/gm, change);

/** A file of distinct lines, and a valid edit of two or more of them that rewords one and adds another. */
const scenes = fc
  .record({
    depths: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 8, maxLength: 8 }),
    start: fc.nat(3),
    length: fc.integer({ min: 2, max: 4 }),
    changed: fc.nat(1),
    newDepth: fc.integer({ min: 1, max: 4 }),
    unit: fc.constantFrom("    ", "\t"),
    ending: fc.constantFrom("\n", "\r\n"),
    bom: fc.constantFrom("", "\uFEFF"),
    tail: fc.constantFrom("", "\n"),
    anchoring: fc.constantFrom("head", "first line", "before"),
  })
  .map(({ depths, start, length, changed, newDepth, unit, ending, bom, tail, anchoring }) => {
    const lines = depths.map((depth, at) => ({
      depth,
      text: `v${at} = say("caf\u00e9 - ${"яж名😀abcdef".slice(0, 5 + at)}\\n", ${at})`,
    }));
    const old = lines.slice(start, start + length);
    const reworded = old.with(changed, { ...old[changed], text: old[changed].text.replace("say", "tell") });
    const wanted = reworded.toSpliced(1, 0, { depth: 0, text: "" }, { depth: newDepth, text: "added()" });
    const [before, after] = [old, wanted].map((part) => indented(part, unit).join("\n") + tail);
    const anchorOf = (sent) =>
      ({ head: "def f", "first line": sent.split("\n").find(Boolean), before: sent })[anchoring];
    return { text: bom + ["def f():", ...indented(lines, unit), ""].join(ending), before, after, unit, anchorOf };
  });

const DAMAGES = [
  ["whitespace", "a shift to the right", eachLine((line) => (line[0] === "\t" ? "\t" : "  ") + line)],
  ["whitespace", "a shift to the left", eachLine((line) => line.replace(/^( {4}|\t)/, ""))],
  [
    "whitespace",
    "tabs and spaces swapped",
    eachLine((line) => line.replace(/ {4}|\t/g, (unit) => (unit === "\t" ? "    " : "\t"))),
  ],
  ["whitespace", "trailing spaces", (text) => text.replace(/(\d\))$/gm, "$1  ")],
  ["whitespace", "inner runs", (text) => text.replaceAll(" = ", "   = ")],
  ["whitespace", "blank lines at both ends", (text) => `\n\n${text}\n\n`],
  ["lookalike", "curly quotes", (text) => text.replace(/"(.*)"/g, "“$1”")],
  ["lookalike", "dashes", (text) => text.replaceAll("-", "–")],
  ["lookalike", "no-break spaces", (text) => text.replaceAll(" = ", "\u00a0= ")],
  ["lookalike", "zero-width spaces", (text) => text.replaceAll(",", ",\u200b")],
  ["lookalike", "NFD", (text) => text.normalize("NFD")],
  ["escaped", "one more level of escapes", (text) => JSON.stringify(text).slice(1, -1)],
  ["line_numbers", "a gutter", eachLine((line, at) => `${at} | ${line}`)],
  ["line_numbers", "a tight gutter", eachLine((line, at) => `${at}|${line}`)],
];

test.each(DAMAGES)("%s: with %s, the fix gives exactly the bytes of the undamaged edit", (cause, _name, damage) => {
  const property = fc.property(scenes, ({ text, before, after, anchorOf }) => {
    const sound = edit(text, { anchor: anchorOf(before), before, after });
    const result = edit(
      text,
      { anchor: anchorOf(damage(before)), before: damage(before), after: damage(after) },
      { fix: true },
    );
    expect(sound.code).toBeNull();
    expect([result.failure.cause, result.text]).toEqual([cause, sound.text]);
  });
  fc.assert(property, { seed: 6, numRuns: 80 });
});

test("a changed letter or digit in before never gets a safe fix, whatever other damage comes with it", () => {
  const damages = fc.constantFrom((text) => text, ...DAMAGES.map(([, , damage]) => damage));
  const property = fc.property(scenes, damages, fc.nat(), fc.constantFrom(..."Q9ю"), (scene, damage, pick, letter) => {
    const letters = [...scene.before.matchAll(/[\p{L}\p{N}]/gu)];
    const { index } = letters[pick % letters.length];
    const before = damage(scene.before.slice(0, index) + letter + scene.before.slice(index + 1));
    const { failure } = edit(scene.text, { anchor: scene.anchorOf(before), before, after: damage(scene.after) });
    expect(failure.fix?.safe ?? false).toBe(false);
  });
  fc.assert(property, { seed: 7, numRuns: 800 });
});

test("any miss gets a cause, and any fix or candidate that it offers applies", () => {
  const pieces = fc.constantFrom(
    "a",
    "b",
    " ",
    "  ",
    "\t",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "😀",
    "é",
    "\u0301",
    "\u200b",
    "\u00a0",
    "’",
    "'",
    "\\n",
    "1|",
    ":",
  );
  const text = (maxLength) => fc.array(pieces, { minLength: 1, maxLength }).map((parts) => parts.join(""));
  const occurrences = fc.constantFrom(undefined, undefined, 1, 2);
  const property = fc.property(
    text(12),
    text(2),
    text(4),
    text(5),
    occurrences,
    (file, anchor, before, after, occurrence) => {
      const { failure } = edit(file, { anchor, before, after, occurrence });
      if (!failure) return;
      expect([null, "unknown"]).not.toContain(failure.cause);
      expect(JSON.stringify(failure)).not.toMatch(/\\ud[89a-f]|undefined|NaN/);
      for (const offered of [failure.fix, ...(failure.candidates ?? [])]) {
        if (offered?.edit) expect(edit(file, offered.edit).code).toBeNull();
      }
    },
  );
  fc.assert(property, { seed: 8, numRuns: 3000 });
});
