import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { edit, plan, update } from "../testing/in-memory";
import { hunksOf } from "../text/hunks";
import { describeChanges } from "./describe-changes";
import { reviseChanges } from "./revise";

const MIDDLE = "1\r\n2\n3\r\n4\n5\n6\n7\n8\n";
const TEXT = `\uFEFFa\r\n${MIDDLE}z`;
const swap = (before, after) => ({ anchor: before, before, after });

function revised({ changes, snapshots }, revisions, options) {
  const next = reviseChanges(changes, snapshots, revisions, options?.normalizeEol ?? false);
  return next.ok ? next.value.changes.map((change) => change.text ?? change.op) : next.code;
}

describe("describing", () => {
  test("a write has both hashes, both sizes in bytes, and a diff", () => {
    const { changes, snapshots } = edit("a\r\nb", swap("a", "я"));
    expect(describeChanges(changes, snapshots)).toEqual([
      {
        path: "f",
        kind: "EDIT_FILE",
        notes: [],
        warnings: [],
        sha256_before: sha256("a\r\nb"),
        sha256_after: sha256("я\r\nb"),
        bytes_before: 4,
        bytes_after: 5,
        diff: "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-a\n+я\n b\n\\ No newline at end of file\n",
      },
    ]);
  });

  test("converted endings are never painted", () => {
    const { changes, snapshots } = edit(TEXT, swap("a", "A"), { normalizeEol: true });
    expect(describeChanges(changes, snapshots)[0].diff).toBe("--- a/f\n+++ b/f\n@@ -1,4 +1,4 @@\n-a\n+A\n 1\n 2\n 3\n");
    expect(hunksOf(TEXT, changes[0].text)).toHaveLength(1);
  });

  test("new and deleted things have one side only", () => {
    const actions = [
      { kind: "CREATE_FILE", path: "n", content: "x\n" },
      { kind: "DELETE_FILE", path: "f" },
      { kind: "DELETE_DIR", path: "d" },
    ];
    const { changes, snapshots } = plan(actions, { f: "y\n", "d/a": "123" });
    expect(describeChanges(changes, snapshots).map((file) => [file.bytes_before, file.bytes_after, file.diff])).toEqual(
      [
        [null, 2, "--- /dev/null\n+++ b/n\n@@ -0,0 +1,1 @@\n+x\n"],
        [2, null, "--- a/f\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-y\n"],
        [3, null, "--- a/d/a\n+++ /dev/null\n"],
      ],
    );
  });

  test("past its work budget a diff is one coarse hunk", () => {
    const lines = Array.from({ length: 5000 }, (_, at) => `${at}\n`);
    expect(hunksOf(lines.join(""), lines.toReversed().join(""))).toMatchObject([{ old_lines: 5000, new_lines: 5000 }]);
  });
});

describe("revising", () => {
  const preview = edit(TEXT, [swap("a", "A"), swap("z", "Z\n")]);

  test.each([
    ["nothing", {}, [`\uFEFFA\r\n${MIDDLE}Z\n`]],
    ["the file unticked", { drop: true }, []],
    ["the first hunk unticked", { dropped_hunks: [0] }, [`\uFEFFa\r\n${MIDDLE}Z\n`]],
    ["the last hunk unticked", { dropped_hunks: [1] }, [`\uFEFFA\r\n${MIDDLE}z`]],
    ["every hunk unticked", { dropped_hunks: [1, 0] }, []],
    [
      "a hand edit with levelled endings",
      { text: `B\nC\n${MIDDLE.replaceAll("\r", "")}z` },
      [`\uFEFFB\r\nC\r\n${MIDDLE}z`],
    ],
    ["a hunk that is not there", { dropped_hunks: [2] }, "ERR_BAD_INPUT"],
    ["a path that is not there", { path: "g" }, "ERR_BAD_INPUT"],
  ])("%s", (_name, revision, wanted) => expect(revised(preview, [{ path: "f", ...revision }])).toEqual(wanted));

  test("a lone CR that the editor showed as a line break comes back", () => {
    expect(revised(edit("a\rb\nc\n", swap("c", "C")), [{ path: "f", text: "a\nb\nD\n" }])).toEqual(["a\rb\nD\n"]);
  });

  test("a change of endings alone survives", () => {
    const options = { normalizeEol: true };
    expect(revised(edit("a\r\n", swap("a", "a"), options), [], options)).toEqual(["a\n"]);
  });

  test("new files, folders and deletions are carried over", () => {
    const actions = [
      { kind: "CREATE_FILE", path: "n", content: "x\r\n" },
      { kind: "CREATE_DIR", path: "e" },
      { kind: "DELETE_FILE", path: "f" },
    ];
    expect(revised(plan(actions, { f: "y" }), [{ path: "n", text: "x\ny\n" }])).toEqual([
      "x\r\ny\r\n",
      "make_folder",
      "delete_file",
    ]);
  });

  test("any hand edit is what gets written", () => {
    const text = fc
      .array(fc.constantFrom("a\n", "b", "\n", "-- a\n", "++ b\n", "@@\n", "\\ x\n"), { maxLength: 10 })
      .map((parts) => parts.join(""));
    const property = fc.property(text, text, (original, edited) => {
      const wanted = edited === original ? [] : [edited];
      expect(revised(update(original, "proposed"), [{ path: "f", text: edited }])).toEqual(wanted);
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });
});
