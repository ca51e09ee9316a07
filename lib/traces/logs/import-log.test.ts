import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { describe, expect, test, vi } from "vitest";
import { papayu } from "../../cli/testing/papayu";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { saveGolden } from "../../goldens/save/save-golden";
import { scratchHost } from "../../session/testing/scratch";
import { unwrap } from "../../workspace/testing/scratch";
import { AGENT_NAMES } from "../agents/edit-call";
import { type ImportSource, importSource } from "../import/import-source";
import { readObject } from "../objects";
import { listTraceIds, readTrace } from "../read-trace";
import { claudeSession, codexSession, envelope, geminiLog, jsonl, START } from "./testing/made-up-logs";

const FILE = "def price(n):\n    return n * 2\n\n\ndef tax(n):\n    return n * 2\n";
const CHANGED = FILE.replace("tax", "duty");
const CWD = "/home/dev/shop";

/** A workspace, with a made-up home folder beside it. */
function scene(files: Record<string, string> = {}) {
  const host = scratchHost(files);
  const { workspace } = host;
  const home = fs.mkdtempSync(path.join(path.dirname(workspace.root), "user-"));
  const put = (name: string, content: string | Uint8Array | unknown[]) => {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Array.isArray(content) ? jsonl(content) : content);
    return file;
  };
  const textOf = (hash?: string | null) => (hash ? unwrap(readObject(workspace, hash)) : undefined);
  const traces = () =>
    listTraceIds(workspace)
      .map((id) => unwrap(readTrace(workspace, id)).trace)
      .sort((a, b) => a.created_at.localeCompare(b.created_at))
      .map((trace) => ({
        ...trace,
        cause: trace.attempts[0]?.failures[0]?.cause,
        before: textOf(trace.attempts[0]?.targets[0]?.sha256),
        after: trace.files[0]?.diff ? textOf(trace.files[0]?.sha256_after) : undefined,
        kinds: trace.damage?.map(({ kind }) => kind),
      }));
  const read = async (source: ImportSource) => unwrap(await importSource(workspace, host.settings, source));
  const env = { PATH: process.env.PATH, HOME: home, GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z" } as never;
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: workspace.root,
      env,
      encoding: "utf8",
    }).trim();
  const commit = () => {
    if (!fs.existsSync(path.join(workspace.root, ".git"))) git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Save");
    return git("rev-parse", "HEAD");
  };
  const tracesOf = async (content: string | unknown[]) => {
    await read({ path: put("log", content) });
    return traces();
  };
  return { host, workspace, home, put, read, traces, tracesOf, git, commit };
}

describe("a Claude Code log", () => {
  test("gives a trace for each edit, with the agent's outcome and our diagnosis", async () => {
    const { ask, read, miss, hit, row } = claudeSession(CWD);
    const { tracesOf, workspace, host } = scene();
    const traces = await tracesOf([
      ...ask("Triple the tax."),
      row("user", { isMeta: true, message: { content: "Not a request" } }),
      ...read("a.py", FILE),
      ...miss("a.py", "def tax(n):\n  return n * 2", "def tax(n):\n  return n * 3"),
      ...miss("a.py", "n * 2", "n * 3", "Found 2 matches of the string to replace"),
      ...miss("a.py", "def tax", "def duty", "The user doesn't want to proceed with this tool use."),
      ...hit("a.py", "def tax(n):", "def tax(n:", FILE),
    ]);
    expect(traces).toMatchObject([
      {
        source: "claude-code",
        goal: "Triple the tax.",
        model: "claude-test",
        session_id: "session-1",
        usage: { input_tokens: 100, output_tokens: 7 },
        agent: { version: "2.0.0", call_id: "toolu_4", error: expect.stringContaining("not found") },
        outcome: "failed",
        cause: "whitespace",
        file_text: "exact",
        before: FILE,
        protocol_attempts: [],
        attempts: [{ protocol: 0 }],
      },
      { error_code: "ERR_EDIT_AMBIGUOUS", cause: "repeated" },
      { outcome: "failed", error_code: "ERR_AGENT_REFUSED", input_log: null },
      { outcome: "applied", error_code: null, kinds: ["syntax"] },
    ]);
    expect(traces.map(({ trace_id }) => replayTrace(workspace, trace_id).verdict)).toEqual([
      "same",
      "same",
      "not_replayable",
      "same",
    ]);
    const passes = { value: { kind: "replay", ok: true } };
    const goldens = await Promise.all(traces.map(({ trace_id }) => saveGolden(host, trace_id)));
    expect(goldens).toMatchObject([passes, passes, { code: "ERR_NOT_FOUND" }, passes]);
  });

  type Session = ReturnType<typeof claudeSession>;
  const invented = (s: Session) => s.miss("a.py", "def fee(n):", "def fee(m):");
  const stale = (s: Session) => s.miss("a.py", "def tax(n):", "def tax(m):");
  test.for<[string, (s: Session) => unknown[][], string, string | undefined]>([
    ["nothing after it bears the text out", (s) => [invented(s)], "rebuilt", FILE],
    ["a later read shows another text", (s) => [invented(s), s.read("a.py", CHANGED)], "rebuilt", CHANGED],
    ["the text holds what the agent did not find", (s) => [stale(s)], "unknown", undefined],
    [
      "that is so, and a later edit leads back to the real one",
      (s) => [stale(s), s.hit("a.py", "price", "cost"), s.read("a.py", CHANGED.replace("price", "cost"))],
      "rebuilt",
      CHANGED,
    ],
    [
      "a command has rewritten the file",
      (s) => [s.shell("sed -i s/tax/duty/ a.py"), invented(s)],
      "unknown",
      undefined,
    ],
    [
      "a command rewrites it afterwards",
      (s) => [invented(s), s.shell("sed -i s/tax/duty/ a.py"), s.read("a.py", CHANGED)],
      "rebuilt",
      FILE,
    ],
    [
      "it may have been changed and changed back",
      (s) => [s.shell("git stash"), invented(s), s.shell("git stash pop"), s.read("a.py", FILE)],
      "rebuilt",
      FILE,
    ],
    [
      "the commands between two reads only look",
      (s) => [s.shell("rg tax | head"), invented(s), s.shell("ls"), s.read("a.py", FILE)],
      "exact",
      FILE,
    ],
    [
      "the agent counts other matches",
      (s) => [s.miss("a.py", "n * 2", "n", "Found 3 matches of the string")],
      "unknown",
      undefined,
    ],
    [
      "the agent says that the file has changed",
      (s) => [s.miss("a.py", "price", "cost", "File has been modified since read"), s.read("a.py", CHANGED)],
      "rebuilt",
      CHANGED,
    ],
    [
      "the log shows the lines of an outside change",
      (s) => [
        [
          s.row("attachment", {
            attachment: {
              type: "edited_text_file",
              filename: `${CWD}/a.py`,
              snippet: "4\t\n5\tdef duty(n):",
              rereadEntry: { contentLength: CHANGED.length },
            },
          }),
        ],
        stale(s),
      ],
      "rebuilt",
      CHANGED,
    ],
  ])("is honest about the file at a miss when %s", async ([, rows, file_text, before]) => {
    const session = claudeSession(CWD);
    const [miss] = await scene().tracesOf([...session.read("a.py", FILE), ...rows(session).flat()]);
    expect(miss).toMatchObject({ outcome: "failed", file_text, before });
    if (file_text === "unknown") expect(miss?.attempts[0]?.failures[0]?.excerpt).toBeUndefined();
  });

  test("that has grown corrects the file of an earlier miss, and its shorter copy does not undo that", async () => {
    const session = claudeSession(CWD);
    const { tracesOf } = scene();
    const short = [...session.read("a.py", FILE), ...invented(session)];
    expect(await tracesOf(short)).toMatchObject([{ before: FILE }]);
    expect(await tracesOf([...short, ...session.read("a.py", CHANGED)])).toMatchObject([{ before: CHANGED }]);
    expect(await tracesOf(short)).toMatchObject([{ before: CHANGED }]);
  });

  test("of a subagent has only the numbered lines of a read, which show the file", async () => {
    const { call, miss } = claudeSession(CWD);
    const content = FILE.split("\n")
      .map((line, at) => `  ${at + 1}→${line}`)
      .join("\n");
    const rows = [...call("Read", { file_path: `${CWD}/a.py` }, { content }), ...miss("a.py", "def fee(n):", "x")];
    expect(await scene().tracesOf(rows)).toMatchObject([{ file_text: "rebuilt", before: FILE }]);
  });

  test.for([
    ["C:\\Shop", "c:\\shop\\src\\A.py"],
    ["\\\\?\\C:\\Shop\\", "C:/Shop/src/A.py"],
    ["C:\\Shop", "/c/Shop/src/A.py"],
    ["\\\\server\\shop", "\\\\?\\UNC\\server\\shop\\src\\A.py"],
  ])("from Windows, in %s, knows %s as a file of the workspace", async ([cwd, file_path]) => {
    const rows = claudeSession(cwd ?? "").call("Write", { file_path, content: "x = 1\n" }, { content: "Done." });
    expect(await scene().tracesOf(rows)).toMatchObject([{ files: [{ path: "src/A.py" }] }]);
  });

  test("gets back the CRLF that the log drops, and that text is not called exact", async () => {
    const windows = FILE.replaceAll("\n", "\r\n");
    const traces = await scene({ "a.py": windows }).tracesOf(claudeSession(CWD).hit("a.py", "tax", "duty", FILE));
    expect(traces).toMatchObject([{ file_text: "rebuilt", before: windows, after: windows.replace("tax", "duty") }]);
  });

  test("leaves no text of a protected file, by its name or through a link, and no golden", async () => {
    const { ask, read, miss, hit } = claudeSession(CWD);
    const { tracesOf, workspace, host } = scene({ ".env": "" });
    fs.symlinkSync(".env", path.join(workspace.root, "config"));
    const secret = "TOKEN=hunter2\n";
    const traces = await tracesOf([
      ...ask("Replace hunter2."),
      ...read(".env", secret),
      ...miss(".env", "KEY=hunter2", "x"),
      ...hit("config", "hunter2", "hunter22", secret),
    ]);
    const line = { file: secret, before: "hunter2", after: "x", prompt: secret, goal: secret, metadata: { secret } };
    const ours = path.join(workspace.home, "keys.json");
    fs.mkdirSync(workspace.home, { recursive: true });
    fs.writeFileSync(ours, "");
    await tracesOf(["/srv/.env", "config", ours].map((file) => ({ path: file, ...line })));
    expect(traces).toMatchObject([{ outcome: "failed", error_code: "ERR_PROTECTED_PATH" }, { outcome: "applied" }]);
    expect(listTraceIds(workspace)).toHaveLength(5);
    for (const id of listTraceIds(workspace)) {
      expect(unwrap(readTrace(workspace, id)).json).not.toContain("hunter");
      expect((await saveGolden(host, id)).ok).toBe(false);
    }
    expect(fs.existsSync(path.join(workspace.dataFolder, "objects"))).toBe(false);
  });

  test("adds only what is new when it has grown, however it was saved, and counts the rows that it does not know", async () => {
    const { miss } = claudeSession(CWD);
    const { put, read } = scene();
    const [first, second] = [jsonl([{ type: "novel" }, ...miss("a.py", "x", "y")]), jsonl(miss("a.py", "x", "y"))];
    expect(await read({ path: put("log", first + second.slice(0, -20)) })).toMatchObject({
      imported: 1,
      unknown_rows: 2,
      rejected: [],
    });
    const windows = Buffer.from(`\uFEFF${(first + second).replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await read({ path: put("log", windows) })).toMatchObject({ imported: 1, skipped: 1, unknown_rows: 1 });
  });
});

describe("a Codex log", () => {
  const patch = (...lines: string[]) => envelope("*** Update File: a.py", ...lines);
  const notFound = `apply_patch verification failed: Failed to find expected lines in ${CWD}/a.py:\nx`;
  const script = (text: string) => `text(await tools.apply_patch(${text}));`;

  test("has patches in a tool, a heredoc and a script, and one that took the first of two matches", async () => {
    const { start, shell, call } = codexSession(CWD);
    const tripled = FILE.replace("* 2", "* 3");
    const twice = patch("@@", "-    return n * 2", "+    return n * 3");
    const changes = {
      [`${CWD}/a.py`]: { type: "update", unified_diff: "@@ -5,1 +5,1 @@\n-def tax(n):\n+def duty(n):\n" },
    };
    const traces = await scene().tracesOf([
      ...start("Triple it."),
      ...shell("sed -n '1,3p' a.py", "def price(n):\n    return n * 2\n\n"),
      ...shell("nl -ba a.py | sed -n '4,200p'", "     4\t\n     5\tdef tax(n):\n     6\t    return n * 2\n"),
      ...call(
        "shell",
        { command: ["bash", "-lc", `apply_patch <<'EOF'\n${twice}EOF`] },
        '{"output":"Success","metadata":{"exit_code":0}}',
      ),
      ...call("apply_patch", patch("@@", "-def  tax(n):", "+def duty(n):"), notFound),
      ...call(
        "exec",
        script(JSON.stringify(patch("@@ def fee(n):", "-    return n * 2", "+    pass"))),
        "Script failed\napply_patch verification failed: Failed to find context 'def fee(n):' in a.py",
      ),
      ...call("exec", script("lines.join('\\n')"), `Script failed\n${notFound}`),
      ...call("exec", script("lines.join('\\n')"), "Script completed", [{ type: "FileChange", changes }]),
    ]);
    expect(traces).toMatchObject([
      {
        goal: "Triple it.",
        model: "gpt-test",
        usage: { input_tokens: 100 },
        outcome: "applied",
        before: FILE,
        after: tripled,
        damage: [{ kind: "ambiguous", line: 2 }],
      },
      { error_code: "ERR_PATCH_APPLY_FAILED", before: tripled, file_text: "rebuilt" },
      { error_code: "ERR_EDIT_ANCHOR_NOT_FOUND", cause: expect.any(String) },
      { error_code: "ERR_PATCH_APPLY_FAILED", cause: null, error_message: expect.stringContaining("computed") },
      { outcome: "applied", after: tripled.replace("tax", "duty"), kinds: [] },
    ]);
  });

  test("keeps the order of a script that catches a miss, and no secret that a computed patch's error quotes", async () => {
    const { start, call } = codexSession(CWD);
    const [bad, good] = ["x", "def tax(n):"].map((line) => script(`\`${patch("@@", `-${line}`, "+y")}\``));
    const changes = { "a.py": { type: "update", unified_diff: "@@ -5,1 +5,1 @@\n-def tax(n):\n+y\n" } };
    const traces = await scene().tracesOf([
      ...start("Go."),
      ...call(
        "exec",
        `try { ${bad} } catch (error) { text(error) } ${good}`,
        `Script completed\n${notFound.replace("\nx", "\nx\n")}`,
        [{ type: "FileChange", changes }],
      ),
      ...call("exec", script("made"), `Script failed\n${notFound.replace("a.py:\nx", ".env:\nTOKEN=hunter2")}`),
    ]);
    expect(traces.map(({ outcome, error_code }) => `${outcome} ${error_code}`).sort()).toEqual([
      "applied null",
      "failed ERR_PATCH_APPLY_FAILED",
      "failed ERR_PROTECTED_PATH",
    ]);
    expect(JSON.stringify(traces)).not.toContain("hunter2");
  });

  test("takes a file that was never read from the commit, and runs nothing that the repository names", async () => {
    const { tracesOf, commit, git, workspace, home } = scene({ "a.py": FILE, "gone.py": "x = 1\n" });
    const { start, call } = codexSession(CWD, commit());
    // A partial clone fetches an object that it lacks, with the program that its configuration names.
    const [marker, blob] = [path.join(home, "ran"), git("rev-parse", "HEAD:gone.py")];
    fs.rmSync(path.join(workspace.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    const named = {
      "core.fsmonitor": `touch ${marker}`,
      "remote.origin.uploadpack": `touch ${marker}`,
      "remote.origin.url": home,
      "remote.origin.promisor": "true",
    };
    for (const [key, value] of Object.entries(named)) git("config", key, value);
    const traces = await tracesOf([
      ...start("Go."),
      ...call("apply_patch", patch("@@", "-def fee(n):", "+x"), notFound),
      ...call(
        "apply_patch",
        envelope("*** Update File: gone.py", "@@", "-y", "+z"),
        notFound.replace("a.py", "gone.py"),
      ),
    ]);
    expect(traces).toMatchObject([{ file_text: "rebuilt", before: FILE }, { file_text: "unknown" }]);
    expect(fs.existsSync(marker)).toBe(false);
  });
});

test("a Gemini CLI log gives each call once, as lines or as one value, with what its loose matching really wrote", async () => {
  const args = { file_path: `${CWD}/src/a.py`, old_string: "def  tax(n):", new_string: "5 def tax(n):" };
  const broken = FILE.replace("def tax", "5 def tax");
  const rows = geminiLog(CWD, "Number it.", [
    { name: "replace", args, resultDisplay: { originalContent: FILE, newContent: broken } },
    {
      name: "replace",
      args: { ...args, file_path: "src/a.py" },
      status: "error",
      response: { error: "Could not find an exact match" },
      timestamp: START + 1,
    },
  ]);
  const output = `${broken}\n\n<hook_context>A note</hook_context>`;
  rows.push(...geminiLog(CWD, "", [{ id: "read", name: "read_file", args, response: { output } }]).slice(2));
  const { tracesOf, read, put } = scene();
  expect(await tracesOf(rows)).toMatchObject([
    {
      source: "gemini-cli",
      goal: "Number it.",
      outcome: "applied",
      file_text: "exact",
      files: [{ path: "src/a.py" }],
      after: broken,
      kinds: ["syntax"],
    },
    { outcome: "failed", before: broken, file_text: "exact" },
  ]);
  const whole = JSON.stringify({ ...rows[0], messages: [rows[1], rows[4], rows[7]] }, null, 2);
  expect(await read({ path: put("old.json", whole) })).toMatchObject({ imported: 0, skipped: 2, unknown_rows: 0 });
});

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

test("each block of an aider chat is an edit, on the file as its commits tell", async () => {
  const { tracesOf, commit, workspace } = scene({ "a.py": FILE });
  commit();
  fs.writeFileSync(path.join(workspace.root, "a.py"), FILE.replace("* 2", "* 3"));
  const made = commit().slice(0, 7);
  const block = (before: string, after: string) => ["<<<<<<< SEARCH", before, "=======", after, ">>>>>>> REPLACE"];
  const said = (...lines: string[]) => lines.map((line) => `> ${line}  `);
  const missed = block("def tax(m): ", "def duty(m):");
  const chat = [
    "\n# aider chat started at 2026-03-01 10:00:00\n",
    ...said("Aider v0.80.0", "Main model: model-test with diff edit format"),
    "#### Triple it.  ",
    ...[
      "#### A heading",
      "> A quotation",
      "a.py",
      "```python",
      ...block("    return n * 2", "    return n * 3"),
      "```",
      "```python",
      ...missed,
      "```",
    ],
    ...said(
      "Tokens: 2.5k sent, 70 received.",
      "The LLM did not conform to the edit format.",
      "# 1 SEARCH/REPLACE block failed to match!",
    ),
    ...said(
      "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in a.py",
      ...missed.map((line) => line.trimEnd()),
    ),
    "\nThat one is not needed.\n",
    ...said(`Commit ${made} Triple the price`),
  ];
  expect(await tracesOf(chat.join("\n"))).toMatchObject([
    {
      source: "aider",
      goal: "Triple it.",
      model: "model-test",
      usage: { input_tokens: 2500 },
      outcome: "applied",
      before: FILE,
      kinds: ["ambiguous"],
    },
    {
      outcome: "failed",
      agent: { version: "0.80.0" },
      usage: null,
      file_text: "rebuilt",
      before: FILE.replace("* 2", "* 3"),
      cause: expect.any(String),
    },
  ]);
});

describe("an aider chat", () => {
  const chat = (reply: string[], said: string[]) =>
    [
      "# aider chat started at 2026-03-01 10:00:00",
      "#### Go.  ",
      ...reply,
      ...said.map((line) => `> ${line}  `),
      "",
    ].join("\n");
  const block = (before: string) => ["<<<<<<< SEARCH", before, "=======", "y", ">>>>>>> REPLACE"];
  const missOf = (before: string) => [
    "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in a.py",
    ...block(before),
  ];
  const twoMisses = chat(
    ["b.py", "```", ...block("w"), "```", "a.py", "```", ...block("x"), ...block("z"), "```"],
    ["# 2 SEARCH/REPLACE blocks failed to match!", "Applied edit to b.py", ...missOf("x"), ...missOf("z")],
  );

  test.for<[string, (text: string) => string]>([
    ["CR alone", (text) => text.replaceAll("\n", "\r")],
    ["spaces at its lines' ends", (text) => text.replaceAll("\n", "  \n")],
    ["a note above it", (text) => `From Monday:\n${text}`],
  ])("loses no block when it is saved with %s", async ([, saved]) => {
    const miss = { outcome: "failed", attempts: [{ failures: [{ path: "a.py" }] }] };
    expect(await scene().tracesOf(saved(twoMisses))).toMatchObject([{ outcome: "applied" }, miss, miss]);
  });

  test("that is cut inside a report guesses no outcome", async () => {
    const { read, put } = scene();
    const cut = twoMisses.slice(0, twoMisses.lastIndexOf("> ## Search"));
    expect(await read({ path: put("log", cut) })).toMatchObject({ imported: 0, unknown_rows: 1 });
  });

  test("may have whole files and unified diffs", async () => {
    const whole = chat(
      ["Here:", "", "a.py", "```python", ...FILE.trimEnd().split("\n"), "```"],
      ["Applied edit to a.py"],
    );
    const hunks = ["@@ ... @@", "-def fee(n):", "+def duty(n):", "@@ ... @@", "-def price(n):", "+def price(n:"];
    const missed = ["a.py does not contain lines that match the diff you provided!", "```", "def fee(n):", "```"];
    const diff = chat(
      ["```diff", "--- a.py", "+++ a.py", ...hunks, "```"],
      ["The LLM did not conform to the edit format.", "UnifiedDiffNoMatch: hunk failed to apply!", "", ...missed],
    );
    expect(await scene().tracesOf(whole + diff.slice(diff.indexOf("####")))).toMatchObject([
      { outcome: "applied", after: FILE },
      { error_code: "ERR_EDIT_BEFORE_NOT_FOUND", before: FILE, cause: expect.any(String) },
      { outcome: "applied", kinds: ["syntax"] },
    ]);
  });
});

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

test("a log long enough for a second thread keeps each edit's own damage", async () => {
  const { hit } = claudeSession(CWD);
  const padding = `# ${"-".repeat(30_000)}\n`;
  const rows = Array.from({ length: 20 }, (_, n) =>
    hit(`${n}.py`, "tax(n)", n % 3 ? "duty(n)" : "duty(n", padding + FILE),
  );
  const traces = await scene().tracesOf(rows.flat());
  expect(traces.map(({ damage }) => damage?.map(({ path }) => path))).toEqual(
    rows.map((_, n) => (n % 3 ? [] : [`${n}.py`])),
  );
});
