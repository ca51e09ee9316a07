import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { editAction, editReply, replyOf } from "../../run/testing/replies";
import { everythingIn, scratchHost } from "../../session/testing/scratch";
import { takeLock } from "../../system/lock";
import { plant, scratchWorkspace, until } from "../../workspace/testing/scratch";
import { papayu, startPapayu } from "../testing/papayu";

const FILE = "def limits():\n    low = 10\n    high = 500\n";
const RAISED = FILE.replace("500", "900");
const RAISE = editReply("lim.py", FILE, "high = 500", "high = 900");

test("applies a reply with a diff for people, then shows, undoes and redoes it", async () => {
  const { workspace, read } = scratchHost({ "lim.py": FILE });
  const applied = await papayu(workspace, ["apply", "--model", "some-model"], { input: RAISE });
  expect([applied.exit, read("lim.py")]).toEqual([0, RAISED]);
  expect(applied.stdout).toContain("-    high = 500\n+    high = 900");
  const id = /^\[(.+)\] APPLY_SUCCESS/m.exec(applied.stderr)?.[1] ?? "";

  expect((await papayu(workspace, ["undo", "--json"])).json()).toMatchObject({ error_code: null, files: ["lim.py"] });
  const shown = (await papayu(workspace, ["show", id.slice(0, 8), "--json"])).json();
  expect(shown).toMatchObject({ trace_id: id, outcome: "applied", model: "some-model", undone_at: expect.any(String) });
  expect(read("lim.py")).toBe(FILE);
  const again = await papayu(workspace, ["undo", "--json"]);
  expect([again.exit, again.json()]).toMatchObject([1, { error_code: "ERR_NOTHING_TO_UNDO", files: [] }]);
  expect([(await papayu(workspace, ["redo"])).exit, read("lim.py")]).toEqual([0, RAISED]);
});

test("a miss prints its code, its place, the real lines, the differing characters and what to do", async () => {
  const { workspace } = scratchHost({ "lim.py": FILE });
  const input = editReply("lim.py", FILE, "    low = 10\n    high = 700", "x", { anchor: "def limits" });
  const { exit, stdout } = await papayu(workspace, ["apply"], { input });
  expect(exit).toBe(1);
  expect(stdout).toMatch(/^error\[ERR_EDIT_BEFORE_NOT_FOUND\]: .+\n {2}--> lim\.py:2 /);
  expect(stdout).toContain("> 3 |     high = 500");
  expect(stdout).toContain(
    "  sent:     high = 700\n                   ^\n  file:     high = 500\n                   ^\n",
  );
  expect(stdout.match(/copy/gi)).toHaveLength(1);
});

test("a miss offers the edits that would apply, and --fix only where it would help", async () => {
  const file = "def f():\n    n = 1\n    go()\ndef g():\n    n = 1\n";
  const { workspace } = scratchHost({ "a.py": file });
  const shifted = { anchor: "def f", before: "  n = 1\n  go()", after: "  go()" };
  const repeated = { anchor: "def f", before: "n = 1", after: "n = 2" };
  const print = async (...edits: object[]) => {
    const input = replyOf([{ ...editAction("a.py", file, "", ""), edits }]);
    return (await papayu(workspace, ["apply"], { input })).stdout;
  };
  expect(await print(shifted)).toMatch(/sent: +go\(\)\n[\s\S]*run again with --fix/);
  const both = await print(shifted, repeated);
  expect(both).not.toContain("--fix");
  expect(both).toContain(
    '= help: This edit would apply: {"anchor":"def f","before":"    n = 1\\n    go()","after":"    go()"}',
  );
  expect(both).toMatch(/= match: line 5, as .*"after":"def g/);
});

test("control characters in a file are shown, not sent to the terminal", async () => {
  const { workspace } = scratchHost();
  const input = replyOf([{ kind: "CREATE_FILE", path: "a.txt", content: "\u001b[2Jgone\n" }]);
  expect((await papayu(workspace, ["apply", "--dry-run"], { input })).stdout).toContain("+\\x1b[2Jgone");
});

const pretty = JSON.stringify(JSON.parse(RAISE), null, "\t").replaceAll("\n", "\r\n");
test.each([
  ["a BOM", Buffer.from(`\uFEFF${pretty}`)],
  ["UTF-16", Buffer.from(`\uFEFF${pretty}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${pretty}`, "utf16le").swap16()],
])("a reply file with %s gives the same result", async (_, bytes) => {
  const { workspace, top, read } = scratchHost({ "lim.py": FILE });
  fs.writeFileSync(path.join(top, "réponse 1.json"), bytes);
  expect([(await papayu(workspace, ["apply", path.join(top, "réponse 1.json")])).exit, read("lim.py")]).toEqual([
    0,
    RAISED,
  ]);
});

test.each([
  [["apply", "no-such-file.json"], {}, "ERR_BAD_INPUT"],
  [["apply", "--protocol", "4"], {}, "ERR_BAD_INPUT"],
  [["apply"], { PAPAYU_TRACE: "maybe" }, "ERR_BAD_SETTING"],
  [["run", "fix it"], {}, "ERR_LLM_NOT_CONFIGURED"],
])("%j with %j is wrong usage", async (args, env, code) => {
  const { exit, json } = await papayu(scratchHost().workspace, [...args, "--json"], { env, input: RAISE });
  expect([exit, json().error_code]).toEqual([2, code]);
});

test.each([
  ["too large", `{"summary": "${"x".repeat(17 << 20)}"}`, "ERR_CONTENT_TOO_LARGE"],
  ["nested too deeply", `{"actions": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "ERR_JSON_PARSE"],
  ["not text", Buffer.of(0x7b, 0xff, 0x7d), "ERR_JSON_PARSE"],
])("a reply that is %s is refused with a code", async (_, input, code) => {
  const { exit, json } = await papayu(scratchHost().workspace, ["apply", "--json"], { input });
  expect([exit, json().error_code]).toEqual([1, code]);
});

test("of several commands that race with one base hash, exactly one wins", async () => {
  const { workspace, read } = scratchHost({ "lim.py": FILE });
  const raced = await Promise.all(
    [1, 2, 3, 4].map((n) =>
      papayu(workspace, ["apply", "--json"], { input: editReply("lim.py", FILE, "500", `50${n}`) }),
    ),
  );
  expect(raced.map(({ json }) => json().error_code).sort()).toEqual([...Array(3).fill("ERR_EDIT_BASE_MISMATCH"), null]);
  expect(read("lim.py")).toBe(FILE.replace("500", `50${raced.findIndex(({ exit }) => exit === 0) + 1}`));
});

test.each(["SIGINT", "SIGKILL"] as const)("after %s during the check, the change is not kept", async (signal) => {
  const { workspace, read } = scratchHost({ "lim.py": FILE });
  // It ends by itself when its parent has gone.
  const check = `node -e "setInterval(() => console.log('checking'), 20)"`;
  const { child, output, ended } = startPapayu(workspace, ["apply", "--check", check], { input: RAISE });
  await vi.waitFor(() => expect(output.stderr).toContain("checking"), { timeout: 60_000 });
  expect(read("lim.py")).toBe(RAISED);
  child.kill(signal);
  await ended;
  await papayu(workspace, ["undo"]);
  expect(read("lim.py")).toBe(FILE);
  const id = /^\[(.+)\] PREVIEW_READY/m.exec(output.stderr)?.[1] ?? "";
  const { outcome } = (await papayu(workspace, ["show", id, "--json"])).json();
  expect(outcome).toBe(signal === "SIGINT" ? "rolled_back" : "interrupted");
});

test("a folder that arrives with its own .papa-yu makes nothing be written elsewhere, or run", async () => {
  const { workspace, top, write, read } = scratchHost({ "lim.py": FILE, "victim.txt": "mine\n" });
  const outside = path.join(top, "outside");
  fs.mkdirSync(outside);
  const command = `touch "${outside}/ran"`;
  write(".papa-yu/project.json", JSON.stringify({ schema_version: 1, project: { default_test_command: command } }));
  write(".papa-yu/settings.json", JSON.stringify({ format: 1, values: { check_command: command } }));
  const steps = [{ path: "victim.txt", before: { type: "absent" }, after: { type: "file" } }];
  write(".papa-yu/journal.json", JSON.stringify({ format: 1, key: "0".repeat(16), id: "x", action: "apply", steps }));
  for (const name of ["traces", "objects"]) fs.symlinkSync(outside, path.join(workspace.dataFolder, name));

  const { exit, stderr } = await papayu(workspace, ["apply"], { input: RAISE });
  expect([exit, read("lim.py"), read("victim.txt")]).toEqual([0, RAISED, "mine\n"]);
  expect(stderr).toContain("The trace could not be saved");
  expect([fs.readdirSync(outside), everythingIn(outside)]).toEqual([[], ""]);
  expect((await papayu(workspace, ["show", "../../lim.py"])).exit).not.toBe(0);
});

test("Ctrl+C while waiting for the lock writes nothing", async () => {
  const workspace = scratchWorkspace();
  const release = takeLock(path.join(workspace.stateFolder, "lock"));
  plant(workspace.root, { "../reply.json": JSON.stringify([{ kind: "CREATE_FILE", path: "a", content: "a" }]) });
  const { child, ended } = startPapayu(workspace, ["apply", path.join(workspace.root, "../reply.json")]);
  await until(() => fs.existsSync(path.join(workspace.dataFolder, "traces")));
  child.kill("SIGINT");
  release?.();
  expect(await ended).toMatchObject({ exit: 1, stdout: expect.stringContaining("Discarded. Nothing was written.") });
  expect(fs.existsSync(path.join(workspace.root, "a"))).toBe(false);
});

test("a read-only file fails at the preview, and a rollback that fails is not called nothing", async () => {
  const workspace = scratchWorkspace({ locked: { text: "x", mode: 0o444 }, "d/keep": "" });
  const apply = (action, ...flags) => papayu(workspace, ["apply", ...flags], { input: JSON.stringify([action]) });
  const previewed = await apply({ kind: "DELETE_FILE", path: "locked" }, "--dry-run");
  expect([previewed.exit, previewed.stdout]).toEqual([1, expect.stringContaining("it is read-only")]);
  const lost = await apply({ kind: "CREATE_FILE", path: "d/a", content: "a" }, "--check", "mv d ../out; false");
  expect(lost.stdout).toMatch(/some files may still hold the change\. Trace \S+\n$/);
});

test("bidirectional and C1 controls are shown, not obeyed, and JSON keeps their value", async () => {
  const content = "a\u202Eb\u009Bc\n";
  const input = JSON.stringify([{ kind: "CREATE_FILE", path: "a.txt", content }]);
  const plain = await papayu(scratchWorkspace(), ["apply", "--force", "--check", "cat a.txt"], { input });
  const json = await papayu(scratchWorkspace(), ["apply", "--force", "--json"], { input });
  expect(plain.stdout + plain.stderr + json.stdout + json.stderr).not.toMatch(/[\u202E\u009B]/);
  expect(plain.stdout).toContain("a\\u202eb");
  expect(json.json().files[0].diff).toContain(content);
});
