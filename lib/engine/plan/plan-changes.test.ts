import { describe, expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { entryOfBytes, entryOfText } from "../snapshot";
import { snapshotSchema } from "../snapshot-schema";
import { editAction, plan, snapshotsOf, update, V3 } from "../testing/in-memory";
import { checkWithoutFiles } from "./check-without-files";
import { planChanges, targetsOf } from "./plan-changes";

const MIB = 1024 * 1024;
const TEXT = "n=1\nm=1\n";
const EDIT = { anchor: "n=", before: "n=1", after: "n=2" };
const create = (path, content = "x") => ({ kind: "CREATE_FILE", path, content });
const rewrite = (path) => ({ kind: "UPDATE_FILE", path, content: "x" });
const act = (kind, path) => ({ kind, path });
const editOf = (path, fields = {}) => editAction(TEXT, [{ ...EDIT, ...fields }], path);
const folderOf = (items, over_limit = false) => ({ entry: { type: "folder", items, over_limit } });
const fileItem = (path, size = 1) => ({ type: "file", path, size, sha256: sha256("") });

const FILES = {
  a: TEXT,
  "d/x": TEXT,
  link: { real_path: "a", link: { path: "link", target: "a" }, entry: entryOfText(TEXT) },
  dangling: { real_path: "gone", link: { path: "dangling", target: "gone" }, entry: { type: "absent" } },
  "to-d": { real_path: "d", link: { path: "to-d", target: "d" }, ...folderOf([]) },
  "to-d/x": { real_path: "d/x", entry: entryOfText(TEXT) },
  "to-key": { real_path: "a.key", entry: { type: "absent" } },
  out: { entry: { type: "outside" } },
  home: { entry: { type: "protected" } },
  fifo: { entry: { type: "special" } },
  locked: { entry: { type: "unreadable", reason: "permission denied." } },
  huge: { entry: { type: "too_large", size: 100 * MIB } },
  twin: { entry: entryOfBytes(Buffer.from(TEXT), 2) },
  latin: Buffer.from("café", "latin1"),
  nul: Buffer.from("a\0b"),
  keys: folderOf([fileItem("keys/deep/.env")]),
  pipes: folderOf([{ type: "special", path: "pipes/p" }]),
  heavy: folderOf([fileItem("heavy/a", 64 * MIB + 1)]),
  crowded: folderOf(Array.from({ length: 2001 }, (_, at) => fileItem(`crowded/${at}`))),
  endless: folderOf([], true),
};

describe("validation", () => {
  test.each([
    ["ERR_TOO_MANY_ACTIONS", "201 actions", Array.from({ length: 201 }, (_, at) => create(`n${at}`))],
    [
      "ERR_CONTENT_TOO_LARGE",
      "over 5 MiB, counted in bytes",
      [create("n", "я".repeat(1.5 * MIB)), create("o", "x".repeat(2 * MIB + 1))],
    ],
    ["ERR_CONTENT_TOO_LARGE", "a folder of over 64 MiB", [act("DELETE_DIR", "heavy")]],
    ["ERR_CONTENT_TOO_LARGE", "a folder of over 2,000 files", [act("DELETE_DIR", "crowded")]],
    ["ERR_CONTENT_TOO_LARGE", "a folder that could not be listed to its end", [act("DELETE_DIR", "endless")]],
    ["ERR_INVALID_PATH", "a link that leads out", [create("out")]],
    ["ERR_PROTECTED_PATH", "a link to a protected name", [create("to-key")]],
    ["ERR_PROTECTED_PATH", "the settings folder", [editOf("home")]],
    ["ERR_PROTECTED_PATH", "a folder that holds a secret", [act("DELETE_DIR", "keys")]],
    ["ERR_ACTION_CONFLICT", "two names for one file", [editOf("a"), editOf("link")]],
    ["ERR_ACTION_CONFLICT", "two hashes for one file", [editOf("a"), { ...editOf("a"), base_sha256: sha256("") }]],
    ["ERR_ACTION_CONFLICT", "a delete, then a create", [act("DELETE_FILE", "a"), create("a")]],
    ["ERR_ACTION_CONFLICT", "a file in a folder deleted earlier", [act("DELETE_DIR", "d"), create("d/new")]],
    ["ERR_ACTION_CONFLICT", "a file in a folder deleted later", [editOf("to-d/x"), act("DELETE_DIR", "d")]],
    ["ERR_ACTION_CONFLICT", "a file behind a deleted link", [act("DELETE_FILE", "to-d"), editOf("to-d/x")]],
    ["ERR_ACTION_CONFLICT", "a new file as a parent", [create("n"), create("n/x")]],
    ["ERR_ACTION_CONFLICT", "a new parent as a file", [act("CREATE_DIR", "n/x"), create("n")]],
    ["ERR_FILE_EXISTS", "a file over a folder", [create("d")]],
    ["ERR_FILE_EXISTS", "a file over a dangling link", [create("dangling")]],
    ["ERR_FILE_EXISTS", "a folder over a file", [act("CREATE_DIR", "a")]],
    ["ERR_FILE_EXISTS", "a file where a folder is needed", [rewrite("a/x")]],
    ["ERR_FILE_NOT_FOUND", "DELETE_FILE of a folder", [act("DELETE_FILE", "d")]],
    ["ERR_FILE_NOT_FOUND", "DELETE_DIR of a file", [act("DELETE_DIR", "a")]],
    ["ERR_FILE_NOT_FOUND", "an edit below a file", [editOf("a/x")]],
    ["ERR_V2_UPDATE_EXISTING_FORBIDDEN", "before the encoding is looked at", [rewrite("latin")]],
    ["ERR_FILE_TOO_LARGE", "over 16 MiB", [editOf("huge")]],
    ["ERR_SPECIAL_FILE", "a pipe", [editOf("fifo")]],
    ["ERR_SPECIAL_FILE", "an edit of a folder", [editOf("d")]],
    ["ERR_SPECIAL_FILE", "hard links", [editOf("twin")]],
    ["ERR_SPECIAL_FILE", "a folder that holds a pipe", [act("DELETE_DIR", "pipes")]],
    ["ERR_IO", "an unreadable file", [editOf("locked")]],
    ["ERR_NON_UTF8_FILE", "before the hash is looked at", [{ ...editOf("nul"), base_sha256: "x" }]],
    ["ERR_EDIT_BASE_SHA256_INVALID", "before the edits are looked at", [act("EDIT_FILE", "a")]],
    ["ERR_BASE_SHA256_INVALID", "a patch with no hash", [{ ...act("PATCH_FILE", "a"), patch: "" }]],
    ["ERR_EDIT_BASE_MISMATCH", "before the edits are looked at", [editAction("other", [], "a")]],
    ["ERR_EDIT_NO_EDITS", "no list", [editAction(TEXT, undefined, "a")]],
    ["ERR_EDIT_APPLY_FAILED", "51 edits", [editAction(TEXT, Array(51).fill(EDIT), "a")]],
    ["ERR_EDIT_APPLY_FAILED", "50,001 characters", [editOf("a", { after: "x".repeat(50_001) })]],
    ["ERR_EDIT_APPLY_FAILED", "NUL in the anchor", [editOf("a", { anchor: "\0" })]],
    ["ERR_PSEUDO_BINARY", "half a character in content", [create("n", "\ud83d")]],
    ["ERR_PSEUDO_BINARY", "NUL in a patch", [{ ...act("PATCH_FILE", "a"), base_sha256: sha256(TEXT), patch: "\0" }]],
  ])("%s: %s", (code, _name, actions) => expect(plan(actions, FILES).code).toBe(code));

  test.each([
    ["50,000 emoji", [editOf("a", { after: "😀".repeat(50_000) })], ["write"]],
    ["UPDATE_FILE of nothing", [rewrite("n/o")], ["write"]],
    ["a folder that exists", [act("CREATE_DIR", "d")], []],
    [
      "a folder made twice, and filled",
      [act("CREATE_DIR", "n"), act("CREATE_DIR", "n/"), create("n/x")],
      ["make_folder", "write"],
    ],
    [
      "a name that only starts like a deleted folder's",
      [act("DELETE_DIR", "d"), create("dd/x")],
      ["delete_folder", "write"],
    ],
    [
      "deleting a binary or hard-linked file",
      [act("DELETE_FILE", "latin"), act("DELETE_FILE", "twin")],
      ["delete_file", "delete_file"],
    ],
    [
      "deleting links alone",
      [act("DELETE_DIR", "to-d"), act("DELETE_FILE", "dangling")],
      ["delete_file", "delete_file"],
    ],
    ["an edit that changes nothing", [editOf("a", { after: "n=1" })], []],
    ["names that every object has", [create("__proto__"), create("constructor")], ["write", "write"]],
  ])("allows %s", (_name, actions, ops) => {
    const { code, changes } = plan(actions, FILES);
    expect([code, changes.map((change) => change.op)]).toEqual([null, ops]);
  });

  test("reports every failure in the reply's order, joined edits by their own action", () => {
    const actions = [
      editOf("a"),
      create("../x"),
      editAction(TEXT, [{ ...EDIT, before: "n=2" }, EDIT, { ...EDIT, op: "add" }], "./a"),
    ];
    expect(plan(actions, FILES).failures.map((f) => [f.code, f.path, f.action_index, f.edit_index])).toEqual([
      ["ERR_INVALID_PATH", "../x", 1, null],
      ["ERR_EDIT_BEFORE_NOT_FOUND", "a", 2, 1],
      ["ERR_EDIT_APPLY_FAILED", "a", 2, 2],
    ]);
  });

  test("in a session, v1 rewrites only what the model saw whole, as it still is", () => {
    const codeWith = (shownWhole) => update(TEXT, "x", { shownWhole }).code;
    expect([{}, { f: sha256("old") }, { f: sha256(TEXT) }].map(codeWith)).toEqual([
      "ERR_UPDATE_WITHOUT_BASE",
      "ERR_UPDATE_WITHOUT_BASE",
      null,
    ]);
  });

  test("a stale hash says whether the edits would still apply", () => {
    expect(plan([editOf("a")], { a: `${TEXT}more\n` }).failure).toMatchObject({
      cause: "stale",
      message: expect.stringContaining("would still apply"),
    });
    expect(plan([editOf("a")], { a: "other" }).failure.message).toContain("would not apply");
  });

  test.each([
    ["UTF-16", Buffer.from("\uFEFFn=1", "utf16le")],
    ["UTF-16LE", Buffer.from("n = 1\n", "utf16le")],
    [
      "windows-1251",
      Buffer.from(
        "// \xdd\xf2\xe0 \xf4\xf3\xed\xea\xf6\xe8\xff \xef\xf0\xee\xe2\xe5\xf0\xff\xe5\xf2 \xef\xee\xeb\xfc\xe7\xee\xe2\xe0\xf2\xe5\xeb\xff\n",
        "latin1",
      ),
    ],
  ])("a file in %s is not UTF-8", (_encoding, bytes) => {
    const { failure } = plan([editOf("a")], { a: bytes });
    expect(failure).toMatchObject({ cause: "encoding", message: "a is not UTF-8 text; convert it to UTF-8 first." });
  });

  test("a generated file carries a warning", () => {
    expect(plan([editOf("a")], { a: { generated: true, entry: entryOfText(TEXT) } }).changes[0].warnings).toHaveLength(
      1,
    );
  });

  test("a missing snapshot and a fault in the engine are failures, not exceptions", () => {
    expect(planChanges([create("constructor")], {}, V3).failures[0].code).toBe("ERR_IO");
    const broken = { a: { real_path: "a", entry: { ...entryOfText(TEXT), text: null } } };
    expect(planChanges([editOf("a")], broken, V3).failures[0].code).toBe("ERR_EDIT_APPLY_FAILED");
  });
});

test("targets are the valid, unprotected paths, each once", () => {
  expect(targetsOf([create("./a"), act("DELETE_DIR", "a"), create(".env"), create("../b"), create("c")])).toEqual([
    { path: "a", list_folder: true },
    { path: "c", list_folder: false },
  ]);
  expect(targetsOf(Array(201).fill(create("a")))).toEqual([]);
});

test("the checks that need no file find what they can, and pass the rest", () => {
  const patch = { ...act("PATCH_FILE", "p"), base_sha256: sha256(""), patch: "prose" };
  const actions = [editOf("a"), create(".env"), create("a"), editOf("b", { op: "add" }), patch, act("EDIT_FILE", "c")];
  expect(checkWithoutFiles(actions).map((failure) => [failure.action_index, failure.code])).toEqual([
    [1, "ERR_PROTECTED_PATH"],
    [2, "ERR_ACTION_CONFLICT"],
    [3, "ERR_EDIT_APPLY_FAILED"],
    [4, "ERR_PATCH_NOT_UNIFIED"],
    [5, "ERR_EDIT_BASE_SHA256_INVALID"],
  ]);
});

test("every kind of snapshot survives being stored", () => {
  for (const snapshot of Object.values(
    snapshotsOf(
      [...Object.keys(FILES), "a/x"].map((path) => create(path)),
      FILES,
    ),
  )) {
    expect(snapshotSchema.parse(JSON.parse(JSON.stringify(snapshot)))).toEqual(snapshot);
  }
});
