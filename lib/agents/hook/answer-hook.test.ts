import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { everythingIn } from "../../session/testing/scratch";
import { edit, hookedProject } from "./testing/hooked-project";

const CART = "def total(items):\r\n    if not items:\r\n        return 0\r\n    return sum(items)\r\n";
const NOT_FOUND = "<tool_use_error>String to replace not found in file.</tool_use_error>";

const hooked = (agent: string) => hookedProject(agent, { "cart.py": CART, ".env": "KEY=hunter2\n" });

const contextOf = (answer): string => answer.hookSpecificOutput.additionalContext;
const patch = (id: string, ...lines: string[]) => ({
  tool_name: "apply_patch",
  tool_use_id: id,
  tool_input: { command: ["*** Begin Patch", "*** Update File: cart.py", "@@", ...lines, "*** End Patch"].join("\n") },
});

test("Claude Code gets a fix that fits the file as its whole batch left it", () => {
  const { send, write, read, traces } = hooked("claude-code");
  const miss = {
    ...edit("a", "if not items:\n    return 0", "if not items:\n    return None"),
    tool_response: NOT_FOUND,
  };
  const hit = edit("b", "sum(items)", "sum(items");
  expect(send("PreToolUse", hit)).toBeNull();
  write("cart.py", CART.replace("sum(items)", "sum(items"));
  const updated = { ...hit, tool_response: "The file cart.py has been updated successfully." };
  const text = contextOf(send("PostToolBatch", { tool_calls: [miss, updated] }));

  expect(text).toContain("(cause: whitespace)");
  expect(text).toContain('{"old_string":"        return 0\\n","new_string":"        return None\\n"}');
  expect(text).toContain("with damage (syntax). cart.py no longer parses as Python, at line 4");
  expect(read("cart.py")).toBe(CART.replace("sum(items)", "sum(items"));
  const [failed, applied] = ["failed", "applied"].map((outcome) => traces().find((trace) => trace.outcome === outcome));
  expect(failed).toMatchObject({ source: "claude-code", file_text: "exact", agent: { call_id: "a" } });
  expect(failed?.attempts[0]?.targets).toEqual(applied?.attempts[0]?.targets);
});

test.for([
  ["a subagent ran after it", "def fee():", ["Agent"], "rebuilt"],
  ["the file now holds what was not found", "return 0", [], "unknown"],
])("the file of a miss is not called exact when %s", ([, old, tools, file_text]) => {
  const { send, traces } = hooked("claude-code");
  const miss = { ...edit("a", old, "x"), tool_response: NOT_FOUND };
  send("PostToolBatch", { tool_calls: [miss, ...tools.map((tool_name) => ({ tool_name }))] });
  expect(traces()).toMatchObject([{ outcome: "failed", file_text }]);
});

test("Codex's miss is foreseen, a repeat is named, and a wrong forecast is put right", () => {
  const { send, write, traces } = hooked("codex");
  const lines = ["-    return  sum(items)", "+    return max(items)"];
  const first = contextOf(send("PreToolUse", patch("1", ...lines)));
  expect(first).toContain(
    "*** Update File: cart.py\n@@\n-    return sum(items)\n+    return max(items)\n*** End Patch",
  );
  expect(contextOf(send("PreToolUse", patch("2", ...lines)))).toContain("The same text was sent once before");

  write("cart.py", CART.replace("sum", "max"));
  expect(send("PostToolUse", { ...patch("2", ...lines), tool_response: "Exit code: 0" })).toBeNull();
  expect(
    traces()
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(["applied", "failed"]);
});

test("Gemini CLI's miss is answered with a denial that keeps its error, and its success never is", () => {
  const { send, write } = hooked("gemini-cli");
  const replace = (timestamp: string, tool_response: object) =>
    send("AfterTool", {
      ...edit("", "    return sum(items)", "  return 1"),
      tool_name: "replace",
      timestamp,
      tool_response,
    });
  write("cart.py", CART.replace("    return sum(items)", "  return 1"));
  expect(contextOf(replace("1", { returnDisplay: { originalContent: CART } }))).toContain("with damage (syntax)");
  expect(replace("2", { error: { message: "Could not find an exact match." } })).toEqual({
    decision: "deny",
    reason: expect.stringMatching(/^Could not find an exact match\.\n\npapayu: .*before an earlier edit changed it/s),
  });
});

test("a protected file leaves no text, and a file outside is not read", () => {
  const { send, top, workspace, traces } = hooked("claude-code");
  fs.writeFileSync(path.join(top, "outside.py"), "hunter2 = 1\n");
  const calls = [
    edit("a", "KEY=hunter", "KEY=hunter3", ".env"),
    edit("b", "hunter2  = 1", "x", path.join(top, "outside.py")),
  ];
  for (const call of calls) send("PreToolUse", call);
  expect(everythingIn(workspace.home)).not.toContain("hunter");
  expect(
    send("PostToolBatch", { tool_calls: calls.map((call) => ({ ...call, tool_response: NOT_FOUND })) }),
  ).toBeNull();
  expect(traces()).toHaveLength(1);
  expect(everythingIn(workspace.dataFolder)).not.toContain("hunter");
});

test("a patch in a Codex command, announced twice, is one trace and one answer", () => {
  const { send, write, traces } = hooked("codex");
  const announce = (id: string, ...lines: string[]) => {
    const own = patch(`own ${id}`, ...lines);
    const tool_input = { command: `apply_patch <<'EOF'\n${own.tool_input.command}\nEOF` };
    return [send("PreToolUse", { tool_name: "Bash", tool_use_id: id, tool_input }), send("PreToolUse", own)];
  };
  const [first, echo] = announce("1", "-    return  sum(items)", "+    return 1");
  expect([contextOf(first), echo]).toEqual([expect.not.stringContaining("once before"), null]);
  expect(contextOf(announce("2", "-    return  sum(items)", "+    return 1")[0])).toContain("sent once before");

  const good = ["-    return sum(items)", "+    return 1"];
  announce("3", ...good);
  write("cart.py", CART.replace("sum(items)", "1"));
  send("PostToolUse", { ...patch("own 3", ...good), tool_response: "Exit code: 0" });
  expect(
    traces()
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(["applied", "failed", "failed"]);
});

const REWRITE = { tool_name: "Write", tool_use_id: "a", tool_input: { file_path: "cart.py", content: "x = 1\n" } };
const CREATE = { ...REWRITE, tool_input: { file_path: "new.py", content: "x = 1\n" } };

test.for([
  [edit("a", "return 0", "return 1"), true],
  [edit("a", "return 0", "return 1"), false],
  [edit("a", "return 0", "return 0 or 1"), false],
  [edit("a", "return 0", "return"), false],
  [REWRITE, true],
  [REWRITE, false],
  [CREATE, false],
])("a call that left the disk as it was is not applied, in whatever words: %j, seen before: %s", ([call, isSeen]) => {
  for (const tool_response of ["Cannot write to cart.py while in plan mode.", "Not today."]) {
    const { send, traces } = hooked("claude-code");
    if (isSeen) send("PreToolUse", call);
    expect(send("PostToolBatch", { tool_calls: [{ ...call, tool_response }] })).toBeNull();
    expect(traces()).toMatchObject([{ outcome: "discarded" }]);
  }
});

test.for([true, false])("a call that changed the disk is applied, in whatever words (seen before: %s)", (isSeen) => {
  const { send, write, traces } = hooked("claude-code");
  const call = edit("a", "return 0", "return 1");
  if (isSeen) send("PreToolUse", call);
  write("cart.py", CART.replace("return 0", "return 1"));
  send("PostToolBatch", { tool_calls: [{ ...call, tool_response: "Done." }] });
  expect(traces()).toMatchObject([{ outcome: "applied" }]);
});

test("Gemini CLI is not sent lines that it would escape", () => {
  const { send, write } = hooked("gemini-cli");
  write("cart.py", CART.replace("sum(items)", "(items < 1"));
  const call = { ...edit("", "sum(items)", "(items < 1"), tool_name: "replace" };
  const text = contextOf(send("AfterTool", { ...call, tool_response: { returnDisplay: { originalContent: CART } } }));
  expect(text).toMatch(/^[^<>]*Read the file around line 4\.$/);
});

test.for(["the agent's variable", ".git", ".papa-yu", "the turn's start"])("after a cd, %s gives the root", (sign) => {
  const { send, write, workspace, traces } = hooked("claude-code");
  const inside = (name: string) => path.join(workspace.root, name);
  for (const name of ["secrets/db.py", "public/a.py"]) write(name, "word = 'hunter2'\n");
  // An earlier cd has left this here.
  fs.mkdirSync(inside("secrets/.papa-yu"));
  if (sign === "the agent's variable") vi.stubEnv("CLAUDE_PROJECT_DIR", workspace.root);
  else if (sign === "the turn's start") send("UserPromptSubmit", {});
  else fs.mkdirSync(inside(sign));
  const miss = (folder: string, old: string, file: string) =>
    send("PostToolBatch", {
      cwd: inside(folder),
      tool_calls: [{ ...edit(folder, old, "x", file), tool_response: NOT_FOUND }],
    });

  expect(miss("secrets", "word  = ", "db.py")).toBeNull();
  expect(contextOf(miss("public", "return  0", "../cart.py"))).toContain("the edit missed in cart.py");
  expect(traces()).toHaveLength(2);
  expect(everythingIn(workspace.dataFolder)).not.toContain("hunter2");
  expect([fs.readdirSync(inside("public")), fs.readdirSync(inside("secrets/.papa-yu"))]).toEqual([["a.py"], []]);
});

const PASSWORD = "q7Zk29xLm4Rw";
const SETTINGS = `db:\n  host: main\n  password: ${PASSWORD}\n  port: 5432\n  pool: [1, 2]\n`;

test.for([
  ["config.yml", true],
  ["ignored.yml", false],
])("no secret of %s is answered or stored", ([file, isQuoted]) => {
  const { send, write, workspace, traces } = hookedProject("claude-code", {
    [file]: SETTINGS,
    ".gitignore": "ignored.*",
  });
  const run = (id: string, old: string, fresh: string, tool_response: string) => {
    send("PreToolUse", edit(id, old, fresh, file));
    expect(everythingIn(workspace.home)).not.toContain(PASSWORD);
    if (tool_response !== NOT_FOUND) write(file, SETTINGS.replace(old, fresh));
    return send("PostToolBatch", { tool_calls: [{ ...edit(id, old, fresh, file), tool_response }] });
  };
  const answers = [
    run("a", "port:  5432", "port: 1", NOT_FOUND),
    run("b", `password: ${PASSWORD.slice(0, -1)}X\n  port: 5432`, "password: x\n  port: 1", NOT_FOUND),
    run("c", "2]", "", "The file has been updated."),
    send("Stop", {}),
  ].map((answer) => JSON.stringify(answer));

  expect(answers[0]).toContain("(cause: whitespace)");
  expect(answers[3]).toContain(`${file} does not parse`);
  expect([answers[0].includes("host: main"), answers[2].includes("with damage (syntax)")]).toEqual([
    isQuoted,
    isQuoted,
  ]);
  expect(traces()).toHaveLength(3);
  const left = [...answers, everythingIn(workspace.dataFolder), everythingIn(workspace.home)].join();
  expect(left).not.toContain(PASSWORD.slice(0, 8));
  expect(left.includes("host: main")).toBe(isQuoted);
});
