// Windows itself is not at hand, so its answers are injected.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { COMMAND } from "../cli/testing/papayu";
import { discardIndexFile, indexPath, openIndexFile } from "../trace-index/index-file";
import { forCmd } from "../workspace/check/run-check";
import { userEnvironment } from "../workspace/check/user-environment";
import { whyReadOnly } from "../workspace/read/resolve-path";
import { scratchWorkspace, treeOf } from "../workspace/testing/scratch";
import { removeTree, rename } from "./rename-and-remove";

const failWith = (code: string) => () => {
  throw Object.assign(new Error("injected"), { code });
};

beforeEach(() => void vi.spyOn(process, "platform", "get").mockReturnValue("win32"));

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("a folder's read-only attribute is ignored, and a file's is not", () => {
  const workspace = scratchWorkspace({ "d/f": { text: "", mode: 0o444 }, d: { folder: 0o555 } });
  expect([whyReadOnly(workspace, "d/new"), whyReadOnly(workspace, "d/f")]).toEqual([null, "it is read-only"]);
});

test("a rename outlasts a scanner, and a tree with any names is removed without rmSync", () => {
  const { root } = scratchWorkspace({ "папка/é/файл": "x", "папка/link": { link: "../kept" }, "kept/f": "y" });
  vi.spyOn(fs, "renameSync").mockImplementationOnce(failWith("EPERM")).mockImplementationOnce(failWith("EBUSY"));
  vi.spyOn(fs, "rmSync").mockImplementation(() => undefined);
  rename(path.join(root, "kept/f"), path.join(root, "kept/g"));
  removeTree(path.join(root, "папка"));
  expect(treeOf(root)).toEqual({ kept: "/", "kept/g": "y" });
});

test("an index that can't be removed is rebuilt under another name, and removed later", () => {
  const workspace = scratchWorkspace();
  const rebuild = () => {
    const { db, identity } = openIndexFile(workspace);
    db.close();
    discardIndexFile(workspace, identity);
    openIndexFile(workspace).db.close();
  };
  const first = indexPath(workspace);
  vi.spyOn(Atomics, "wait").mockReturnValue("timed-out");
  const unlink = vi.spyOn(fs, "unlinkSync").mockImplementation(failWith("EBUSY"));
  rebuild();
  expect([fs.existsSync(indexPath(workspace)), indexPath(workspace) === first]).toEqual([true, false]);
  unlink.mockRestore();
  rebuild();
  expect(fs.existsSync(first)).toBe(false);
});

test("Path is PATH, and cmd.exe gets a program's path with backslashes", () => {
  vi.stubEnv("PATH", undefined);
  vi.stubEnv("Path", "C:\\tools");
  expect(userEnvironment().PATH).toBe("C:\\tools");
  expect(forCmd("./gradlew test ./src && ../bin/check a/b")).toBe(".\\gradlew test ./src && ..\\bin\\check a/b");
});

test("ARM64 gets a clear message", () => {
  vi.restoreAllMocks();
  const pretend =
    'data:text/javascript,Object.defineProperties(process,{platform:{value:"win32"},arch:{value:"arm64"}})';
  const { status, stderr } = spawnSync(process.execPath, ["--import", pretend, COMMAND, "--version"], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("x64 build of Node")]);
});
