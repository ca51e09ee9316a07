// What real people's logs hold and scripted ones do not: partial reads, forks, worktrees, and logs that are still growing.

import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createGate } from "../../secrets/gate";
import { readTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import { changeTriage, readTriage } from "../../traces/triage";
import { unwrap } from "../../workspace/testing/scratch";
import { relativePath } from "../call/project-paths";
import { claudeSession, codexSession, envelope, jsonl } from "../testing/made-up-logs";
import { CWD, FILE, scene } from "../testing/scene";
import { importSource } from "./import-source";

const patch = (...lines: string[]) => envelope("*** Update File: a.py", ...lines);
const notFound = (...lines: string[]) =>
  [`apply_patch verification failed: Failed to find expected lines in ${CWD}/a.py:`, ...lines].join("\n");
const FIXTURES = path.join(import.meta.dirname, "fixtures");

describe("a miss in a file that the log shows only in part", () => {
  const lines = "def total():\n    fee = 2\n    return fee\n";
  type Session = ReturnType<typeof codexSession>;
  const miss = (s: Session, ...old: string[]) =>
    s.call("apply_patch", patch("@@", ...old.map((line) => `-${line}`), "+x"), notFound(...old));
  const hit = (s: Session, ...hunk: string[]) => s.call("apply_patch", patch("@@", ...hunk), "Success.");
  const read = (s: Session) => s.shell("sed -n '40,42p' a.py", lines);

  test.for<[string, (s: Session) => unknown[][], object]>([
    [
      "is judged on the lines as an edit has since left them",
      (s) => [
        read(s),
        hit(s, "-    fee = 2", "+    tax = 1", "+    fee = 5"),
        miss(s, "    fee = 2", "    return fee"),
      ],
      { cause: "differs", lines: { start: 42, end: 43 } },
    ],
    [
      "is judged on the old text of its retry, with no line numbers",
      (s) => [miss(s, "def total():", "    fee = 3"), hit(s, " def total():", "-    fee = 2", "+x")],
      { cause: "differs", passages: [{ start_line: null }], message: expect.not.stringMatching(/line \d/) },
    ],
    [
      "is not called absent",
      (s) => [read(s), miss(s, "class Cart(Base):")],
      { cause: null, passages: [{ start_line: 40 }] },
    ],
    [
      "does not differ by running past those lines",
      (s) => [read(s), miss(s, "    fee = 2", "    return fee", "", "x = 1")],
      { cause: null },
    ],
    [
      "is not judged on lines from before a write",
      (s) => [read(s), s.shell("sed -i s/2/4/ a.py"), miss(s, "def total():", "    fee = 3")],
      { cause: null },
    ],
    [
      "is not garbled for a question mark that is code",
      (s) => [s.shell("Get-Content a.py", "// é\nx = a ? b : c\n"), miss(s, "x = a ? b : d")],
      { cause: "differs" },
    ],
    [
      "may be a hunk out of order",
      (s) => [
        read(s),
        s.call(
          "apply_patch",
          patch("@@", "-    return fee", "+x", "@@", "-def total():", "+y"),
          notFound("def total():"),
        ),
      ],
      { cause: "outside_window", edit_index: 1 },
    ],
  ])("%s", async ([, rows, failure]) => {
    const session = codexSession(CWD);
    const traces = await scene().tracesOf([...session.start("Go."), ...rows(session).flat()]);
    const missed = traces.find(({ outcome }) => outcome === "failed");
    expect(missed?.attempts[0]).toMatchObject({ failures: [failure], targets: [] });
  });
});

test("the lines of a partial diagnosis pass the gate for secrets", async () => {
  const { start, shell, call } = codexSession(CWD);
  const [trace] = await scene().tracesOf([
    ...start("Go."),
    ...shell("sed -n '40,41p' a.py", 'password = "Zx81-kq0P-77aa"\nshipping_fee = 2\n'),
    ...call("apply_patch", patch("@@", "-shipping_fee = 3", "+x"), notFound("shipping_fee = 3")),
  ]);
  const failure = trace?.attempts[0]?.failures[0];
  const [open, ignored] = [false, true].map((generated) => createGate([{ path: "a.py", generated }]).failure(failure));
  expect(open.passages[0].text).toMatch(/^\[… left out.*\nshipping_fee = 2$/);
  expect(JSON.stringify(ignored)).not.toContain("shipping_fee");
});

describe("Codex", () => {
  test("that makes two calls in one reply has each change go to its own call", async () => {
    const { start, call } = codexSession(CWD);
    const script = (old: string) => `await tools.apply_patch(${JSON.stringify(patch("@@", `-${old}`, "+y"))})`;
    const changes = { "a.py": { type: "update", unified_diff: "@@ -1 +1 @@\n-x\n+y\n" } };
    const [good, change, goodResult] = call("exec", script("x"), "Script completed", [{ type: "FileChange", changes }]);
    const [bad, badResult] = call("exec", script("z"), `Script failed\n${notFound("z")}`);
    for (const calls of [
      [good, bad],
      [bad, good],
    ]) {
      const traces = await scene().tracesOf([...start("Go."), ...calls, change, goodResult, badResult]);
      expect(traces.map(({ outcome }) => outcome)).toEqual(["applied", "failed"]);
    }
  });

  test("has a hunk ambiguous only where the next one leaves its place open", async () => {
    const kindsWith = async (next: string) => {
      const { start, shell, call } = codexSession(CWD);
      const hunks = patch("@@", "-    return n * 2", "+    return n * 3", "@@", `-${next}`, `+${next}  # ok`);
      const rows = [...start("Go."), ...shell("cat a.py", `${FILE}x = 1\n`), ...call("apply_patch", hunks, "Success.")];
      return (await scene().tracesOf(rows))[0]?.kinds;
    };
    expect([await kindsWith("def tax(n):"), await kindsWith("x = 1")]).toEqual([[], ["ambiguous"]]);
  });

  test.for([true, false])("counts a fork's replayed calls once (with its parent's first row: %s)", async (hasMeta) => {
    const { start, call } = codexSession(CWD);
    const add = (name: string) => call("apply_patch", envelope(`*** Add File: ${name}`, "+x"), "Success.");
    const [meta, ...history] = [...start("Go."), ...add("a.txt")];
    const fork = { ...meta, payload: { id: "fork", cwd: CWD, forked_from_id: "thread-1" } };
    const { tracesOf } = scene();
    await tracesOf([meta, ...history]);
    expect(await tracesOf([fork, ...(hasMeta ? [meta] : []), ...history, ...add("b.txt")])).toMatchObject([
      { session_id: "thread-1" },
      { session_id: "fork", files: [{ path: "b.txt" }] },
    ]);
  });

  test("may have compressed its log", async () => {
    const { read } = scene();
    expect(await read({ path: path.join(FIXTURES, "rollout.jsonl.zst") })).toMatchObject({
      imported: 2,
      unknown_rows: 0,
    });
  });
});

test("pi and Copilot CLI are read with their reads and tokens, and another kind of file gets one sentence", async () => {
  const [before, after] = ["def tax(n):\n  return n * 2", "x"];
  const message = (fields: object) => ({ type: "message", message: fields });
  const piCall = (id: string, name: string, given: object, text: string, isError = false) => [
    message({
      role: "assistant",
      usage: { input: 10, cacheRead: 90, output: 7 },
      content: [{ type: "toolCall", id, name, arguments: given }],
    }),
    message({ role: "toolResult", toolCallId: id, isError, content: [{ type: "text", text }] }),
  ];
  const pi = [
    { type: "session", id: "s1", cwd: CWD },
    message({ role: "user", content: "Triple the tax." }),
    ...piCall("1", "read", { path: "a.py" }, FILE),
    message({ role: "user", content: "continue" }),
    ...piCall(
      "2",
      "edit",
      { path: "a.py", edits: [{ oldText: before, newText: after }] },
      "Could not find the exact text in a.py.",
      true,
    ),
  ];
  const copilotCall = (toolCallId: string, name: string, given: object, result: object) => [
    { type: "session.usage_record", data: { usage: { inputTokens: 100, cacheReadTokens: 90, outputTokens: 7 } } },
    { type: "assistant.message", data: { toolRequests: [{ toolCallId, name, arguments: given }] } },
    { type: "tool.execution_complete", data: { toolCallId, ...result } },
  ];
  const copilot = [
    { type: "session.start", data: { sessionId: "s2", context: { cwd: CWD } } },
    { type: "user.message", data: { content: "Triple the tax." } },
    ...copilotCall("1", "view", { path: `${CWD}/a.py` }, { success: true, result: { content: FILE } }),
    ...copilotCall(
      "2",
      "edit",
      { path: `${CWD}/a.py`, old_str: before, new_str: after },
      { success: false, error: { message: "No match found" } },
    ),
  ];
  for (const [source, rows, term] of [
    ["pi", pi, "`oldText`"],
    ["copilot-cli", copilot, "`old_str`"],
  ] as const) {
    const usage = { input_tokens: 100, cached_tokens: 90, output_tokens: 7 };
    expect(await scene().tracesOf(rows)).toMatchObject([
      {
        source,
        usage,
        goal: "Triple the tax.",
        cause: "whitespace",
        before: FILE,
        error_message: expect.stringContaining(term),
      },
    ]);
  }
  const qwen = [
    { parentUuid: null, sessionId: "s", type: "user", message: { role: "user", parts: [{ text: "Go." }] } },
  ];
  const { host, workspace, put } = scene();
  expect(await importSource(workspace, host.settings, { path: put("log", qwen) })).toMatchObject({
    code: "ERR_BAD_INPUT",
    message: expect.stringContaining("unknown kind"),
  });
});

test("a call with no result never ran if the user went on, and is otherwise counted as left out", async () => {
  const { ask, hit } = claudeSession(CWD);
  const { read, put, traces } = scene();
  const rows = [hit("a.py", "x", "y")[0], ...ask("Try again."), hit("a.py", "x", "z")[0]];
  expect(await read({ path: put("log", rows) })).toMatchObject({ imported: 1, failed: 0, unanswered: 1 });
  expect(traces()).toMatchObject([{ outcome: "discarded" }]);
});

describe("a worktree", () => {
  test.for([
    ["/home/me/app", "/home/me/app/.claude/worktrees/x/src/a.py", "src/a.py"],
    ["/home/me/app__worktrees/x", "/home/me/app/src/a.py", "src/a.py"],
    ["/home/me/app", "/home/me/.codex/worktrees/1f/app/src/a.py", "src/a.py"],
    ["/home/me/app", "/home/me/app/docs/worktrees/x/a.md", "docs/worktrees/x/a.md"],
    ["/home/me/app", "/home/me/.claude/projects/-home-me-app/notes.md", ".claude/projects/-app/notes.md"],
    ["C:\\w", "C:\\Users\\Me\\notes\\a.md", "notes/a.md"],
  ])("from %s, %s is %s", ([root = "", file = "", name]) => {
    expect(relativePath(file, root)).toBe(name);
  });

  test("that git lists has its sessions found for its project", async () => {
    const { read, put, traces, commit, git, home } = scene({ "a.py": FILE });
    commit();
    const worktree = path.join(fs.realpathSync(home), "elsewhere");
    git("worktree", "add", "-q", worktree);
    put(".claude/projects/a/1.jsonl", claudeSession(path.join(worktree, "src")).miss("b.py", "x", "y"));
    await read({ agents: ["claude-code"], home, env: {} as never });
    expect(traces()).toMatchObject([{ agent: { paths: ["src/b.py"] } }]);
  });
});

test("following improves a trace as its log grows, and outlasts a log that is cut, moved, or never quiet", async () => {
  const { host, workspace, put, traces } = scene();
  const session = claudeSession(CWD);
  const miss = (file: string) => jsonl(session.miss(file, "def tax(m):", "x"));
  const log = put("log", miss("a.py"));
  const noise = setInterval(() => fs.existsSync(log) && fs.appendFileSync(log, '{"type":"system"}\n'), 2);
  const steps = [
    () => fs.appendFileSync(log, jsonl(session.read("a.py", FILE)) + miss("b.py")),
    () => {
      fs.writeFileSync(log, '{"type":"system"}\n');
      setTimeout(() => fs.appendFileSync(log, miss("c.py")), 50);
    },
    () => {
      fs.appendFileSync(log, miss("d.py"));
      fs.renameSync(log, `${log}.1`);
    },
    () => fs.writeFileSync(log, miss("e.py")),
    () => stop.abort(),
  ];
  const stop = new AbortController();
  const options = { follow: () => steps.shift()?.(), signal: stop.signal, pollMs: 5 };
  const report = await importSource(workspace, host.settings, { path: log }, options).finally(() =>
    clearInterval(noise),
  );
  expect(unwrap(report)).toMatchObject({ imported: 5, failed: 5, skipped: 0 });
  expect(traces()[0]).toMatchObject({ cause: "differs", before: FILE });
});

test("importing again opens no log that is unchanged, unless its traces are gone", async () => {
  const { read, put, workspace } = scene();
  const source = { path: put("log", claudeSession(CWD).miss("a.py", "x", "y")) };
  const first = await read(source);
  expect(await read(source)).toEqual({ ...first, imported: 0, failed: 0, skipped: 1 });
  fs.rmSync(path.join(workspace.dataFolder, "traces"), { recursive: true });
  expect(await read(source)).toEqual(first);
});

test("a trace that the last release made by misreading a log is kept, and taken out of the figures", async () => {
  const { read, traces, workspace, host } = scene();
  const source = { path: path.join(FIXTURES, "log-cases/01b-aider-report-half-marked.md") };
  await read(source);
  const stored = unwrap(readTrace(workspace, traces()[1]?.trace_id ?? "")).trace;
  const misread = { ...stored, trace_id: "misread", agent: { version: null, call_id: "1.3", error: null } };
  createRecorder(workspace, host.settings)(() => misread);
  fs.rmSync(path.join(workspace.stateFolder, "imported-logs.json"));
  await read(source);
  const outcomes = Object.fromEntries(traces().map(({ agent, outcome }) => [agent?.call_id, outcome]));
  expect(outcomes).toEqual({ "1.1": "applied", "1.2": "failed", "1.3": "discarded" });
});

test("importing again judges the last release's traces anew, under their ids and with their labels and notes", async () => {
  const { read, traces, workspace } = scene();
  fs.cpSync(path.join(FIXTURES, "imported-by-0.1.0"), workspace.dataFolder, { recursive: true });
  const old = traces();
  const triage = { reviewed: true, note: "Look at this." };
  unwrap(changeTriage(workspace, old[0]?.trace_id ?? "", triage));
  const source = { path: path.join(FIXTURES, "log-cases/04a-codex-partial-sed.jsonl") };
  expect(old).toMatchObject([{ cause: null, file_text: "unknown" }]);
  expect(await read(source)).toMatchObject({ imported: 0, skipped: 1, updated: 1 });
  expect(traces()).toMatchObject([
    { trace_id: old[0]?.trace_id, labels: { team: "shop" }, cause: "differs", file_text: "partial" },
  ]);
  expect(unwrap(readTriage(workspace, traces()[0]?.trace_id ?? ""))).toEqual(triage);
});

test("an error names its file from the project's root, though Windows spells it with both slashes", async () => {
  const session = codexSession("C:\\Users\\dev\\shop (old)");
  const patch = envelope("*** Update File: src/lib/a.py", "@@", "-one", "+two");
  const error = (file: string) => `apply_patch verification failed: Failed to find expected lines in ${file}:\none`;
  const [trace] = await scene().tracesOf([
    ...session.start("Go."),
    ...session.call("apply_patch", patch, error("C:\\Users\\dev\\shop (old)\\src/lib/a.py")),
  ]);
  expect(trace?.agent?.error).toBe(error("src/lib/a.py"));
});
