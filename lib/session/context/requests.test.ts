import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { entryOfText } from "../../engine/snapshot";
import type { ContextRequest } from "../../protocol/reply";
import { sha256 } from "../../protocol/sha256";
import { answerRequests } from "../../run/context/answer-requests";
import { emptyContext } from "../../run/context/context";
import { fitContext } from "../../run/context/fit-context";
import type { DraftFile } from "../../run/draft";
import type { Host } from "../../runner/host";
import { budgetOf } from "../../runner/new-run";
import { unwrap } from "../../workspace/testing/scratch";
import { openWorkspace } from "../../workspace/workspace";
import { scratchHost } from "../testing/scratch";
import { gatherContext } from "./gather-context";
import { changedSince } from "./read-for-prompt";
import { workspaceReader } from "./workspace-reader";

/** What a prompt gains by some requests. */
async function ask(host: Host, requests: ContextRequest | ContextRequest[], check?: () => Promise<string>) {
  const budget = budgetOf(host.settings);
  const reader = workspaceReader(host, undefined, check);
  const { context } = await answerRequests(emptyContext(), [requests].flat(), reader, budget);
  return fitContext(context, "", budget).blocks.join("\n\n");
}

const read = (file: string): ContextRequest => ({ type: "read_file", path: file });
const search = (query: string, glob?: string): ContextRequest => ({ type: "search", query, glob });
const gather = async (host: Host, goal: string) =>
  (await gatherContext(host, { goal, picks: [], earlier: [], research: null })).context;
const git = (folder: string, ...words: string[]) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.test", ...words], { cwd: folder });
const inFolder = (host: Host, folder: string): Host => ({
  ...host,
  workspace: unwrap(openWorkspace(path.join(host.workspace.root, folder), host.workspace.home)),
});

const PROJECT = {
  ".gitignore": "node_modules\nprivate/\n*.log\n",
  "src/cart.js": "parse(cart)\n",
  "src/.hidden/logo.png": new Uint8Array([0, 1]),
  "src/debug.log": "parse\n",
  "private/plans.txt": "parse PRIVATE\n",
  "private/vendor/acme/prices.csv": "parse PRIVATE\n",
  "node_modules/.pnpm/x@1/node_modules/x/dist/index.js": "export function parse() {}\n",
  "node_modules/.pnpm/x@1/node_modules/x/prod.env": "parse PRIVATE\n",
  "node_modules/@scope/y/y.js": "parse(y)\n",
  "node_modules/.cache/built.js": "parse PRIVATE\n",
};

test("a folder is listed with all below it, and a large one by its folders", async () => {
  const many = Array.from({ length: 1500 }, (_, n) => [`big/part-${n % 3}/a-rather-long-name-${n}.txt`, ""]);
  const host = scratchHost({ ...PROJECT, ...Object.fromEntries(many) });
  expect(await ask(host, read("src/"))).toBe(
    "FOLDER src:\n2 files.\nsrc/.hidden/logo.png\nsrc/cart.js\nNot listed: 1 git-ignored, generated, protected or credential path.",
  );
  expect(await ask(host, read("."))).toMatch(
    /big\/part-2\/ \(500 files\)\n.*\nsrc\/cart.js\nNot listed: .* in node_modules\/, private\//,
  );
  expect(await ask(host, read("private"))).toMatch(
    /0 files.\nNot listed: what is git-ignored or generated in private\/.$/,
  );
  expect(await ask(host, [read(".git"), read(".."), read("none")])).not.toContain("FOLDER");
});

test("a dependency that the model names is read, listed and searched, through a link too; nothing else ignored is", async () => {
  const host = scratchHost(PROJECT);
  fs.symlinkSync(".pnpm/x@1/node_modules/x", path.join(host.workspace.root, "node_modules/x"));
  fs.symlinkSync("../private", path.join(host.workspace.root, "node_modules/linked"));

  const plain = await ask(host, search("parse"));
  expect(plain).toContain(
    "1 matching line in 1 file.\nNot searched: what is git-ignored or generated in node_modules/, private/",
  );
  for (const glob of [
    "node_modules/x",
    "./node_modules/x/",
    "node_modules/x/**/*.js",
    "node_modules/x/dist/index.js",
  ]) {
    expect(await ask(host, search("parse", glob))).toMatch(
      /dist\/index.js:1: export function parse.*\n1 matching line in 1 file/,
    );
  }
  expect(await ask(host, read("node_modules/@scope/y/y.js"))).toContain("parse(y)");
  expect(await ask(host, read("node_modules/x"))).toContain("1 file.\nnode_modules/x/dist/index.js\n");

  const closed = ["node_modules/x/prod.env", "node_modules/linked/plans.txt", "node_modules/.cache/built.js"];
  const globs = ["node_modules/linked/**", "node_modules/.cache/**", "private/**", "node_modules/x/**"];
  closed.push("private/vendor/acme/prices.csv");
  globs.push("private/vendor/acme/**");
  expect(await ask(host, [...closed.map(read), ...globs.map((glob) => search("parse", glob))])).not.toContain(
    "PRIVATE",
  );
  expect((await gather(host, "export function parse")).files.map((file) => file.path)).toEqual(["src/cart.js"]);
});

test("a match in a long line is quoted with what stands around it", async () => {
  const host = scratchHost({ long: `${"a".repeat(9000)}needle${"b".repeat(9000)}` });
  expect(await ask(host, search("needle"))).toMatch(/\nlong:1: a{40}needleb{114}\n/);
});

test("a search matches paths", async () => {
  expect(await ask(scratchHost(PROJECT), search("Logo"))).toContain("Paths that match: src/.hidden/logo.png\n");
});

test("reads, searches, listings, the map and a message's names see the draft", async () => {
  const text = "parse(basket)\n";
  const draft = new Map<string, DraftFile>([
    ["src/cart.js", { entry: { type: "absent" } }],
    ["shop/basket.js", { entry: entryOfText(text), from: "src/cart.js" }],
    ["shop/plans.txt", { entry: entryOfText("parse PRIVATE\n"), from: "private/plans.txt", generated: true }],
  ]);
  const host = { ...scratchHost(PROJECT), draft };
  const answers = await ask(host, [search("parse"), read("shop"), read("src/cart.js"), read("shop/plans.txt")]);
  expect(answers).toContain(`FILE[shop/basket.js] (sha256=${sha256(text)}):\n${text}`);
  expect(answers).toContain("FOLDER shop:\n1 file.\nshop/basket.js");
  expect(answers).toContain("NOT_SENT[src/cart.js]: it does not exist");
  expect(answers).not.toMatch(/PRIVATE|parse\(cart/);
  const context = await gather(host, "rename it in basket.js");
  expect(context.files).toMatchObject([{ path: "shop/basket.js", origin: "named", text }]);
  expect(context.map?.paths).not.toContain("src/cart.js");
});

test("a value stays withheld after the draft has renamed its key", async () => {
  const draft = new Map([["db.yml", { entry: entryOfText("login: plum-Tiger-4471\nhost: db\n") }]]);
  const answers = await ask({ ...scratchHost({ "db.yml": "password: plum-Tiger-4471\nhost: db\n" }), draft }, [
    read("db.yml"),
    search("host"),
  ]);
  expect(answers).toContain("host: db");
  expect(answers).not.toContain("plum-Tiger");
});

test("the diff is of the workspace's own folder, and git runs no filter that the repository names", async () => {
  const top = scratchHost({
    "app/a.txt": "one\ntwo\n",
    "app/gone.txt": "old\n",
    "other.txt": "1\n",
    "app/.env": "A=OLD_PRIVATE\n",
  });
  const { root } = top.workspace;
  expect(await ask(top, { type: "diff" })).toContain("no git repository");
  for (const words of [
    ["init", "-qb", "main"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    git(root, ...words);
  const host = inFolder(top, "app");
  expect(await ask(host, { type: "diff" })).toContain("## main\nThere are no uncommitted changes.");

  git(root, "config", "filter.a=b.clean", "touch ran; cat");
  git(root, "config", "filter.a=b.required", "true");
  const changed = {
    ".gitattributes": "* filter=a=b\n",
    "app/a.txt": "one\nTWO\n",
    "app/né w.txt": "fresh\n",
    "other.txt": "2\n",
    "app/.env": "A=PRIVATE\n",
  };
  for (const [file, text] of Object.entries(changed)) top.write(file, text);
  fs.rmSync(path.join(root, "app/gone.txt"));
  const diff = await ask(host, { type: "diff" });
  for (const part of [" M a.txt\n D gone.txt\n?? né w.txt", " one\n-two\n+TWO", "-old", "+fresh"])
    expect(diff).toContain(part);
  expect(diff).not.toMatch(/other|PRIVATE/);
  expect(fs.existsSync(path.join(root, "ran"))).toBe(false);
});

test("a check runs once a round; its output keeps its head and tail, and brings the lines of its frames", async () => {
  const source = Array.from({ length: 400 }, (_, n) => `line_${n + 1}()\n`).join("");
  const host = scratchHost({ "src/a.ts": source, "test/a.test.js": source });
  const output = [
    "src/a.ts(100,3): error FIRST",
    ...Array(3000).fill("some noise"),
    `    at run (${host.workspace.root}/test/a.test.js:300:5)`,
    "LAST",
  ];
  let runs = 0;
  const check = async () => {
    runs += 1;
    return output.join("\n");
  };
  const answer = await ask(host, [{ type: "check" }, { type: "check" }, { type: "logs" }], check);
  expect(runs).toBe(1);
  expect(answer).toMatch(/error FIRST\n[^[]*noise\n\[… \d+ characters of the output left out …\]\nsome[^[]*LAST/);
  for (const line of ["line_100()", "line_300()"]) expect(answer).toContain(line);
  expect(answer).not.toContain("line_200()");
});

test("the conventions are the nearest of the files at hand, up to the git root and no further", async () => {
  const top = scratchHost({
    "AGENTS.md": "outside",
    "repo/CLAUDE.md": "top",
    "repo/app/main.js": "",
    "repo/app/web/AGENTS.md": "web",
    "repo/app/web/CLAUDE.md": "the same again",
    "repo/app/web/src/page.js": "",
    "repo/app/api/CLAUDE.md": "api",
    "repo/app/api/route.js": "",
  });
  git(path.join(top.workspace.root, "repo"), "init", "-q");
  const host = inFolder(top, "repo/app");
  const conventions = async (goal: string) =>
    (await gather(host, goal)).files.filter(({ origin }) => origin === "instructions").map(({ text }) => text);
  expect(await conventions("change page.js")).toEqual(["top", "web"]);
  expect(changedSince(host, await gather(host, "change page.js"))).toEqual([]);
  expect(await ask(host, read("api/route.js"))).toContain("FILE[api/CLAUDE.md]");
  expect(await ask(host, read("../../AGENTS.md"))).toContain("not a path inside the workspace");
  fs.rmSync(path.join(top.workspace.root, "repo/CLAUDE.md"));
  expect(await conventions("change main.js")).toEqual([]);
});

test("a vague request gets few picks, and no templates for bug reports", async () => {
  const rare = "apple birch cedar dahlia elm fern grape hazel iris juniper".split(" ");
  const filler = "const value = compute(error);\n".repeat(200);
  const host = scratchHost({
    ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`src/m${n}.js`, filler + (rare[n] ?? "")])),
    ".github/ISSUE_TEMPLATE/bug.yml": "Please say what the error is, and how to fix it.",
  });
  const picks = async (goal: string) => (await gather(host, goal)).files.map((file) => file.path);
  expect(await picks("please fix it")).toEqual([]);
  expect(await picks("please fix the error")).toEqual([expect.stringMatching(/^src\//)]);
  expect(await picks(rare.slice(0, 8).join(" "))).toHaveLength(8);
});
