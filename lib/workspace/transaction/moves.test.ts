import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Change, targetsOfChange } from "../../engine/change";
import { describeChanges } from "../../engine/plan/describe-changes";
import { planChanges, targetsOf } from "../../engine/plan/plan-changes";
import { editAction, V3 } from "../../engine/testing/in-memory";
import { parseReply } from "../../protocol/parse-reply";
import { readSnapshots } from "../read/read-snapshots";
import { ACROSS_MOUNTS, diskFull, FILE_SYSTEMS, faultyDisk } from "../testing/faulty-disk";
import { redo, requestFor, undo } from "../testing/requests";
import { plant, scratchWorkspace, treeOf, unwrap } from "../testing/scratch";
import { applyChanges } from "./apply-changes";
import { realDisk } from "./disk";
import folderCases from "./fixtures/folders.json";
import { recover } from "./recover";

const move = (from, to) => ({ kind: "MOVE_FILE", path: from, to });
const create = (file, content = "new") => ({ kind: "CREATE_FILE", path: file, content });
const shout = (file) => editAction("f\n", [{ anchor: "f", before: "f", after: "F" }], file);
const FILES = { "d/f": "f\n", "d/sub/g": "g", a: "a", b: "b" };
const REST = { a: "a", b: "b" };
const AT_E = { e: "/", "e/f": "f\n", "e/sub": "/", "e/sub/g": "g" };
const AT_D = { d: "/", "d/f": "f\n", "d/sub": "/", "d/sub/g": "g" };

function preview(workspace, actions, force = false) {
  const expected = readSnapshots(workspace, targetsOf(actions));
  const plan = planChanges(actions, expected, { ...V3, force });
  return { id: "run", expected, changes: plan.changes, failure: plan.failures?.[0] };
}

test.each(folderCases)("$id: $why", async ({ files, reply, expect: wanted }) => {
  const planted = (file) => (file?.mode ? { text: file.text, mode: Number.parseInt(file.mode, 8) } : file);
  const workspace = scratchWorkspace(
    Object.fromEntries(Object.entries(files).map(([name, file]) => [name, planted(file)])),
  );
  const request = preview(workspace, unwrap(parseReply(JSON.stringify(reply), 3)).actions);
  expect(request.failure?.code ?? null).toBe(wanted.code);
  if (!request.failure) await applyChanges(workspace, request);
  for (const [name, file] of Object.entries(wanted.files ?? {})) {
    expect(treeOf(workspace.root)[name] ?? null).toBe(file?.text ?? file);
    if (file?.mode) expect(treeOf(workspace.root, true)[name].slice(0, 3)).toBe(file.mode);
  }
});

test.each([
  ["a folder, named with slashes", [move("d/", "e/")], { ...REST, ...AT_E }],
  ["each file, which empties the folders", [move("d/f", "e/f"), move("d/sub/g", "e/sub/g")], { ...REST, ...AT_E }],
  ["an edit before its folder's move", [shout("d/f"), move("d", "e")], { ...REST, ...AT_E, "e/f": "F\n" }],
  [
    "new files in both folders",
    [move("d", "e"), create("d/f"), create("e/h")],
    { ...REST, ...AT_E, d: "/", "d/f": "new", "e/h": "new" },
  ],
  ["a deletion inside", [move("d", "e"), { kind: "DELETE_FILE", path: "d/sub/g" }], { ...REST, e: "/", "e/f": "f\n" }],
  ["a move out of it", [move("d", "e"), move("d/sub", "s")], { ...REST, e: "/", "e/f": "f\n", s: "/", "s/g": "g" }],
  [
    "an edited file out of a deleted folder",
    [{ kind: "DELETE_DIR", path: "d" }, shout("d/f"), move("d/f", "f")],
    { ...REST, f: "F\n" },
  ],
  ["a chain", [move("b", "c"), move("a", "b")], { ...AT_D, b: "a", c: "b" }],
  ["a file where the folder was", [move("d", "e"), move("a", "d")], { ...AT_E, b: "b", d: "a" }],
  ["a folder where the file was", [move("a", "c"), create("a/x")], { ...AT_D, a: "/", "a/x": "new", b: "b", c: "a" }],
  [
    "a folder that is asked to stay",
    [move("d/sub/g", "g"), { kind: "CREATE_DIR", path: "d/sub" }],
    { ...REST, d: "/", "d/f": "f\n", "d/sub": "/", g: "g" },
  ],
])("moving %s is applied, undone, redone and rolled back", async (_, actions, tree) => {
  const workspace = scratchWorkspace(FILES);
  const before = treeOf(workspace.root, true);
  const request = preview(workspace, actions);
  expect(request.failure).toBeUndefined();
  const failed = await applyChanges(workspace, { ...request, check: { command: "false", timeoutSec: 100 } });
  expect([failed, treeOf(workspace.root, true)]).toMatchObject([{ status: "rolled_back", kept: [] }, before]);
  expect(await applyChanges(workspace, request)).toMatchObject({ status: "applied" });
  expect(treeOf(workspace.root)).toEqual(tree);
  unwrap(await undo(workspace));
  expect(treeOf(workspace.root, true)).toEqual(before);
  unwrap(await redo(workspace));
  expect(treeOf(workspace.root)).toEqual(tree);
});

test.each([
  ["ERR_ACTION_CONFLICT", {}, [move("d", "d/inner")]],
  ["ERR_ACTION_CONFLICT", {}, [move("d", "e"), shout("e/f")]],
  ["ERR_ACTION_CONFLICT", {}, [move("d", "e"), create("e/f")]],
  ["ERR_ACTION_CONFLICT", {}, [move("d", "e"), create("e/sub")]],
  ["ERR_ACTION_CONFLICT", {}, [create("d/new"), move("d", "e")]],
  ["ERR_ACTION_CONFLICT", {}, [move("a", "c"), create("a"), create("a")]],
  ["ERR_FILE_EXISTS", {}, [move("a", "b"), move("b", "c")]],
  ["ERR_FILE_EXISTS", { "e/x": "" }, [move("d", "e")]],
  ["ERR_FILE_NOT_FOUND", {}, [move("a/", "c/")]],
  ["ERR_SPECIAL_FILE", { "d/l": { link: "../a" } }, [move("d", "x/e")]],
  ["ERR_SPECIAL_FILE", { "d/p": { fifo: true } }, [move("d", "e")]],
  ["ERR_EDIT_SUSPICIOUS", { ".gitignore": "a\n" }, [move("a", "c")]],
  ["ERR_EDIT_SUSPICIOUS", { ".gitignore": "/d/sub/\n" }, [move("d", "e")]],
])("%s, case %#", (code, more, actions) => {
  expect(preview(scratchWorkspace({ ...FILES, ...more }), actions).failure?.code).toBe(code);
});

test("an ignored file may move where it stays ignored, and elsewhere by force", () => {
  const workspace = scratchWorkspace({ ...FILES, ".gitignore": "f\n", "d/.gitignore": "/sub/\n" });
  expect(preview(workspace, [move("d", "e")]).failure).toBeUndefined();
  expect(preview(workspace, [move("d/f", "c")], true).changes[0].warnings[0]).toMatch(
    /^Overruled: d\/f is git-ignored/,
  );
});

test("a folder takes its modes, links and empty folders along, and is stale once it gains a file", async () => {
  const workspace = scratchWorkspace({
    ...FILES,
    d: { folder: 0o750 },
    "d/empty": { folder: 0o711 },
    "d/in": { link: "sub/g" },
    "d/out": { link: "../a" },
  });
  const before = treeOf(workspace.root, true);
  const request = preview(workspace, [move("d", "e")]);
  plant(workspace.root, { "d/late": "late" });
  const stale = await applyChanges(workspace, request);
  expect(planChanges([move("d", "e")], stale.snapshots, V3).changes.map(({ to }) => to)).toContain("e/late");
  fs.rmSync(path.join(workspace.root, "d/late"));
  await applyChanges(workspace, request);
  const renamed = Object.entries(before).map(([name, entry]) => [name.replace(/^d/, "e"), entry]);
  expect(treeOf(workspace.root, true)).toEqual(Object.fromEntries(renamed));
});

test("a new file at a freed path is shown as new", () => {
  const { changes, expected } = preview(scratchWorkspace(FILES), [move("a", "c"), create("a")]);
  expect(describeChanges(changes, expected)[1]).toMatchObject({
    sha256_before: null,
    diff: expect.stringContaining("/dev/null"),
  });
});

test.each(Object.entries(FILE_SYSTEMS))(
  "a move keeps the file itself, its time, links and writers, on %s",
  async (_, disk) => {
    const workspace = scratchWorkspace({ a: "old" });
    const at = (name) => path.join(workspace.root, name);
    fs.utimesSync(at("a"), 1e9, 1e9);
    fs.linkSync(at("a"), at("twin"));
    const facts = (name) => ["ino", "nlink", "mtimeMs"].map((key) => fs.statSync(at(name))[key]);
    const [before, wishes] = [facts("a"), { a: { op: "move", to: "x/b" } } as const];
    await applyChanges(workspace, requestFor(workspace, "failing", wishes, "false"), disk);
    await applyChanges(workspace, requestFor(workspace, "first", wishes), disk);
    expect(facts("x/b")).toEqual(before);
    unwrap(await undo(workspace, "first", disk));
    expect(facts("a")).toEqual(before);

    const writer = fs.openSync(at("a"), "a");
    for (const command of ["echo; false", "echo"]) {
      const check = { command, timeoutSec: 100, onOutput: () => fs.writeSync(writer, "+") };
      await applyChanges(workspace, { ...requestFor(workspace, command, wishes), check }, disk);
    }
    fs.writeSync(writer, "!");
    fs.closeSync(writer);
    expect(treeOf(workspace.root)).toEqual({ x: "/", "x/b": "old++!", twin: "old++!" });
  },
);

test.each(Object.entries(FILE_SYSTEMS))("a failed check can't spoil a moved file, on %s", async (_, disk) => {
  const workspace = scratchWorkspace({ m: "old m", n: "old n", o: "old o", p: "old p" });
  const before = treeOf(workspace.root);
  const actions = [move("m", "a"), create("m"), move("n", "z"), create("n"), move("o", "b"), move("p", "c")];
  const check = { command: "printf 1 > a; printf 2 > z; : > b; printf 3 > t; mv t c; false", timeoutSec: 100 };
  const { status, kept } = await applyChanges(workspace, { ...preview(workspace, actions), check }, disk);
  expect([status, treeOf(workspace.root)]).toEqual(["rolled_back", before]);
  expect(kept.map((file) => fs.readFileSync(file, "utf8")).sort()).toEqual(["", "1", "2", "3"]);
});

const PATHS = ["a", "a/x", "b", "d", "d/e", "d/e/f", "d/g"];
const layout = fc
  .shuffledSubarray(PATHS, { minLength: 3 })
  .map((names) =>
    names.filter(
      (name) =>
        !names.some(
          (other, index) =>
            index < names.indexOf(name) && (name.startsWith(`${other}/`) || other.startsWith(`${name}/`)),
        ),
    ),
  );

/** Moves each file of `was` to its like in `will`, and makes the rest new. */
function shuffle(workspace, was, will) {
  const base = { notes: [], warnings: [], kind: "MOVE_FILE" } as const;
  const changes = [
    ...was.flatMap((name, n) => (will[n] === name ? [] : { ...base, path: name, op: "move", to: will[n] })),
    ...will.slice(was.length).map((name) => ({ ...base, op: "write", path: name, text: "new" })),
  ] as Change[];
  return { id: "run", changes, expected: readSnapshots(workspace, changes.flatMap(targetsOfChange)) };
}

test("any shuffle of files among paths is all or nothing, whichever step the disk breaks at", async () => {
  const filesOf = (root) => Object.fromEntries(Object.entries(treeOf(root)).filter(([, text]) => text !== "/"));
  const property = fc.asyncProperty(
    layout,
    layout,
    fc.integer({ min: 8, max: 50 }),
    fc.constantFrom(...Object.keys(FILE_SYSTEMS)),
    async (some, will, breakAt, name) => {
      const [was, system] = [some.slice(0, will.length), FILE_SYSTEMS[name]];
      const workspace = scratchWorkspace(Object.fromEntries(was.map((name) => [name, name])));
      const request = shuffle(workspace, was, will);
      const before = treeOf(workspace.root);
      const first = await applyChanges(
        workspace,
        request,
        faultyDisk((count) => void (count >= breakAt && diskFull()), system),
      );
      await recover(workspace, system);
      if (first.status !== "applied") {
        expect(treeOf(workspace.root)).toEqual(before);
        expect(await applyChanges(workspace, request, system)).toMatchObject({ status: "applied" });
      }
      expect(filesOf(workspace.root)).toEqual(Object.fromEntries(will.map((name, n) => [name, was[n] ?? "new"])));
      if (request.changes.length > 0) unwrap(await undo(workspace, "run", system));
      expect(treeOf(workspace.root)).toEqual(before);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 40 });
});

test.each(Object.entries(FILE_SYSTEMS))(
  "what a failed check appends to a moved file is taken back, on %s",
  async (_, disk) => {
    const workspace = scratchWorkspace({ m: "old m", n: "old n", o: "old o" });
    fs.linkSync(path.join(workspace.root, "m"), path.join(workspace.root, "twin"));
    const before = treeOf(workspace.root);
    const actions = [move("m", "a"), move("n", "z"), create("n"), move("o", "b")];
    const command = "printf 1 >> a; printf 2 >> z; printf 3 > b; printf 4 > t; mv t b; false";
    const request = { ...preview(workspace, actions), check: { command, timeoutSec: 100 } };
    const { status, kept } = await applyChanges(workspace, request, disk);
    expect([status, treeOf(workspace.root)]).toEqual(["rolled_back", before]);
    expect(kept.map((file) => fs.readFileSync(file, "utf8"))).toEqual(
      expect.arrayContaining(["old m1", "old n2", "4"]),
    );
  },
);

const TWO_DISKS = faultyDisk((_, operation, [from, to]) => {
  const isAcross = String(from).includes("/home/") !== String(to).includes("/home/");
  if (["rename", "link"].includes(operation) && isAcross) throw Object.assign(new Error(), { code: "EXDEV" });
});

test.each([
  ["a moved folder", [move("d", "x/e")], "x/e/sub", "x", realDisk],
  ["a moved folder, with the home folder on another disk", [move("d", "e")], "e", "e", TWO_DISKS],
  ["a folder that took a moved file's place", [move("a", "c"), create("a/x")], "a", "a", realDisk],
])(
  "what a failed check leaves in %s is set aside, and the move can be made again",
  async (_, actions, inner, outer, disk) => {
    const workspace = scratchWorkspace({ ...FILES, ".papa-yu": { folder: 0o755 } });
    const before = treeOf(workspace.root);
    const check = {
      command: `mkdir ${inner}/__pycache__; printf pyc > ${inner}/__pycache__/f; false`,
      timeoutSec: 100,
    };
    const { status, kept } = await applyChanges(workspace, { ...preview(workspace, actions), check }, disk);
    expect([status, kept.length]).toEqual(["rolled_back", 1]);
    expect(fs.readFileSync(path.join(kept[0], path.relative(outer, inner), "__pycache__/f"), "utf8")).toBe("pyc");
    fs.rmSync(kept[0], { recursive: true });
    expect(treeOf(workspace.root)).toEqual(before);
    expect(await applyChanges(workspace, preview(workspace, actions), disk)).toMatchObject({ status: "applied" });
  },
);

test("whatever a failed check does after a shuffle, the old files are back, or it says where they are", async () => {
  const deeds = ["printf + >> @", "printf junk > @", "rm -r @", "mkdir -p @; : > @/junk", "echo new > t && mv t @"];
  const deed = fc
    .tuple(fc.constantFrom(...deeds), fc.constantFrom(...PATHS))
    .map(([how, name]) => how.replaceAll("@", name));
  const disks = { ...FILE_SYSTEMS, TWO_DISKS, ACROSS_MOUNTS };
  const property = fc.asyncProperty(
    layout,
    layout,
    fc.array(deed, { maxLength: 3 }),
    fc.constantFrom(...Object.keys(disks)),
    async (some, will, done, name) => {
      const was = some.slice(0, will.length);
      const moved = was.filter((file, n) => will[n] !== file);
      fc.pre(moved.length > 0);
      const workspace = scratchWorkspace(Object.fromEntries(was.map((file) => [file, `old ${file}`])));
      const check = { command: [...done, "false"].join("; "), timeoutSec: 100 };
      const result = await applyChanges(workspace, { ...shuffle(workspace, was, will), check }, disks[name]);
      const [tree, all] = [treeOf(workspace.root), Object.values(treeOf(path.dirname(workspace.root)))];
      for (const file of moved) {
        if (result.status === "rolled_back") expect(tree[file]).toBe(`old ${file}`);
        else expect([result.unfinished, all]).toEqual([true, expect.arrayContaining([`old ${file}`])]);
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
