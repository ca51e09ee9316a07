import { expect, test } from "vitest";
import { parseReply } from "../parse-reply";
import { sha256 } from "../sha256";

const create = { kind: "CREATE_FILE", path: "a", content: "x" };
const remove = { kind: "DELETE_FILE", path: "b" };
const editing = (more, hash = sha256("x")) => ({
  kind: "EDIT_FILE",
  path: "a",
  base_sha256: hash,
  edits: [{ anchor: "x", before: "x", after: "y", ...more }],
});
const codeOf = (reply, options) =>
  parseReply(typeof reply === "string" ? reply : JSON.stringify(reply), 3, options).code;

test.each([
  { ...create, contentEncoding: "gzip" },
  { ...create, is_base64: true },
  { ...create, mode: "append" },
  { ...create, mode: "100755" },
  { ...create, start_line: 4 },
  { ...create, next: remove },
  { kind: "MOVE_FILE", path: "a", to: "b", content: "x" },
  { kind: "DELETE_DIR", path: "a", recursive: false },
  { ...editing({}), new_path: "b" },
  { ...editing({}), patch: "@@\n-a\n" },
  { ...remove, start_line: 1, end_line: 3 },
  { ...remove, lines: [1, 3] },
  { ...remove, paths: ["c"] },
  { ...create, format: "base64" },
  { ...create, content_part2: "y" },
  { ...editing({}), edit: { anchor: "z", before: "z", after: "w" } },
  editing({ type: "insert_after" }),
  editing({ before2: "z", after2: "w" }),
  editing({ replaceAll: true }),
  editing({ regex: true }),
  editing({ position: "after" }),
  editing({ path: "b" }),
  editing({ replace_all: true, occurrence: 2 }),
])("%j is refused", (action) => expect(codeOf([action])).toBe("ERR_SCHEMA_VALIDATION"));

test.each([
  { ...create, encoding: "UTF-8", mode: "644", executable: false, language: "js", description: "why", edits: [] },
  { ...editing({ line: 3, start_line: 3, count: 1, replaceAll: false, path: "a" }), content: "", to: null },
  { ...create, operation: "CREATE_FILE", type: "file", lines: 1, description: "base64" },
  editing({ type: "replace", position: "line 2" }),
  editing({ anchor: undefined, replace_all: true }),
  editing({ anchor: undefined, before: "" }, sha256("")),
  editing({ before: "" }, sha256("\uFEFF")),
])("%j is read", (action) => expect(codeOf([action])).toBeUndefined());

test.each([
  [{ summary: "s", result: { operations: [remove] } }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", actions: [], files: [{ file: "a", content: "x" }] }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", proposed_changes: [create] }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", ...create }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ actions: [create], deletions: [remove] }, "ERR_SCHEMA_VALIDATION"],
  [{ summary: "s", files: { "a.py": "x\n" } }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", changes: JSON.stringify([create]) }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", steps: [{ op: "delete", path: "b" }] }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ summary: "s", patch: "--- a/c.py\n+++ b/c.py\n@@\n-x\n" }, "ERR_APPLY_EMPTY_ACTIONS"],
  [{ actions: [create], delete: ["c.py"] }, "ERR_SCHEMA_VALIDATION"],
  [{ actions: [create], edits: [{ anchor: "z", before: "z", after: "w" }] }, "ERR_SCHEMA_VALIDATION"],
  [`${JSON.stringify([create])}\nAnd:\n--- a/c.py\n+++ b/c.py\n@@\n-x\n`, "ERR_JSON_PARSE"],
  [{ actions: [create], changed: [{ path: "a", action: "CREATE_FILE", code: "x" }] }, undefined],
  [{ actions: [create], encoding: "base64" }, "ERR_SCHEMA_VALIDATION"],
  [`${JSON.stringify([create])}\nAnd also:\n${JSON.stringify(remove)}`, "ERR_JSON_PARSE"],
  [{ actions: [create], changes: [create], files: [{ path: "a", why: "new" }] }, undefined],
  [{ actions: [create], proposed_changes: { actions: [create] } }, undefined],
])("%j gives %s", (reply, code) => expect(codeOf(reply)).toBe(code));

test("a plan may sketch its changes under a key of its own", () => {
  expect(codeOf({ summary: "s", steps: [remove] }, { isPlan: true })).toBeUndefined();
});

test.each([
  ['[{"kind":"CREATE_FILE","path":"a","content":"x","p\\u0061th":"b"}]', "ERR_JSON_PARSE"],
  ['Here:\n```json\n{"summary":"a","actions":[{"kind":"DELETE_FILE","path":"a"}],"actions":[]}\n```', "ERR_JSON_PARSE"],
  ['[{"kind":"DELETE_FILE","path":"a","path": "a"},{"kind":"DELETE_FILE","path":"b"}]', undefined],
  [JSON.stringify([{ ...create, content: '{"a": 1, "a": 2}\\' }]), undefined],
])("a repeated key in %s gives %s", (text, code) => expect(codeOf(text)).toBe(code));
