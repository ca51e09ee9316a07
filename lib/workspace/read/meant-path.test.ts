import { expect, test } from "vitest";
import { planChanges, targetsOf } from "../../engine/plan/plan-changes";
import { repairLocally } from "../../engine/plan/safe-fixes";
import { editAction, V3 } from "../../engine/testing/in-memory";
import { scratchWorkspace } from "../testing/scratch";
import { readSnapshots } from "./read-snapshots";

const nfd = (name: string) => name.normalize("NFD");
const FILES = { [nfd("été/й.txt")]: "x = 1\n", "café.txt": "", "src/a.js": "a\n" };
const create = (path: string) => ({ kind: "CREATE_FILE", path, content: "n\n" });

/** The first code, and the paths that are changed after a safe fix. */
function judged(actions, files = FILES) {
  const snapshots = readSnapshots(scratchWorkspace(files), targetsOf(actions));
  const first = planChanges(actions, snapshots, V3);
  const fixed = first.ok ? actions : repairLocally(actions, snapshots, V3, first.failures);
  const changes = fixed && planChanges(fixed, snapshots, V3).changes;
  return [first.failures?.[0].code, changes?.map(({ path, to }) => to ?? path)];
}

test.each([
  ["a new file in its folder", create("été/né.txt"), "ERR_FILE_EXISTS", [`${nfd("été")}/né.txt`]],
  ["a new file that would be a twin", create("été/й.txt"), "ERR_FILE_EXISTS", undefined],
  ["a composed name on disk", { kind: "DELETE_FILE", path: nfd("café.txt") }, "ERR_FILE_NOT_FOUND", ["café.txt"]],
  ["a folder to delete", { kind: "DELETE_DIR", path: "été" }, "ERR_FILE_NOT_FOUND", [nfd("été")]],
  [
    "a move into its folder",
    { kind: "MOVE_FILE", path: "src/a.js", to: "été/a.js" },
    "ERR_FILE_EXISTS",
    [nfd("été/a.js")],
  ],
  [
    "an edit that needs a fix of its own",
    editAction("x = 1\n", [{ anchor: "x", before: "x  = 1", after: "x  = 2" }], "été/й.txt"),
    "ERR_FILE_NOT_FOUND",
    [nfd("été/й.txt")],
  ],
])("a name in another Unicode form: %s", (_name, action, code, paths) => {
  expect(judged([action])).toEqual([code, paths]);
});

test("one reply can't make twins either", () => {
  expect(judged([create("ñ"), create(nfd("ñ"))])[0]).toBe("ERR_ACTION_CONFLICT");
  expect(judged([create("src/ñ/a"), create(nfd("src/ñ/b"))])[0]).toBe("ERR_ACTION_CONFLICT");
  expect(judged([create("ñ/a"), create("ñ/b")])).toEqual([undefined, ["ñ/a", "ñ/b"]]);
  expect(judged([create("été/a"), create(nfd("été/b"))])[1]).toEqual([nfd("été/a"), nfd("été/b")]);
});

test("a diff's prefix is suspected only before something real, and where no such folder is", () => {
  expect(judged([create("a/src/deep/n.js")])[0]).toBe("ERR_EDIT_SUSPICIOUS");
  expect(judged([{ kind: "MOVE_FILE", path: "src/a.js", to: "b/src/b.js" }])[0]).toBe("ERR_EDIT_SUSPICIOUS");
  expect(judged([create("b/lib/n.js")])[0]).toBeUndefined();
  expect(judged([create("b/src/n.js")], { ...FILES, "b/x": "" })[0]).toBeUndefined();
});
