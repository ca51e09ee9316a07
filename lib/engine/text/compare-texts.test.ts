import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareTexts } from "./compare-texts";
import { glyphsOf } from "./visible-text";

/** Each row as text, with what differs in brackets. */
function drawn(sent: string, real: string) {
  return compareTexts(sent, real).map((row) => {
    if ("folded" in row) return `folded ${row.folded}`;
    const pieces = row.pieces.map((piece) => {
      if (piece.folded) return `(${piece.folded})`;
      const text = glyphsOf(piece)
        .map((glyphs) => (glyphs.kind === "code_point" ? `<${glyphs.text}>` : glyphs.text))
        .join("");
      return piece.differs ? `[${text}]` : text;
    });
    return `${row.side} ${row.line ?? "-"}: ${pieces.join("")}`;
  });
}

describe("the comparison of two texts", () => {
  test.each([
    ["part of a word", "a.weight / 10", "a.weightGrams / 10", "a.weight / 10", "a.weight[Grams] / 10"],
    ["a digit", "x = 200;", "x = 100;", "x = [2]00;", "x = [1]00;"],
    ["spaces for a tab", "  go()", "\tgo()", "[··]go()", "[→]go()"],
    ["a trailing space", "go() ", "go()", "go()[·]", "go()"],
    ["a final newline", "go()\n", "go()", "go()[↵]", "go()"],
    ["a no-break space", "a b", "a\u00a0b", "a[·]b", "a[<U+00A0>]b"],
    ["a zero-width space", "ab", "a\u200bb", "ab", "a[<U+200B>]b"],
    ["a curly quote", "it's", "it’s", "it[']s", "it[’<U+2019>]s"],
    ["a Cyrillic letter in a Latin word", "\u0441onst", "const", "[\u0441<U+0441>]onst", "[c]onst"],
    ["a whole Cyrillic word", "привет", "мир", "[привет]", "[мир]"],
    ["an emoji, whole", "😀", "😁", "[😀<U+1F600>]", "[😁<U+1F601>]"],
  ])("marks %s", (_, sent, real, sentRow, realRow) => {
    expect(drawn(sent, real)).toEqual([`sent -: ${sentRow}`, `real 0: ${realRow}`]);
  });

  test("shows a character that reorders text even where both sides have it", () => {
    expect(drawn("a\u202eb", "a\u202eb")).toEqual(["both 0: a<U+202E>b"]);
  });

  test("puts each shifted line right above the real one", () => {
    expect(drawn("a\nb", "  a\n  b")).toEqual(["sent -: a", "real 0: [··]a", "sent -: b", "real 1: [··]b"]);
  });

  test("leaves a gap where the other line has more, so that the two stay in step", () => {
    expect(compareTexts("a.weight / 10", "a.weightGrams / 10")[0]).toMatchObject({
      pieces: [{ text: "a.weight" }, { gap: "Grams".length }, { text: " / 10" }],
    });
  });

  test("shows a skipped line, and folds a long agreement", () => {
    const agreed = "1\n2\n3\n4\n5\n6\n7\n";
    expect(drawn(`${agreed}end`, `${agreed}skipped\nend`)).toEqual([
      "both 0: 1",
      "both 1: 2",
      "folded 3",
      "both 5: 6",
      "both 6: 7",
      "real 7: [skipped↵]",
      "both 8: end",
    ]);
  });

  test("folds what agrees within a long line, between whole characters", () => {
    const [long, kept] = ["😀".repeat(500), "😀".repeat(30)];
    expect(drawn(`${long}+;`, `${long}-;`)).toEqual([
      `sent -: ${kept}(440)${kept}[+];`,
      `real 0: ${kept}(440)${kept}[-];`,
    ]);
  });

  test("loses no character of either text, and marks one whenever they differ", () => {
    const line = fc.string({ unit: fc.constantFrom("a", "b", " ", "\t", ";", "я", "😀"), maxLength: 8 });
    const text = fc.array(line, { maxLength: 5 }).map((lines) => lines.join("\n"));
    fc.assert(
      fc.property(text, text, (sent, real) => {
        const rows = compareTexts(sent, real).filter((row) => "side" in row);
        const without = (side: string) => rows.filter((row) => row.side !== side).flatMap((row) => row.pieces);
        expect(without("real").reduce((all, piece) => all + piece.text, "")).toBe(sent);
        expect(without("sent").reduce((all, piece) => all + piece.text, "")).toBe(real);
        expect(without("both").some((piece) => piece.differs)).toBe(sent !== real);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});
