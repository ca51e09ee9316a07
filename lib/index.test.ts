import { execFileSync } from "node:child_process";
import path from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { scratchHost } from "./session/testing/scratch";
import { packageRoot } from "./system/package-root";
import { readTrace } from "./traces/read-trace";
import { unwrap } from "./workspace/testing/scratch";

test("the library's example runs against the built package", () => {
  const { workspace } = scratchHost();
  const example = path.join(packageRoot(), "examples", "library.mjs");
  const env = { ...process.env, PAPAYU_HOME: workspace.home };
  const output = execFileSync(process.execPath, [example, workspace.root], { env, encoding: "utf8" });
  expect(output).toContain(
    "ERR_EDIT_BEFORE_NOT_FOUND whitespace\ndef total(items):\n    if not items:\n        return None\n",
  );
  const { trace } = unwrap(readTrace(workspace, output.trim().split("\n").at(-1) ?? ""));
  expect(trace).toMatchObject({ source: "library", model: "my-agent", error_code: "ERR_EDIT_BEFORE_NOT_FOUND" });
});

test("in Node, planChanges refuses broken syntax unless forced, and recordEdit finds it in a program that cannot wait", () => {
  const { workspace } = scratchHost();
  const program = `const { planChanges } = require("papayu-web");
    const { recordEdit } = require("papayu-web/record");
    const trace = recordEdit(process.argv[1], { path: "a.py", file: "f(1)\\n", before: "1)", after: "2" }).value;
    const actions = [{ kind: "CREATE_FILE", path: "b.go", content: "func f() {" }];
    const plan = (force) => planChanges(actions, { "b.go": { real_path: "b.go", entry: { type: "absent" } } }, { protocol: 3, force });
    console.log(JSON.stringify([trace.damage, plan(false).failures, plan(true).changes[0].warnings]));`;
  const options = {
    cwd: packageRoot(),
    env: { ...process.env, PAPAYU_HOME: workspace.home },
    encoding: "utf8",
  } as const;
  expect(JSON.parse(execFileSync(process.execPath, ["-e", program, workspace.root], options))).toMatchObject([
    [{ kind: "syntax", path: "a.py", line: 1 }],
    [{ code: "ERR_EDIT_SUSPICIOUS", cause: "syntax", path: "b.go", action_index: 0 }],
    [expect.stringContaining("b.go does not parse as Go")],
  ]);
});

test.each([
  ["index", /^node:|next|libsql|prisma/],
  ["record", /next|libsql|prisma/],
])("the entry point %s loads nothing that matches %s", async (entry, forbidden) => {
  const entryPoints = [path.join(packageRoot(), "dist", `${entry}.mjs`)];
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    write: false,
    metafile: true,
  });
  const loaded = Object.values(metafile.inputs).flatMap(({ imports }) =>
    imports.filter(({ external }) => external).map(({ path }) => path),
  );
  expect(loaded).toContain("zod");
  expect(loaded.filter((name) => forbidden.test(name))).toEqual([]);
});
