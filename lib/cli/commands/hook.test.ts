import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { edit } from "../../agents/hook/testing/hooked-project";
import { HOOKED_AGENTS } from "../../agents/table";
import { scratchHost } from "../../session/testing/scratch";
import { COMMAND } from "../testing/papayu";

const readJson = (...names: string[]) => JSON.parse(fs.readFileSync(path.join(...names), "utf8"));

/** A project, and a shell such as an agent's, with Node alone on its PATH. */
function project(agent: string) {
  const host = scratchHost({ "cart.py": "def total():\n    return 0\n" });
  const { top, workspace } = host;
  fs.mkdirSync(path.join(top, "bin"));
  fs.symlinkSync(process.execPath, path.join(top, "bin/node"));
  const run = (program: string, args: string[], input = "", variables = {}) => {
    const env = { HOME: top, PAPAYU_HOME: workspace.home, PATH: path.join(top, "bin"), ...variables };
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: workspace.root, env, input, encoding: "utf8" });
    return [status, stdout + stderr];
  };
  return {
    ...host,
    run,
    setup: JSON.parse(run("node", [COMMAND, "hook", agent, "--setup", "--json"])[1]),
    payload: (hook_event_name: string, fields = {}) =>
      JSON.stringify({ cwd: workspace.root, hook_event_name, ...fields }),
  };
}

test("the command of --setup works with no PATH, and keeps any fault to itself", () => {
  const { run, setup, payload } = project("claude-code");
  const { command } = setup.settings.hooks.PostToolBatch[0].hooks[0];
  const tool_response = "<tool_use_error>String to replace not found in file.</tool_use_error>";
  const miss = payload("PostToolBatch", { tool_calls: [{ ...edit("a", "return  0", "return 1"), tool_response }] });
  const hook = (line: string, input: string, variables = {}) =>
    run("/bin/sh", ["-c", line], input, { PATH: "", ...variables });

  expect(hook(command, miss)).toEqual([0, expect.stringMatching(/^\{"hookSpecificOutput".*cause: whitespace/)]);
  expect(hook(command.replace("papayu.js", "gone.js"), miss)).toEqual([0, ""]);
  expect(hook(command.replace("node", "gone"), miss)).toEqual([0, ""]);
  const bare = [COMMAND, "hook", "claude-code"];
  expect(run("node", bare, miss.slice(0, -9))).toEqual([0, ""]);
  expect(run("node", bare, miss, { PAPAYU_TRACE: "perhaps" })).toEqual([0, ""]);
});

test.for(HOOKED_AGENTS)(
  "a copy of the plugin for $title finds the package, for its hook and its server",
  ({ name, hook }) => {
    const { run, setup, payload, top, write } = project(name);
    const copy = path.join(top, "the copy");
    fs.cpSync(setup.plugin.folder, copy, { recursive: true });
    const placed = (text: string) => text.replace(/^(.*?)\$\{(?:CLAUDE_PLUGIN_ROOT|extensionPath)\}/, `$1${copy}`);
    const { hooks } = readJson(copy, "hooks/hooks.json");
    const send = (event: string, fields = {}) =>
      run("/bin/sh", ["-c", placed(hooks[event][0].hooks[0].command)], payload(event, fields));
    const manifest = [".mcp.json", "gemini-extension.json"].find((file) => fs.existsSync(path.join(copy, file)));
    const server = readJson(copy, manifest).mcpServers.papayu;
    const listTools = () =>
      run(server.command, server.args.map(placed), '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n');
    expect([send(hook.turn.end), listTools()]).toEqual([
      [0, ""],
      [1, expect.stringContaining("has moved or is gone")],
    ]);

    const record = path.join(top, hook.plugin.record.folder, hook.plugin.record.file);
    fs.mkdirSync(path.dirname(record), { recursive: true });
    fs.writeFileSync(record, JSON.stringify({ source: setup.plugin.folder }));
    send(hook.turn.start);
    send(Object.keys(hook.callEvents)[0], {
      tool_name: hook.commandTools.split("|")[0],
      tool_input: { command: "make" },
    });
    write("cart.py", "def total(:\n");
    expect(send(hook.turn.end)).toEqual([0, expect.stringMatching(/^\{"decision":"block".*cart\.py does not parse/)]);
    expect(listTools()).toEqual([0, expect.stringContaining('"preview_edits"')]);
  },
);
