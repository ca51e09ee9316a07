import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { edit, editAction, update } from "../testing/in-memory";
import { findAll } from "../text/find-all";
import { judgeEdit, textSeenByEdit } from "./judge-edit";

const FAR = `${".".repeat(4000)}\n`;
const [NO_ANCHOR, NO_BEFORE, AMBIGUOUS] = [
  "ERR_EDIT_ANCHOR_NOT_FOUND",
  "ERR_EDIT_BEFORE_NOT_FOUND",
  "ERR_EDIT_AMBIGUOUS",
];
const replace = (text, before, after, options) => edit(text, { anchor: "", before, after }, options);

describe("anchor, window and occurrence", () => {
  test.each([
    ["windows that overlap share a candidate", "A x A", undefined, "A y A"],
    ["the candidates of all windows count", `A x${FAR}${FAR}A x`, undefined, AMBIGUOUS],
    ["a match between two windows is in neither", `A${FAR}x${FAR}A`, undefined, NO_BEFORE],
    ["occurrence counts candidates, not matches", `x${FAR}A x x`, 2, `x${FAR}A x y`],
    ["too few candidates", "A x x", 3, NO_BEFORE],
    ["too few anchors", "A x A x", 3, NO_ANCHOR],
    ["the chosen anchor has one candidate", `A x${FAR}${FAR}A x`, 2, `A x${FAR}${FAR}A y`],
    ["the chosen anchor has none", `A x${FAR}${FAR}A`, 2, NO_BEFORE],
    ["matches that lead their anchors alternate too", "x A x A", 2, "x A y A"],
    ["as many matches, but not alternating", "A A x x", 2, AMBIGUOUS],
    ["more matches than anchors, though far away", `A x A x${FAR}x`, 2, AMBIGUOUS],
    ["the alternating match is no candidate", `A x A x A${FAR}x`, 3, AMBIGUOUS],
    ["a window reaches back by characters", `x${"😀".repeat(3999)}A`, undefined, `y${"😀".repeat(3999)}A`],
    ["and no further", `x${"😀".repeat(4000)}A`, undefined, NO_BEFORE],
    ["CRLF is one character of a window", `A${"\r\n".repeat(3999)}x`, undefined, `A${"\r\n".repeat(3999)}y`],
  ])("%s", (_name, text, occurrence, wanted) => {
    const result = edit(text, { anchor: "A", before: "x", after: "y", occurrence });
    expect(result.code ?? result.text).toBe(wanted);
  });

  test("the preview says when occurrence chose among several", () => {
    const notesOf = (text, occurrence) =>
      edit(text, { anchor: "A", before: "x", after: "y", occurrence }).changes[0].notes;
    expect([notesOf("A x x x", 2), notesOf("A x A x", 1), notesOf("A x", 1)]).toEqual([
      ["Edit 1: match 2 of 3"],
      ["Edit 1: match 1 of 2"],
      [],
    ]);
  });

  test("with no anchor, the whole file is the window", () => {
    expect([
      replace(`${FAR}${FAR}x`, "x", "y").code,
      replace(`x${FAR}${FAR}x`, "x", "y").code,
      replace("z", "x", "y").code,
    ]).toEqual([null, AMBIGUOUS, NO_BEFORE]);
  });

  test.each([
    ["starts with white space", "  a()", "  a()\n\n  b()", "    a()\n\n    b()\n"],
    ["ends with a newline, and a later line is shallower", "a()\n", "a()\nb()\n", "    a()\n    b()\n"],
  ])("a match inside indentation misses if before %s", (_name, before, after, fixed) => {
    const { failure, text } = replace("    a()\n", before, after, { fix: true });
    expect([failure.code, failure.cause, text]).toEqual([NO_BEFORE, "whitespace", fixed]);
  });

  test.each([
    ["after is one line", "    a()\n", "  a()\n", "  b()\n", "    b()\n"],
    ["later lines are deep enough", "    a()\n", "a()\n", "a()\n\n    b()\n", "    a()\n\n    b()\n"],
    ["before is a bare fragment", "    a()\n", "a()", "a()\nb()", "    a()\nb()\n"],
    ["code lies to the left", "x; a()\n", " a()", " a()\nb()", "x; a()\nb()\n"],
  ])("but applies if %s", (_name, text, before, after, wanted) =>
    expect(replace(text, before, after).text).toBe(wanted),
  );

  test("a long before in a file of one repeated character is found, or not, in one pass", () => {
    const text = "a".repeat(1_000_000);
    const half = "a".repeat(20_000);
    expect(edit(text, { anchor: half, before: `${half}b${half}`, after: "" }).code).toBe(NO_BEFORE);
    expect(edit(`${text}b`, { anchor: half, before: `${half}b`, after: "" }).text).toHaveLength(980_000);
  });

  test("findAll agrees with trying every offset", () => {
    const runs = fc.array(fc.constantFrom("a".repeat(40), "ab".repeat(20), "a", "b"), { minLength: 1, maxLength: 12 });
    const property = fc.property(runs, runs, (textRuns, needleRuns) => {
      const [text, needle] = [textRuns.join("").repeat(3), needleRuns.slice(0, 3).join("")];
      expect(findAll(text, needle)).toEqual([...text].flatMap((_, at) => (text.startsWith(needle, at) ? [at] : [])));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("line endings", () => {
  test.each([
    ["CRLF in the edit, LF in the file", "a\nb\n", "a\r\nb", "a\r\nc\r\nb", "a\nc\nb\n"],
    ["a new line ends like the match's first", "a\r\nb\nc\n", "a\nb\nc", "a\nb\nn\nc", "a\r\nb\nn\r\nc\n"],
    ["a changed line keeps its own", "a\nb\r\nc\n", "a\nb\nc", "a\nB\nc", "a\nB\r\nc\n"],
    ["a removed line takes its own along", "a\nb\r\nc\nd", "a\nb\nc\n", "a\nc\n", "a\nc\nd"],
    ["on a last line with none, like the line above", "a\nb\r\nc", "c", "c\nd", "a\nb\r\nc\r\nd"],
    ["in a file with none, LF", "a", "a", "a\nb", "a\nb"],
    ["a match that starts at a CRLF takes it whole", "a\r\nb\r\n", "\nb", "", "a\r\n"],
    ["a lone CR is a character", "a\rb\r\r\nc", "b\r", "B\r", "a\rB\r\r\nc"],
    ["a BOM in the edit is not seen", "\uFEFFa\n", "\uFEFFa", "\uFEFFb", "\uFEFFb\n"],
  ])("%s", (_name, text, before, after, wanted) => expect(replace(text, before, after).text).toBe(wanted));

  test("UPDATE_FILE keeps the BOM and the commonest ending, and counts the others", () => {
    const { text, changes } = update("\uFEFFa\r\nb\nc\r\n", "a\nb\r\nd\n");
    expect([text, changes[0].notes]).toEqual(["\uFEFFa\r\nb\r\nd\r\n", ["1 line ending converted"]]);
    expect(update("a\nb\n", "c\r\nd").text).toBe("c\nd");
  });

  test("normalising counts the added final newline, and leaves an empty file empty", () => {
    const { text, changes } = replace("\uFEFFa\r\nb\nc", "a", "A", { normalizeEol: true });
    expect([text, changes[0].notes]).toEqual(["\uFEFFA\nb\nc\n", ["2 line endings converted to LF"]]);
    expect(replace("a", "a", "", { normalizeEol: true }).text).toBe("");
  });

  test("an edit changes no byte outside its match, in any mix of scripts, endings and BOM", () => {
    const parts = fc.array(fc.constantFrom("a", " ", "я", "名", "😀", "e\u0301", "\n", "\r\n", "\rz", "\t", "$&"), {
      maxLength: 12,
    });
    const text = parts.map((list) => list.join(""));
    const lf = (raw) => raw.replaceAll("\r\n", "\n");
    const property = fc.property(fc.boolean(), text, text, text, text, (hasBom, left, inner, right, after) => {
      const [head, match] = [(hasBom ? "\uFEFF" : "") + left, `<${inner}>`];
      const result = edit(head + match + right, { anchor: "<", before: lf(match), after }, { force: true }).text;
      const written = result.slice(head.length, result.length - right.length);
      expect(head + written + right).toBe(result);
      expect(lf(written)).toBe(lf(after));
      expect(edit(head + match + right, { anchor: "<", before: match, after: lf(match) }).changes).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns: 1500 });
  });
});

describe("the miss view's functions", () => {
  test("marks are offsets into the text with no BOM and LF endings", () => {
    const text = "\uFEFFA\r\nx\r\nx\r\n";
    const missed = judgeEdit(text, { anchor: "A", before: "x", after: "y" });
    const candidates = [
      { start: 2, end: 3 },
      { start: 4, end: 5 },
    ];
    expect(missed.marks).toEqual({
      anchors: [{ start: 0, end: 1 }],
      windows: [{ start: 0, end: 6 }],
      candidates,
      match: null,
    });
    expect(judgeEdit(text, missed.failure.candidates[1].edit).text).toBe("\uFEFFA\r\nx\r\ny\r\n");
  });

  test("an edit that is still being typed is a failure, not an exception", () => {
    expect(judgeEdit("a", { anchor: "", before: "", after: "" }).failure.code).toBe("ERR_EDIT_APPLY_FAILED");
  });

  test("an edit sees those before it that applied, in joined actions too", () => {
    const swap = (before, after) => ({ anchor: before, before, after });
    const actions = [
      editAction("a b c", [swap("a", "A"), swap("z", "Z")]),
      editAction("a b c", [swap("c", "?")], "other"),
      editAction("a b c", [swap("b", "B"), swap("c", "C")], "./f"),
    ];
    expect(textSeenByEdit(actions, "a b c", 2, 1)).toBe("A B c");
  });
});
