import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { saveGolden } from "../../goldens/save/save-golden";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { claudeSession, jsonl } from "../testing/made-up-logs";
import { CHANGED, CWD, FILE, scene } from "../testing/scene";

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
      { outcome: "discarded", error_code: null, input_log: null },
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
