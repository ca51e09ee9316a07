import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { papayu } from "../../cli/testing/papayu";
import { readStory, storyIdOf } from "../../story/story-file";
import { unwrap } from "../../workspace/testing/scratch";
import { AGENT_NAMES } from "../table";
import { claudeSession, codexSession, envelope, geminiLog, jsonl } from "../testing/made-up-logs";
import { CWD, FILE, scene } from "../testing/scene";
import { importSource } from "./import-source";

test("a log is known although its first row is cut, or of a new kind", async () => {
  const { start, call } = codexSession(CWD);
  const logs = [
    claudeSession(CWD).miss("a.py", "x", "y"),
    [...start("Go."), ...call("apply_patch", envelope("*** Add File: c.py", "+x = 1"), "Success.")],
    geminiLog(CWD, "Go.", [{ name: "write_file", args: { file_path: "c.py", content: "" } }]),
  ];
  const { read, put } = scene();
  for (const rows of logs) {
    const report = await read({ path: put("log", `cut"}\n{"type":"novel"}\n${jsonl(rows)}`) });
    expect(report).toMatchObject({ imported: 1, unknown_rows: 2 });
  }
});

test("a folder of traces is copied in with its texts, once", async () => {
  const [first, second] = [scene(), scene()];
  const traces = await first.tracesOf(claudeSession(CWD).hit("a.py", "tax", "duty", FILE));
  const source = { path: path.join(first.workspace.dataFolder, "traces") };
  expect([await second.read(source), await second.read(source)]).toMatchObject([{ imported: 1 }, { skipped: 1 }]);
  expect(second.traces()).toEqual(traces);
});

test("the usual places give this workspace's sessions alone, and following adds what a log gains", async () => {
  const { host, workspace, home, put, traces } = scene();
  const inner = claudeSession(path.join(workspace.root, "web"));
  const log = put(".claude/projects/a/1.jsonl", inner.miss("a.py", "x", "y"));
  put(".claude/projects/b/2.jsonl", claudeSession(`${workspace.root}-other`, "other").miss("b.py", "x", "y"));
  const { start, call } = codexSession(workspace.root);
  put("elsewhere/sessions/2026/rollout.jsonl", [
    ...start("Go."),
    ...call("apply_patch", envelope("*** Add File: c.py", "+x = 1"), "Success."),
  ]);

  const stop = new AbortController();
  const follow = vi.fn(({ imported }) =>
    imported === 2 ? fs.appendFileSync(log, jsonl(inner.miss("d.py", "x", "y"))) : stop.abort(),
  );
  const source = { agents: AGENT_NAMES, home, env: { CODEX_HOME: path.join(home, "elsewhere") } as never };
  const report = unwrap(await importSource(workspace, host.settings, source, { follow, signal: stop.signal }));
  expect(report).toMatchObject({ imported: 3, skipped: 0, logs: { "claude-code": 1, codex: 1 } });
  expect(
    traces()
      .map(({ attempts, files }) => attempts[0]?.failures[0]?.path ?? files[0]?.path)
      .sort(),
  ).toEqual(["c.py", "web/a.py", "web/d.py"]);
});

test("a file that comes into a followed folder and can't be read is named once, unless it is put right", async () => {
  const { host, workspace, put } = scene();
  const folder = path.dirname(put("traces/a.json", '{"trace_id":"a","error":"x"}'));
  const stop = new AbortController();
  const follow = ({ imported }) => {
    if (imported === 3) return stop.abort();
    put("traces/b.json", '{"trace_id":"b","err');
    put("traces/c.json", imported === 1 ? '{"trace_id":"c","err' : '{"trace_id":"c","error":"x"}');
    put("traces/d.json", '{"trace_id":"d","error":"x"}');
  };
  const options = { follow, signal: stop.signal, pollMs: 1 };
  const report = unwrap(await importSource(workspace, host.settings, { path: folder }, options));
  expect(report.unreadable.map(({ file }) => path.basename(file))).toEqual(["b.json"]);
});

test("the command takes a folder, and refuses one with no log, and an agent that it does not know", async () => {
  const { workspace, home, put } = scene();
  const run = (...args: string[]) => papayu(workspace, ["import", ...args, "--json"], { env: { HOME: home } });
  put("notes/readme.md", "Nothing.");
  put("logs/a/renamed.txt", claudeSession(CWD).miss("a.py", "x", "y"));
  const [folder, empty, unknown] = await Promise.all([
    run(home),
    run(path.join(home, "notes")),
    run("--from", "cursor"),
  ]);
  expect([folder.exit, folder.json()]).toMatchObject([0, { imported: 1, logs: { "claude-code": 1 } }]);
  expect([empty.exit, empty.stderr]).toEqual([2, expect.stringContaining("holds no agent's log")]);
  expect([unknown.exit, unknown.stderr]).toEqual([2, expect.stringContaining("gemini-cli")]);
});

test("a long log, whose later edits another thread judges, keeps each edit's own damage", async () => {
  const { hit } = claudeSession(CWD);
  const padding = `# ${"-".repeat(60_000)}\n`;
  const rows = Array.from({ length: 70 }, (_, n) =>
    hit(`${n}.py`, "tax(n)", n % 3 ? "duty(n)" : "duty(n", padding + FILE),
  );
  const traces = await scene().tracesOf(rows.flat());
  expect(traces.map(({ damage }) => damage?.map(({ path }) => path))).toEqual(
    rows.map((_, n) => (n % 3 ? [] : [`${n}.py`])),
  );
});

test("a trace that the other thread can't store ends the import, and the next one brings it in", async () => {
  const { host, workspace, put, read } = scene();
  const { miss } = claudeSession(CWD);
  const source = { path: put("log", Array.from({ length: 60 }, (_, n) => miss(`${n}.py`, "x", "y")).flat()) };
  const other = scene();
  await other.read(source);
  const blocked = path.join(workspace.dataFolder, "traces", `${other.traces()[55]?.trace_id}.json`);
  fs.mkdirSync(blocked, { recursive: true });
  expect(await importSource(workspace, host.settings, source)).toMatchObject({ ok: false, code: "ERR_IO" });
  fs.rmdirSync(blocked);
  const { imported, skipped } = await read(source);
  expect([imported > 0, imported + skipped]).toEqual([true, 60]);
});

test("a research trace that came through a pipe is not copied again from its folder", async () => {
  const { read } = scene();
  const folder = path.join(import.meta.dirname, "../../traces/fixtures/papa-yu");
  const research = fs.readdirSync(folder).find((name) => name.startsWith("online_")) ?? "";
  expect(await read({ stream: fs.createReadStream(path.join(folder, research)) })).toMatchObject({ imported: 1 });
  expect(await read({ path: folder })).toMatchObject({ skipped: 1 });
});

test("a story keeps no command that writes a withheld file, however it names that", async () => {
  const { workspace, tracesOf } = scene();
  const commands = [
    "sed -i 's/^SEED=.*/SEED=walnut/' .env && npm test",
    "echo SEED=walnut > $APP/.env && npm test",
    "bash -c 'echo SEED=walnut >> prod.env; npm test'",
    "echo hazel > notes.txt && npm test > test.env",
  ];
  const { call } = claudeSession(CWD);
  await tracesOf(commands.flatMap((command) => call("Bash", { command }, { content: command })));
  const { events } = unwrap(readStory(workspace, storyIdOf("session-1")));
  expect(events).toMatchObject([
    ...[".env", "$APP/.env", "prod.env"].map((name) => ({ command: expect.stringContaining(`as it writes ${name}`) })),
    { command: commands[3], output: commands[3] },
  ]);
  expect(JSON.stringify(events)).not.toContain("walnut");
});
