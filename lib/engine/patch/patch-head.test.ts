import { describe, expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { filesAfter, patch, plan } from "../testing/in-memory";
import { actionsOfPatch } from "./actions-of-patch";

const [NOT_UNIFIED, FAILED] = ["ERR_PATCH_NOT_UNIFIED", "ERR_PATCH_APPLY_FAILED"];
const HUNK = "@@ -1 +1 @@\n-a\n+b\n";
const FILES = { "src/x.js": "a\n", "src/y.js": "a\n", "two.txt": "a\nb\n", empty: "" };

function patched(diff: string, path = "src/x.js", files = FILES) {
  const action = { kind: "PATCH_FILE", path, patch: diff, ...(path in files && { base_sha256: sha256(files[path]) }) };
  const result = plan([action], files);
  return result.code ?? filesAfter(result);
}

describe("what stands around the hunks", () => {
  test.each([
    ["a fence", `\`\`\`diff\n--- a/f\n+++ b/f\n${HUNK}\`\`\`\n`],
    ["a fence amid prose with lists", `Changes:\n- a is now b\n~~~\n${HUNK}\n~~~\nThat is:\n- all\n`],
    ["an envelope in a fence", "```\n*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** End Patch\n```"],
    ["an envelope with no @@", "*** Begin Patch\n*** Update File: f\n-a\n+b\n*** End Patch\n"],
    ["an envelope with CRLF", "*** Begin Patch\r\n*** Update File: ./f\r\n@@\r\n-a\r\n+b\r\n*** End Patch\r\n"],
    ["headers with no @@", "--- a/f\n+++ b/f\n-a\n+b\n"],
    ["git's headers", `diff --git a/f b/f\nindex 12ab..34cd 100755\n--- a/f\n+++ b/f\n${HUNK}`],
    ["subversion's headers", `Index: f\n${"=".repeat(67)}\n--- f\t(revision 2)\n+++ f\t(working copy)\n${HUNK}`],
    ["a list above the first hunk", `Changes:\n- a is now b\n\n${HUNK}`],
    ["headers with no names", `---\n+++\n${HUNK}`],
    ["headers with no spaces", `---a/f\n+++b/f\n${HUNK}`],
    ["headers swapped, and apart", `+++ b/f\n\n--- a/f\n\n${HUNK}`],
    ["headers said twice", `--- a/f\n+++ b/f\n--- a/f\n+++ b/f\n${HUNK}`],
    ["a lone header", `--- a/f\n${HUNK}`],
  ])("%s", (_name, diff) => expect(patch("a\n", diff).text).toBe("b\n"));

  test.each([
    ["a first hunk with no @@ and no headers", "-a\n+A\n@@\n-c\n+C\n", "A\nb\nC\n"],
    ["a first hunk that only removes", "--- a/f\n+++ b/f\n\n a\n-b\n@@\n-c\n+C\n", "a\nC\n"],
    ["a first hunk that does not fit", "--- a/f\n+++ b/f\n-z\n@@\n-c\n", FAILED],
    ["a change above the headers", "-a\n+A\n--- a/f\n+++ b/f\n@@\n-c\n", NOT_UNIFIED],
    ["a change after the fence", "```\n@@\n-a\n```\n-c\n", NOT_UNIFIED],
    ["an indented removal after the fence", "```\n@@\n-a\n```\n-    c\n", NOT_UNIFIED],
    ["an indented removal above the headers", "-    a\n--- a/f\n+++ b/f\n@@\n-c\n", NOT_UNIFIED],
    ["an added block whose last fence has no sign", "@@\n a\n+```sh\n+run\n```\n", NOT_UNIFIED],
    ["a block with no signs", "@@\n a\n+Run:\n```\nrun\n```\n", NOT_UNIFIED],
    ["a move after the envelope", "*** Update File: f\n@@\n-a\n*** End Patch\n*** Move to: g\n", NOT_UNIFIED],
    ["a second fence of hunks", "```\n@@\n-a\n```\n```\n@@\n-c\n```", NOT_UNIFIED],
    ["a second file in the envelope", "*** Update File: f\n@@\n-a\n*** Delete File: g\n*** End Patch", NOT_UNIFIED],
    ["a hunkless file before this one", "*** Delete File: g\n*** Update File: f\n@@\n-a\n", NOT_UNIFIED],
    ["a change of mode", "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n@@\n-a\n", NOT_UNIFIED],
    ["a copy", "copy from f\ncopy to g\n@@\n-a\n", NOT_UNIFIED],
    ["lines added at the file's end", "*** Update File: f\n@@\n+d\n*** End of File\n", "a\nb\nc\nd\n"],
  ])("%s", (_name, diff, wanted) => {
    const result = patch("a\nb\nc\n", diff);
    expect(result.code ?? result.text).toBe(wanted);
  });
});

describe("the names in the headers", () => {
  const named = (older: string, newer: string, files = FILES) =>
    patched(`--- ${older}\n+++ ${newer}\n${HUNK}`, "src/x.js", files);

  test.each([
    ["a/x.js", "b/x.js"],
    ["/home/me/shop/src/x.js", "/home/me/shop/src/x.js"],
    ["old/src/x.js", "new/src/x.js"],
    ["src\\x.js", "src\\x.js"],
    ["a/file.js", "b/file.js"],
    ["a", "b"],
    ["before.js", "after.js"],
    ["x.js (original)", "x.js (modified)"],
    ["src/y.js", "src/x.js"],
  ])("%s and %s may mean the action's file", (older, newer) =>
    expect(named(older, newer)).toEqual({ "src/x.js": "b\n" }),
  );

  test.each([
    ["a/src/y.js", "b/src/y.js"],
    ["a/test/x.js", "b/test/x.js"],
    ["test/x.js", "test/x.js"],
    ["src/y.js.orig", "src/y.js"],
    ["a/Makefile", "b/Makefile"],
  ])("%s and %s name another", (older, newer) => expect(named(older, newer)).toBe(NOT_UNIFIED));

  test("a loose name is another file if the workspace has one by that name", () => {
    expect(named("a/x.js", "b/x.js", { ...FILES, "x.js": "a\n" })).toBe(NOT_UNIFIED);
    expect(named("a/empty", "b/empty")).toBe(NOT_UNIFIED);
    expect(patched(`*** Update File: src/y.js\n${HUNK}`)).toBe(NOT_UNIFIED);
  });

  test("a new name in +++ alone moves nothing, and says so", () => {
    const { changes } = patch("a\n", `--- a/f\n+++ b/g.js\n${HUNK}`);
    expect(changes).toMatchObject([{ op: "write", warnings: [expect.stringContaining("keeps its name")] }]);
  });
});

test.each([
  ["creates", "new.js", "--- /dev/null\n+++ b/new.js\n@@ -0,0 +1,3 @@\n+a\n\n+b\n", { "new.js": "a\n\nb\n" }],
  ["creates from an envelope", "n", "*** Add File: n\n+++ a\n+b\n*** End Patch", { n: "++ a\nb\n" }],
  ["creates an empty file", "n", "diff --git a/n b/n\nnew file mode 100644\n", { n: "" }],
  ["creates under another name", "n.js", "--- /dev/null\n+++ b/m.js\n@@\n+a\n", NOT_UNIFIED],
  ["creates over text", "two.txt", "*** Add File: two.txt\n+c\n", FAILED],
  ["fills an empty file", "empty", "--- /dev/null\n+++ b/empty\n@@ -0,0 +1 @@\n+a\n", { empty: "a\n" }],
  ["fills it with a bare header", "empty", "@@\n+a\n", { empty: "a\n" }],
  ["deletes only some lines", "two.txt", "--- a/two.txt\n+++ /dev/null\n@@\n-a\n", FAILED],
  ["deletes with no hunk", "two.txt", "*** Begin Patch\n*** Delete File: two.txt\n*** End Patch", { "two.txt": null }],
  ["deletes nothing", "gone", "--- a/gone\n+++ /dev/null\n@@\n-a\n", "ERR_FILE_NOT_FOUND"],
  [
    "only renames",
    "two.txt",
    'rename from two.txt\nrename to "\\303\\251.txt"\n',
    { "two.txt": null, "é.txt": "a\nb\n" },
  ],
  [
    "moves and edits",
    "two.txt",
    "*** Update File: two.txt\n*** Move to: d/t\n@@\n-a\n",
    { "two.txt": null, "d/t": "b\n" },
  ],
  ["moves over a file", "two.txt", "rename from two.txt\nrename to empty\n", "ERR_FILE_EXISTS"],
  ["moves out", "two.txt", "*** Move to: ../t\n@@\n-a\n", "ERR_INVALID_PATH"],
  ["renames another file", "two.txt", "rename from src/x.js\nrename to t\n", NOT_UNIFIED],
])("a patch that %s", (_name, path, diff, wanted) => expect(patched(diff, path)).toEqual(wanted));

describe("a patch of several files", () => {
  const wanted = [
    { kind: "CREATE_FILE", path: "n.js", content: "n\n" },
    { kind: "DELETE_FILE", path: "old.js" },
    { kind: "PATCH_FILE", path: "x.js", patch: expect.stringMatching(/^@@.*\n-a\n\+b\n$/) },
    { kind: "MOVE_FILE", path: "x.js", to: "y.js" },
  ];

  test("in an envelope", () => {
    const rows = "*** Add File: n.js\n+n\n*** Delete File: old.js\n*** Update File: x.js\n*** Move to: y.js\n-a\n+b";
    expect(actionsOfPatch(`*** Begin Patch\n${rows}\n*** End Patch\nDone.`).value).toEqual(wanted);
  });

  test("from git", () => {
    const diff = [
      "diff --git a/n.js b/n.js\nnew file mode 100644\n--- /dev/null\n+++ b/n.js\n@@ -0,0 +1 @@\n+n\n",
      "diff --git a/old.js b/old.js\ndeleted file mode 100644\nindex e69de29..0000000\n",
      `diff --git a/x.js b/y.js\nrename from x.js\nrename to y.js\n--- a/x.js\n+++ b/y.js\n${HUNK}`,
    ];
    expect(actionsOfPatch(diff.join("")).value).toEqual(wanted);
  });

  test("from diff, and with no name at all", () => {
    const { value } = actionsOfPatch(`--- x.orig\n+++ x\n${HUNK}diff -u old/y new/y\n--- old/y\n+++ new/y\n${HUNK}`);
    expect(value).toEqual(["x", "y"].map((path) => ({ kind: "PATCH_FILE", path, patch: HUNK })));
    expect(actionsOfPatch(HUNK).code).toBe(NOT_UNIFIED);
  });
});

test.each([
  ["*** Begin Patch\n*** Add File: n.py\nprint(1)\n*** End Patch\n", "n.py", NOT_UNIFIED],
  ["--- /dev/null\n+++ b/n.py\nprint(1)\n", "n.py", NOT_UNIFIED],
  ["--- /dev/null\n+++ b/n.py\n@@ -0,0 +1,20 @@\n", "n.py", NOT_UNIFIED],
  ["*** Add File: n.py\n*** Move to: m.py\n+a\n", "n.py", NOT_UNIFIED],
  ["*** Update File: src/x.js\n*** Move to: n.js\nb\n*** End Patch", "src/x.js", NOT_UNIFIED],
  [`diff --git a/src/y.js b/src/y.js\n${HUNK}`, "src/x.js", NOT_UNIFIED],
  ["--- /dev/null\n+++ b/n.py\n@@ -0,0 +0,0 @@\n", "n.py", { "n.py": "" }],
  ["*** Begin Patch\n*** Add File: n.py\n*** End Patch\nDone.", "n.py", { "n.py": "" }],
  [`--- x_old.js\n+++ x_new.js\n${HUNK}`, "src/x.js", { "src/x.js": "b\n" }],
])("no header of %j applies without its lines, or to another file", (diff, path, result) => {
  expect(patched(diff, path)).toEqual(result);
});

test("a bare name after @@ names the line that defines it", () => {
  const text = "def load():\n    a\n\ndef save():\n    b\n    return save\n";
  expect(patch(text, "@@ save\n-    a\n+    c\n").code).toBe(FAILED);
  expect(patch(text, "@@ save\n-    b\n+    c\n").text).toBe(text.replace("    b", "    c"));
});

test("a fenced patch may add a lone fence of its own", () => {
  const diff = "```diff\n@@\n a\n+```\n+~~~~\n```\n";
  expect(patched(diff, "a.md", { "a.md": "a\n" })).toEqual({ "a.md": "a\n```\n~~~~\n" });
});

test.each([
  ["src/x.js", "lib/z.js", { "src/x.js": null, "lib/z.js": "b\n" }],
  ["src/x.js", "src/x.js.new", { "src/x.js": "b\n" }],
  ["src/x.js.orig", "src/x.js", { "src/x.js": "b\n" }],
  ["old/src/x.js", "new/src/x.js", { "src/x.js": "b\n" }],
  ["before/x.js", "src/x.js", { "src/x.js": "b\n" }],
])("git's header from %s to %s, with no `rename to`", (from, to, files) => {
  expect(patched(`diff --git a/${from} b/${to}\n--- a/${from}\n+++ b/${to}\n${HUNK}`)).toEqual(files);
});

test("a new file keeps the CRLF of its lines, unless the whole patch has it", () => {
  const diff = "--- /dev/null\n+++ b/n.bat\n@@ -0,0 +1,2 @@\n+a\r\n+b\n";
  expect(patched(diff, "n.bat")).toEqual({ "n.bat": "a\r\nb\n" });
  expect(patched(diff.replace(/\r?\n/g, "\r\n"), "n.bat")).toEqual({ "n.bat": "a\nb\n" });
});

test("git's first line alone moves a file that it gives two names", () => {
  expect(patched(`diff --git a/src/x.js b/lib/z.js\n${HUNK}`)).toEqual({ "src/x.js": null, "lib/z.js": "b\n" });
  expect(patched(`diff --git a/src/x.js b/src/x.js.new\n${HUNK}`)).toEqual({ "src/x.js": "b\n" });
});
