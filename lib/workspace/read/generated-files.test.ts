import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { askFinder } from "../../find/file-finder";
import { type Planted, plant, scratchFolder, unwrap } from "../testing/scratch";
import { openWorkspace } from "../workspace";
import { generatedTest } from "./generated-files";

const NAMES = ["a.log", "A.LOG", "keep.log", "top", "out/x", "out/keep.log", "cache/x", "local", "tmp", "x.swp", "é 1"];
const below = (...folders: string[]) =>
  Object.fromEntries(folders.flatMap((folder) => NAMES.map((name) => [folder + name, ""])));

/** A scratch folder that is also the home folder, with a repository in `repo`. */
function repository(files: Record<string, Planted>) {
  const home = scratchFolder();
  for (const name of Object.keys(process.env)) if (/^(GIT_|XDG_)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const git = (folder: string, ...words: string[]) => {
    const options = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
    const cwd = path.join(home, folder);
    const ran = spawnSync("git", [...options.flatMap((option) => ["-c", option]), ...words], { cwd, encoding: "utf8" });
    if (ran.status !== 0 && words[0] !== "check-ignore") throw new Error(ran.stderr);
    return ran.stdout;
  };
  const open = (folder: string) => unwrap(openWorkspace(path.join(home, folder), path.join(home, "state")));
  const listed = async (folder: string) =>
    unwrap(await askFinder({ workspace: open(folder) }, "list", [])).paths.sort();

  /** Both the listing and the test of a single path must say what git says, in `folder` as seen from `workspace`. */
  const agreesWithGit = async (workspace: string, folder = "") => {
    const cwd = path.join(workspace, folder);
    const all = fs
      .readdirSync(path.join(home, cwd), { recursive: true, encoding: "utf8" })
      .filter((name) => !/(^|\/)\.git(\/|$)/.test(name) && fs.lstatSync(path.join(home, cwd, name)).isFile());
    const ignored = git(cwd, "-c", "core.quotePath=false", "check-ignore", "--", ...all).split("\n");
    const visible = all.filter((name) => !ignored.includes(name)).map((name) => folder + name);
    expect(visible.length).toBeLessThan(all.length);
    expect((await listed(workspace)).filter((name) => name.startsWith(folder))).toEqual(visible.toSorted());
    const isGenerated = generatedTest(open(workspace));
    expect(all.map((name) => folder + name).filter((name) => !isGenerated(name, false))).toEqual(visible);
  };
  plant(path.join(home, "repo"), files);
  git("repo", "init", "-q");
  return { home, git, listed, agreesWithGit };
}

test("nested and parent .gitignore files count, from whichever folder is the workspace", async () => {
  const { home, git, agreesWithGit } = repository({
    ...below("", "pkg/", "pkg/deep/", "other/"),
    ".gitignore": "\uFEFF*.log\r\n!keep.log\r\n/top\r\nout/\r\ncache\r\ntmp/\r\n[\r\npkg/deep/top\n*[[:digit:]]  \n",
    "pkg/.gitignore": "!a.log\n/local\n!out/\n",
    "pkg/deep/.gitignore": "keep.log\n",
    "cache/.gitignore": "!x\n",
  });
  plant(home, { "repo/.git/info/exclude": "other/local\n!other/x.swp\n", ".config/git/ignore": "*.swp\n" });
  git("repo", "add", "-f", "other/a.log", "other/out/x");
  for (const workspace of ["repo", "repo/pkg", "repo/pkg/deep", "repo/other", "repo/other/out", "repo/cache"]) {
    await agreesWithGit(workspace);
  }
});

test("`?` and a class match one byte, and only ASCII letters have a case", async () => {
  const names = ["é.a", "e.a", "é.b", "e.b", "é.c", "É.D", "é.D", "日本/x", "😀.e"];
  const { git, agreesWithGit } = repository({
    ...Object.fromEntries(names.map((name) => [name, ""])),
    ".gitignore": "?.a\n??.b\n[é].c\né.d\n日本/\n????.e\n",
  });
  git("repo", "config", "core.ignoreCase", "true");
  await agreesWithGit("repo");
});

test("a rule with many `**` still ignores", async () => {
  await repository({ ...below("", "a/b/x/c/y/"), ".gitignore": "**/a/**/b/**/c/**/local\n" }).agreesWithGit("repo");
});

test("core.excludesFile may be a link and come from an included file, and core.ignoreCase counts", async () => {
  const { home, git, agreesWithGit } = repository(below(""));
  plant(home, {
    ".gitconfig": "[include]\n\tpath = more\n",
    more: '[core]\n\texcludesFile = "~/my rules"\n',
    "my rules": { link: "dotfiles/rules" },
    "dotfiles/rules": "*.log\n",
    ".config/git/ignore": "top\n",
  });
  git("repo", "config", "core.ignoreCase", "true");
  await agreesWithGit("repo");
});

test("a linked worktree shares its repository's excludes, and a submodule has only its own", async () => {
  const { home, git, agreesWithGit } = repository({ ".gitignore": "*.log\n", "../library/.gitignore": "top\n" });
  git("library", "init", "-q");
  git("library", "add", ".");
  git("library", "commit", "-qm", "Start");
  git("repo", "add", ".");
  git("repo", "commit", "-qm", "Start");
  git("repo", "worktree", "add", "-q", "../linked");
  git("repo", "submodule", "add", "-q", "../library", "vendor/library");
  plant(home, {
    ...below("linked/", "repo/vendor/library/"),
    "repo/.git/info/exclude": "local\n",
    "repo/.git/modules/vendor/library/info/exclude": "tmp\n",
  });
  await agreesWithGit("linked");
  await agreesWithGit("repo", "vendor/library/");
  await agreesWithGit("repo/vendor/library");
});

test("a build folder is source once git tracks a file in it, and new rules hold at once", async () => {
  const { home, git, listed } = repository({ "src/build/a.ts": "", "src/build/new.ts": "", "dist/a.js": "" });
  expect(await listed("repo")).toEqual([]);
  git("repo", "add", "src/build/a.ts");
  expect(await listed("repo")).toEqual(["src/build/a.ts", "src/build/new.ts"]);
  plant(home, { "repo/.git/info/exclude": "*.ts\n" });
  expect(await listed("repo")).toEqual(["src/build/a.ts"]);
});

test("no program that a repository's configuration names is run", async () => {
  const { home, git, listed } = repository({ "build/a.ts": "" });
  git("repo", "add", ".");
  plant(home, { monitor: { text: `#!/bin/sh\ntouch "${home}/ran"\n`, mode: 0o755 } });
  git("repo", "config", "core.fsmonitor", `'${home}/monitor'`);
  expect(await listed("repo")).toEqual(["build/a.ts"]);
  expect(fs.existsSync(path.join(home, "ran"))).toBe(false);
  git("repo", "ls-files");
  expect(fs.existsSync(path.join(home, "ran"))).toBe(true);
});
