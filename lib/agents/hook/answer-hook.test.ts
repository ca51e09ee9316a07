import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { COMMAND } from "../../cli/testing/papayu";
import { everythingIn, scratchHost } from "../../session/testing/scratch";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { agentsNamed } from "../table";
import { answerHook } from "./answer-hook";

const CART = "def total(items):\r\n    if not items:\r\n        return 0\r\n    return sum(items)\r\n";
const NOT_FOUND = "<tool_use_error>String to replace not found in file.</tool_use_error>";

function hooked(agent: string) {
  const host = scratchHost({ "cart.py": CART, ".env": "KEY=hunter2\n" });
  const { workspace } = host;
  vi.stubEnv("PAPAYU_HOME", workspace.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    ...host,
    send: (hook_event_name: string, fields: object) =>
      answerHook(
        agentsNamed(agent)[0],
        JSON.stringify({ session_id: "s", cwd: workspace.root, hook_event_name, ...fields }),
      ),
    traces: () => listTraceIds(workspace).map((id) => unwrap(readTrace(workspace, id)).trace),
  };
}

const contextOf = (answer): string => answer.hookSpecificOutput.additionalContext;
const edit = (id: string, old_string: string, new_string: string, file_path = "cart.py") => ({
  tool_name: "Edit",
  tool_use_id: id,
  tool_input: { file_path, old_string, new_string },
});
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

test("the command answers on stdout, keeps any fault to itself, and prints its setup", () => {
  const { workspace } = hooked("claude-code");
  const run = (input: string, args = ["claude-code"], env = {}) => {
    const options = { input, env: { ...process.env, ...env }, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, "hook", ...args], options);
    return [status, stdout + stderr];
  };
  const tool_calls = [{ ...edit("a", "return  0", "return 1"), tool_response: NOT_FOUND }];
  const payload = JSON.stringify({ cwd: workspace.root, hook_event_name: "PostToolBatch", tool_calls });
  expect(run(payload)).toEqual([0, expect.stringMatching(/^\{"hookSpecificOutput".*cause: whitespace/)]);
  expect(run(payload.slice(0, -9))).toEqual([0, ""]);
  expect(run(payload, ["claude-code"], { PAPAYU_TRACE: "perhaps" })).toEqual([0, ""]);
  expect(run("", ["codex", "--setup"])).toEqual([
    0,
    expect.stringMatching(/\.codex\/hooks\.json.*"papayu hook codex"/s),
  ]);
});
