import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { edit, editAction, filesAfter, patch, plan } from "../testing/in-memory";
import { describeChanges } from "./describe-changes";
import { reviseChanges } from "./revise";

const TEXT = `one\n${"-\n".repeat(9)}two\n`;
const PICTURE = Uint8Array.of(0x89, 0, 0xff);
const FILES = {
  a: TEXT,
  b: "",
  "d/e": "e\n",
  "p.png": PICTURE,
  l: { link: { path: "l", target: "a" }, entry: { type: "absent" } },
};
const move = (path, to) => ({ kind: "MOVE_FILE", path, to });
const shout = (path) =>
  editAction(
    TEXT,
    ["one", "two"].map((word) => ({ anchor: word, before: word, after: word.toUpperCase() })),
    path,
  );

describe("a move", () => {
  test("keeps any bytes, even where endings are normalised, and is one entry of the preview", () => {
    const { changes, snapshots } = plan([move("p.png", "img/q.png")], FILES, { normalizeEol: true });
    const hash = sha256(PICTURE);
    expect(changes).toEqual([
      { op: "move", kind: "MOVE_FILE", path: "p.png", to: "img/q.png", notes: [], warnings: [] },
    ]);
    expect(describeChanges(changes, snapshots)).toMatchObject([
      { to: "img/q.png", sha256_before: hash, sha256_after: hash },
    ]);
  });

  test("takes an edit along, in either order, and its diff is a patch that does the same", () => {
    const wanted = { a: null, z: TEXT.toUpperCase() };
    expect(filesAfter(plan([shout("a"), move("./a", "z")], FILES))).toEqual(wanted);
    const result = plan([move("a", "z"), shout("a")], FILES);
    expect(filesAfter(result)).toEqual(wanted);
    const [{ diff }] = describeChanges(result.changes, result.snapshots);
    const patching = { kind: "PATCH_FILE", path: "a", base_sha256: sha256(TEXT), patch: diff };
    expect(filesAfter(plan([patching], FILES))).toEqual(wanted);
    expect(filesAfter(plan([patching, move("a", "z")], FILES))).toEqual(wanted);
  });

  test.each([
    ["ERR_FILE_EXISTS", "b", [move("a", "b")]],
    ["ERR_FILE_EXISTS", "a", [move("a", "a")]],
    ["ERR_FILE_EXISTS", "d", [move("a", "d")]],
    ["ERR_FILE_EXISTS", "b/x", [move("a", "b/x")]],
    ["ERR_FILE_EXISTS", "l", [move("a", "l")]],
    ["ERR_FILE_NOT_FOUND", "x", [move("x", "z")]],
    ["ERR_SPECIAL_FILE", "l", [move("l", "z")]],
    ["ERR_INVALID_PATH", "new", [move("a", "new/")]],
    ["ERR_PROTECTED_PATH", ".env", [move(".env", "z")]],
    ["ERR_ACTION_CONFLICT", "z", [move("a", "z"), move("b", "z")]],
    ["ERR_ACTION_CONFLICT", "a", [move("a", "y"), move("a", "z")]],
    ["ERR_ACTION_CONFLICT", "z", [move("a", "z"), shout("z")]],
    ["ERR_ACTION_CONFLICT", "z/y", [move("a", "z"), move("b", "z/y")]],
    ["ERR_ACTION_CONFLICT", "a", [move("a", "z"), { kind: "DELETE_FILE", path: "a" }]],
    ["ERR_ACTION_CONFLICT", "d/z", [move("a", "d/z"), { kind: "DELETE_DIR", path: "d" }]],
  ])("is refused with %s at %s", (code, path, actions) => {
    expect(plan(actions, FILES).failure).toMatchObject({ code, path });
  });

  test.each([
    [{ drop: true }, {}],
    [{ dropped_hunks: [0] }, { a: null, z: TEXT.replace("two", "TWO") }],
    [{ dropped_hunks: [0, 1] }, { a: null, z: TEXT }],
    [{ text: "mine\n" }, { a: null, z: "mine\n" }],
  ])("is revised by %j", (revision, wanted) => {
    const { changes, snapshots } = plan([move("a", "z"), shout("a")], FILES);
    const revised = reviseChanges(changes, snapshots, [{ path: "a", ...revision }], false).value;
    expect(filesAfter({ ok: true, changes: revised.changes, snapshots })).toEqual(wanted);
  });
});

describe("replace_all", () => {
  const everywhere = (before, after) => ({ anchor: "", before, after, replace_all: true });

  test("counts its places, and those inside longer words", () => {
    const { text, changes } = edit("sum(summary)\nsum\n", { ...everywhere("sum", "total"), anchor: "not there" });
    expect(text).toBe("total(totalmary)\ntotal\n");
    expect(changes[0].notes).toEqual(["Edit 1: replaced in 3 places, 1 of them inside a longer word"]);
  });

  test("does what replaceAll does, and keeps the BOM and the endings", () => {
    const piece = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", "\n", "😀"), minLength, maxLength: 4 });
    const property = fc.property(piece(1), piece(0), fc.array(piece(0)), (before, after, rest) => {
      const text = `\n${rest.join(before)}${before}`;
      const onDisk = (lf) => `\uFEFF${lf.replaceAll("\n", "\r\n")}`;
      const result = edit(onDisk(text), everywhere(before, after), { force: true });
      expect(result.text).toBe(onDisk(text.replaceAll(before, after)));
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });

  test("is suspected where one place has the new text already, and gets no fix for one place", () => {
    expect(edit("f()\nf_all()\n", everywhere("f", "f_all")).failure.cause).toBe("already_applied");
    const { failure } = edit("x  = 1\n", everywhere("x = 1", "x = 2"));
    expect([failure.cause, failure.fix]).toEqual(["whitespace", undefined]);
  });

  test("can't make a file too large to open again", () => {
    expect(edit("a".repeat(1000), everywhere("a", "b".repeat(40_000))).code).toBe("ERR_EDIT_APPLY_FAILED");
  });
});

test("an empty file is filled by any action, under any protocol, and keeps its BOM", () => {
  for (const text of ["", "\uFEFF"]) {
    const actions = [
      { kind: "CREATE_FILE", path: "f", content: "a\n" },
      { kind: "UPDATE_FILE", path: "f", content: "a\n" },
      { kind: "PATCH_FILE", path: "f", base_sha256: sha256(text), patch: "@@ -1 +1 @@\n-\n+a\n" },
      editAction(text, [{ anchor: "", before: "", after: "a\n" }]),
    ];
    for (const action of actions) expect(filesAfter(plan([action], { f: text }))).toEqual({ f: `${text}a\n` });
  }
  expect(edit("", { anchor: "", before: "pass", after: "a" }).failure.message).toContain("leave `before` empty");
});

test.each([
  ["two levels", "  if a:\n    b()", "  if a:\n    if c:\n      b()", "    if a:\n        if c:\n            b()"],
  [
    "one line, which matches inside its indentation",
    "    b()",
    "    if c:\n      b()",
    "    if a:\n        if c:\n            b()",
  ],
  [
    "a shift, with the file's own levels",
    "    b()",
    "    if c:\n        b()",
    "    if a:\n        if c:\n            b()",
  ],
  ["a line that is aligned", "  if a:\n    b()", "  if a:\n    b(1,\n     2)", "    if a:\n        b(1,\n         2)"],
])("two spaces a level become four: %s", (_name, before, after, wanted) => {
  const { failure, text } = edit(
    "def f():\n    if a:\n        b()\n",
    { anchor: "def f", before, after },
    { fix: true },
  );
  expect([failure.cause, text]).toEqual(["whitespace", `def f():\n${wanted}\n`]);
});

test("endings of CR alone are named, for an anchor and a hunk too", () => {
  const fixed = edit("a\rb\rc\r", { anchor: "a\n", before: "b\nc", after: "B\nC" }, { fix: true });
  expect(fixed.text).toBe("a\rB\rC\r");
  for (const { failure } of [fixed, patch("a\rb\rc\r", "@@\n b\n-c\n")]) {
    expect(failure).toMatchObject({ cause: "whitespace", message: expect.stringContaining("CR alone") });
  }
});

test.each([
  " a.js",
  "**a.js**",
  "'a.js'",
  "<a.js>",
  "[a.js](a.js)",
  "- a.js",
  "https://x.org/a.js",
  "a.js/",
  "a.js\\",
  "_a.js_",
])("the path %j is invalid for a file", (path) =>
  expect(plan([{ kind: "CREATE_FILE", path, content: "" }], {}).code).toBe("ERR_INVALID_PATH"),
);

test.each(["__tests__/__init__.py", "[id]/(shop)/a b.tsx", "#notes#", "it's.md", "a/x.js", "-v"])(
  "the path %j is valid",
  (path) => {
    expect(
      plan(
        [
          { kind: "CREATE_FILE", path, content: "" },
          { kind: "CREATE_DIR", path: "d/" },
        ],
        {},
      ).code,
    ).toBeNull();
  },
);
