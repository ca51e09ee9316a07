import { describe, expect, test } from "vitest";
import { edit } from "../testing/in-memory";

const STEPS = Array.from({ length: 400 }, (_, at) => `    step(${at})\n`).join("");
const fixed = (text, anchor, before, after, occurrence) =>
  edit(text, { anchor, before, after, occurrence }, { fix: true });

describe("safe fixes", () => {
  test.each([
    [
      "whitespace",
      "a shift to the left, not of blank lines",
      "a\nb\n",
      "    a\n    b",
      "    a\n\n      c",
      "a\n\n  c\n",
    ],
    [
      "whitespace",
      "a shift that stops at column 0",
      "  a\n  b\n",
      "      a\n      b",
      "      a\n  c\n      b",
      "  a\nc\n  b\n",
    ],
    ["whitespace", "no indentation at all", "    a\n      b\n", "a\n  b\n", "n\na\n  c\n", "    n\n    a\n      c\n"],
    ["whitespace", "tabs for spaces", "  a\n    b\n", "\ta\n\t\tb", "\ta\n\t\tb\n\t\t\tc", "  a\n    b\n      c\n"],
    [
      "whitespace",
      "two spaces for a tab, and a shift",
      "\t\ta\n\t\t\tb\n",
      "a\n  b",
      "a\n  b\n    c",
      "\t\ta\n\t\t\tb\n\t\t\t\tc\n",
    ],
    ["whitespace", "spaces for tabs at one depth", "\t\ta\n", "    a", "    if b\n        a", "\t\tif b\n\t\t\ta\n"],
    ["whitespace", "inner runs", "x   = 1  # one\n", "x = 1 # one", "x = 2 # one", "x   = 2  # one\n"],
    [
      "whitespace",
      "a first line that starts after its indentation",
      "  a \n  b\n",
      "a\n  b",
      "n\n  a\n  c",
      "  n\n  a \n  c\n",
    ],
    ["whitespace", "blank lines in both texts", "a\nb\nc\n", "\n\nb\n\n", "\n\nB\n\n", "a\nB\nc\n"],
    ["whitespace", "blank lines in before alone", "a\nb\nc\n", "\n\nb\n\n", "B", "a\nB\nc\n"],
    ["whitespace", "blank lines around a deletion", "a\nb\nc\n", "\nb\n\n", "", "a\nc\n"],
    ["whitespace", "a final newline that the file lacks", "a\nb", "b\n", "B\n", "a\nB"],
    ["whitespace", "spaces on a blank line", "a\n  \nb\n", "a\n\nb", "a\n\nB", "a\n  \nB\n"],
    [
      "whitespace",
      "a quote that ends in the next line's indentation",
      "  a\n  b\n",
      "    a\n    ",
      "    A\n    ",
      "  A\n  b\n",
    ],
    ["whitespace", "CRLF", "  a\r\n  b\r\n", "a\nb", "a\nn\nb", "  a\r\n  n\r\n  b\r\n"],
    ["lookalike", "NFD in the file", "cafe\u0301s 1\n", "caf\u00e9s 1", "caf\u00e9s 2", "cafe\u0301s 2\n"],
    ["lookalike", "NFD in the edit", "한글 1\n", "한글 1".normalize("NFD"), "한글 2".normalize("NFD"), "한글 2\n"],
    ["lookalike", "a dash and a zero-width space", "a\u200bb – c\n", "ab - c", "xb - d", "x\u200bb – d\n"],
    ["lookalike", "curly quotes around changed text", 'say("a")\n', "say(“a”)", "say(“b”)", 'say("b")\n'],
    [
      "escaped",
      "one level, and no more",
      'p("a\\n")\n',
      'p(\\"a\\\\n\\")',
      'p(\\"b\\\\n\\")\\n\\tq',
      'p("b\\n")\n\tq\n',
    ],
    [
      "line_numbers",
      "a tight gutter, and a new line with none",
      "  a\n\n  b\n",
      " 9|  a\n10|\n11|  b\n",
      " 9|  a\n  n\n",
      "  a\n  n\n",
    ],
  ])("%s: %s", (cause, _name, text, before, after, wanted) => {
    // With no anchor, with a sound one, and with one that is damaged along with `before`.
    for (const anchor of ["", text.trim()[0], before]) {
      const result = fixed(text, anchor, before, after);
      expect([result.failure.cause, result.text], anchor).toEqual([cause, wanted]);
    }
  });

  test.each([
    ["whitespace", "there are two forgiving matches", "A\n  x = 1\n    x = 1\n", "x  = 1", "x = 2"],
    ["whitespace", "a look-alike is a second match", "A\nx = 'a'\nx = ‘a’\n", "x  = 'a'", "y"],
    ["whitespace", "the match is outside the window", `A\n${STEPS}x = 1\n`, "x  = 1", "x = 2"],
    ["whitespace", "the fixed edit would be suspicious", "A\n  a\n  b\n", "a\nb", "// ..."],
    ["whitespace", "the edit was itself a shift, and is made", "A\n    a\n    b\n", "  a\n  b", "    a\n    b"],
    [
      "whitespace",
      "the edit is made, and a twin lies at another depth",
      "A\n      retries = 500\n    retries = 1\n",
      "      retries = 1",
      "      retries = 500",
    ],
    ["whitespace", "column 0 would flatten a block", "A\na\nb\n", "    a\n    b", "    a\ndef f():\n    b"],
    ["differs", "the shift is uneven", "A\n  if a:\n      b()\n", "if a:\n  b()", "c"],
    ["differs", "only the first line keeps its depth", "A\nif a:\n    b()\n", "if a:\nb()", "c"],
    ["differs", "it would split a number", "A\nx = 10\n", "x  = 1", "x = 2"],
    ["differs", "it would split a letter from its accent", "A\nle café\n", "le  cafe", "x"],
    ["differs", "a space is missing altogether", "A\nsum = a + b\n", "sum = a+b", "x"],
    ["differs", "the line goes on", "A\nreturn a + b\n", "return a\n", "return c\n"],
    ["differs", "a row's own number differs", "A\n1 | apples\n", "2 | apples", "2 | pears"],
  ])("%s gets none if %s", (cause, _name, text, before, after) => {
    const result = fixed(text, "A", before, after);
    expect([result.failure.cause, result.text]).toEqual([cause, null]);
  });

  test("a look-alike's sentence names the code points", () => {
    expect(fixed("10\u00a0€", "", "10 €", "").failure.message).toContain("U+00A0");
    expect(fixed("it’s", "", "it's", "").failure.message).toContain("has U+0027 where the file has U+2019");
  });

  test("each fix is made on the result of the one before it", () => {
    const edits = [
      { anchor: "a", before: "a = 1\nb = 1", after: "a = 1\nb = 2" },
      { anchor: "a", before: "a  = 1", after: "a  = 3" },
    ];
    expect(edit("  a = 1\n  b = 1\n", edits, { fix: true }).text).toBe("  a = 3\n  b = 2\n");
    expect(edit("  a = 1\n  b = 1\n", [edits[0], edits[0]], { fix: true }).text).toBeNull();
  });

  test("occurrence picks the anchor whose window is searched, and never a second match that is not there", () => {
    const text = `A\nx = 1\n${STEPS}A\nx = 1\n`;
    expect(fixed(text, "A", "x  = 1", "x = 2", 2).text).toBe(`A\nx = 1\n${STEPS}A\nx = 2\n`);
    expect(fixed("A\nx = 1\n", "A", "x  = 1", "x = 2", 2).text).toBeNull();
  });
});

describe("a missing anchor", () => {
  const TEXT = "def one(a):\n    x = 1\ndef two(a):\n    y = 1\n";

  test.each([
    ["one forgiving match", "def  one(", "x = 1", "whitespace", true],
    ["one forgiving match, and before is damaged too", "1 | def one(a):", "x  = 1", "line_numbers", true],
    ["one forgiving match, but before is ambiguous", "def  one(", "= 1", "whitespace", false],
    ["one forgiving match, but before differs", "def  one(", "x = 7", "whitespace", undefined],
    ["several forgiving matches", "(a):  ", "x = 1", "absent", false],
    ["no match, and before is exact", "class Gone", "x = 1", "absent", false],
    ["no match, and before is forgivable", "class Gone", "x  = 1", "whitespace", false],
    ["no match, and before differs", "class Gone", "def one(b):", "differs", undefined],
  ])("%s", (_name, anchor, before, cause, safe) => {
    const { failure } = fixed(TEXT, anchor, before, "x = 2");
    expect([failure.code, failure.cause, failure.fix?.safe]).toEqual(["ERR_EDIT_ANCHOR_NOT_FOUND", cause, safe]);
    if (failure.fix) expect(edit(TEXT, failure.fix.edit).code).toBeNull();
  });
});

describe("other causes", () => {
  test("repeated lists each candidate with an edit that picks it, those in the anchor's block first", () => {
    const text = "def a():\n    return 0\ndef b():\n    return 0\n";
    const { failure } = fixed(text, "def b", "return 0", "return 1");
    expect(failure.candidates.map(({ line, edit: picking }) => [line, edit(text, picking).text])).toEqual([
      [4, "def a():\n    return 0\ndef b():\n    return 1\n"],
      [2, "def a():\n    return 1\ndef b():\n    return 0\n"],
    ]);
    expect(failure.fix).toEqual({ safe: false, edit: failure.candidates[0].edit });
  });

  test("an occurrence past the last candidate or anchor is repeated too", () => {
    expect(
      [fixed("A x", "A", "x", "y", 2), fixed("A x A x", "A", "x", "y", 3)].map(({ failure, text }) => [
        failure.cause,
        text,
      ]),
    ).toEqual([
      ["repeated", null],
      ["repeated", null],
    ]);
  });

  test.each([
    ["in the block under a long signature", `def f(\n    a,\n):\n${STEPS}\n    done()\n`, true],
    ["in the next function", `def f():\n${STEPS}def g():\n    done()\n`, false],
    ["there twice", `def f():\n${STEPS}    done()\n    done()\n`, false],
    ["under a repeated anchor", `def f(): pass\ndef f():\n${STEPS}    done()\n`, false],
    ["above the anchor", `done()\n${STEPS}def f():\n`, false],
  ])("outside_window, %s", (_name, text, safe) => {
    const { failure } = fixed(text, "def f", "done()", "end()");
    expect([failure.cause, failure.fix.safe]).toEqual(["outside_window", safe]);
    expect(edit(text, failure.fix.edit).text).toBe(text.replace("done()", "end()"));
  });

  test("outside_window says by how many characters", () => {
    expect(fixed(`A${"😀".repeat(4009)}x`, "A", "x", "y").failure.message).toContain("10 characters past");
  });

  test("already_applied needs ten characters, inside the window", () => {
    const causeOf = (text, after) => fixed(text, "A", "qqq", after).failure.cause;
    expect(causeOf("A\nab cde = 1234\n", "ab cde = 1234")).toBe("already_applied");
    expect(causeOf("A\nab cde = 123\n", "ab cde = 123")).toBe("absent");
    expect(causeOf(`A\n${STEPS}ab cde = 1234\n`, "ab cde = 1234")).toBe("absent");
  });

  test("differs shows the whole real passage, with the lines that the model left out", () => {
    const lines = STEPS.split("\n").slice(100, 130);
    const { failure } = fixed(STEPS, "step(100)", lines.toSpliced(10, 4).join("\n"), "");
    expect(failure).toMatchObject({
      cause: "differs",
      lines: { start: 101, end: 130 },
      nearest: { real: lines.join("\n") },
    });
    expect(failure.message).toContain("first differs on line 111");
    expect(failure.excerpt.text.split("\n")[101 - failure.excerpt.start_line]).toBe("    step(100)");
  });

  test("past the work budget the cause is unknown, and the same every time", () => {
    const text = "a b\n".repeat(200_000);
    const run = () => fixed(text, "", "a b\n a b\n".repeat(2000), "").failure;
    expect(run().cause).toBe("unknown");
    expect(run()).toEqual(run());
  });
});

test.each([
  ["next to its anchor", ""],
  ["far down the anchor's block", "    pass\n".repeat(500)],
])("a line that is already wrapped, %s, is not wrapped again at its new depth", (_name, filler) => {
  const after = "    try:\n        load()\n    except OSError:\n        pass";
  const { text, failure } = edit(
    `def f():\n${filler}${after}\n`,
    { anchor: "def f", before: "    load()", after },
    { fix: true },
  );
  expect([text, failure.code, failure.fix]).toEqual([null, "ERR_EDIT_BEFORE_NOT_FOUND", undefined]);
});

test("text far along the anchor's own line is not in the block under it", () => {
  const minified = `function a(){}${"x();".repeat(1500)}function b(){tries=3}\n`;
  const { text, failure } = edit(
    minified,
    { anchor: "function a(", before: "tries=3", after: "tries=5" },
    { fix: true },
  );
  expect([text, failure.cause, failure.fix.safe]).toEqual([null, "outside_window", false]);
});
