import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { envelope, START } from "../testing/made-up-logs";
import { CWD, FILE, scene } from "../testing/scene";

test("opencode's database is read with its snapshots and left as it was, and its export adds nothing", async () => {
  const { home, put, read, traces, commit, git, workspace } = scene({ "a.py": FILE });
  commit();
  const snapshot = git("rev-parse", "HEAD^{tree}");
  const info = {
    role: "assistant",
    modelID: "model-test",
    path: { root: workspace.root },
    tokens: { input: 10, output: 7, cache: { read: 90 } },
  };
  const state = {
    status: "error",
    error: "Found multiple matches",
    input: { filePath: "a.py", oldString: "n * 2", newString: "n" },
  };
  const messages = [
    { info: { role: "user" }, parts: [{ type: "text", text: '"Halve it."' }] },
    {
      info,
      parts: [
        { type: "step-start", snapshot },
        { type: "tool", tool: "edit", callID: "call_1", state },
        { type: "step-finish", snapshot },
      ],
    },
  ];
  const file = put(".local/share/opencode/opencode.db", "");
  const database = new Database(file);
  database.exec(`CREATE TABLE session (id, project_id, directory, version, time_created);
    CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data)`);
  for (const [id, folder] of [
    ["ses_1", workspace.root],
    ["ses_2", "/another"],
  ]) {
    database.prepare("INSERT INTO session VALUES (?, 'p', ?, '1.0.0', 0)").run(id, folder);
    for (const [at, { info, parts }] of messages.entries()) {
      database.prepare("INSERT INTO message VALUES (?, ?, ?, ?)").run(`${id}${at}`, id, at, JSON.stringify(info));
      for (const [n, part] of parts.entries())
        database.prepare("INSERT INTO part VALUES (?, ?, ?)").run(n, `${id}${at}`, JSON.stringify(part));
    }
  }
  database.close();
  // These two bytes mark a database that keeps a write-ahead log, as opencode's does.
  const bytes = fs.readFileSync(file).fill(2, 18, 20);
  fs.writeFileSync(file, bytes);

  await read({ agents: ["opencode"], home, env: {} as never });
  expect(traces()).toMatchObject([
    { goal: "Halve it.", cause: "repeated", file_text: "exact", before: FILE, usage: { input_tokens: 100 } },
  ]);
  expect([fs.readdirSync(path.dirname(file)), fs.readFileSync(file).equals(bytes)]).toEqual([["opencode.db"], true]);
  const exported = JSON.stringify({ info: { id: "ses_1", directory: workspace.root }, messages }, null, 2);
  expect(await read({ path: put("export.json", `\uFEFF${exported}`) })).toMatchObject({ imported: 0, skipped: 1 });
});

test("an opencode export, whose snapshots are not at hand, has the commit and its own reads to go by", async () => {
  const { tracesOf, commit } = scene({ "a.py": FILE });
  commit();
  const step = (at: number, tool: string, state: object) => ({
    info: { role: "assistant", time: { created: START + at } },
    parts: [
      { type: "step-start", snapshot: "1234567" },
      { type: "tool", tool, callID: `call_${at}`, state: { status: "completed", ...state } },
    ],
  });
  const miss = {
    status: "error",
    error: "Could not find oldString",
    input: { filePath: "a.py", oldString: "fee", newString: "x" },
  };
  const messages = [
    step(1, "edit", miss),
    step(2, "bash", { input: { command: "sed -i 2,9d a.py" } }),
    step(3, "edit", miss),
    step(4, "apply_patch", {
      input: { patchText: envelope("*** Update File: a.py", "@@", "-def price(n):", "+def cost(n):") },
    }),
    step(5, "read", { input: { filePath: "a.py" }, output: "1: def cost(n):\n\n(End of file - total 1 lines)" }),
  ];
  const traces = await tracesOf(
    JSON.stringify({ info: { id: "ses_1", directory: CWD, time: { created: START } }, messages }),
  );
  expect(traces.map(({ file_text, before }) => [file_text, before])).toEqual([
    ["rebuilt", FILE],
    ["rebuilt", "def price(n):\n"],
    ["rebuilt", "def price(n):\n"],
  ]);
});
