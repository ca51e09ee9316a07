// Replays real agents' hook payloads through the built command: `tsx scripts/replay-hooks.ts FOLDER`, where the folder
// has an archive for each agent. The disk is set as it was at each event, and the run's log is imported afterwards.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Agent } from "../lib/agents/agent";
import { actionsOfCall } from "../lib/agents/call/edit-call";
import { HOOKED_AGENTS } from "../lib/agents/table";
import { sha256 } from "../lib/protocol/sha256";
import { packageRoot } from "../lib/system/package-root";
import type { Trace } from "../lib/traces/trace-format";

interface ExpectedEdit {
  path: string;
  file_before: string | null;
  file_after?: string | null;
  what: string;
  agent_reported_success: boolean;
  accepted_despite?: string;
}

/** The damage that each planted mistake does where Codex lets it through. Gemini CLI mends what it forgives. */
const DAMAGE: Record<string, string> = { indentation: "syntax", ambiguous: "ambiguous" };

const samples = process.argv[2];
assert(samples, "Name the folder of the samples.");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "papayu-hooks-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

function papayu(args: string[], input?: string): string {
  const env = {
    HOME: path.join(scratch, "home"),
    PAPAYU_HOME: path.join(scratch, "papayu"),
    PATH: process.env.PATH,
    NODE_ENV: "production" as const,
  };
  return execFileSync(process.execPath, [path.join(packageRoot(), "dist", "papayu.js"), ...args], {
    env,
    input,
    encoding: "utf8",
  });
}

function tracesIn(root: string): Trace[] {
  const folder = path.join(root, ".papa-yu", "traces");
  const traces: Trace[] = fs
    .readdirSync(folder)
    .map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8")));
  return traces.sort((first, second) => first.created_at.localeCompare(second.created_at));
}

function replay(hooked: Agent, scenario: string, run: string): void {
  const { name: agent, hook } = hooked;
  const { cwd, command, edits }: { cwd: string; command: string[]; edits: ExpectedEdit[] } = JSON.parse(
    fs.readFileSync(path.join(scenario, run, "expected.json"), "utf8"),
  );
  const root = path.join(scenario, run, "workspace");
  fs.cpSync(path.join(scenario, "before"), root, { recursive: true });
  const lay = (name: string, text: string | null | undefined): void => {
    if (text) fs.copyFileSync(path.join(scenario, text), path.join(root, name));
    else fs.rmSync(path.join(root, name), { force: true });
  };

  const answers = edits.map(() => "");
  const ids: string[] = [];
  for (const line of fs
    .readFileSync(path.join(scenario, run, "hook-payloads.jsonl"), "utf8")
    .trim()
    .split("\n")) {
    const payload = JSON.parse(line);
    const event = hook?.read(payload);
    // These are the events that --setup asks for.
    if (!hook || !event || !(payload.hook_event_name in hook.callEvents)) continue;
    const call = event.calls.find(({ tool, input }) => actionsOfCall(hooked, tool, input));
    if (call && !ids.includes(call.id)) ids.push(call.id);
    const index = call ? ids.indexOf(call.id) : -1;
    const edit = edits[index];
    const hasLanded = edit?.agent_reported_success && event.hasRun;
    if (edit) lay(edit.path, hasLanded ? edit.file_after : edit.file_before);
    const movedTo = /\*\*\* Move to: ([^\\]+)/.exec(line)?.[1];
    if (hasLanded && movedTo) lay(movedTo, path.join(run, "after", movedTo));
    const answer = papayu(["hook", agent], line.replaceAll(cwd, root));
    if (edit) answers[index] += answer;
    else assert.equal(answer, "");
  }

  const traces = tracesIn(root);
  assert.equal(traces.length, edits.length);
  for (const [index, edit] of edits.entries()) {
    const [trace, answer = "", what] = [traces[index], answers[index], `${agent} ${run}: ${edit.what}`];
    if (process.argv.includes("--verbose") && answer) console.log(`${what}\n${answer}`);
    assert.equal(trace?.outcome, edit.agent_reported_success ? "applied" : "failed", what);
    const damage = agent === "codex" && edit.accepted_despite ? [DAMAGE[edit.accepted_despite]] : [];
    assert.deepEqual(trace.damage?.map(({ kind }) => kind) ?? [], damage, what);
    if (edit.agent_reported_success) {
      assert.equal(answer.includes("with damage"), damage.length > 0, what);
      continue;
    }
    const [attempt] = trace.attempts;
    const text = attempt?.targets.find((target) => target.path === edit.path)?.sha256;
    assert.equal(text, sha256(fs.readFileSync(path.join(scenario, edit.file_before ?? ""))), what);
    assert.ok(answer.includes(`(cause: ${attempt?.failures[0]?.cause})`), what);
  }

  const report = JSON.parse(papayu(["import", path.join(scenario, run, "home"), "-C", root, "--json"]));
  assert.deepEqual([report.imported, report.skipped], [0, edits.length], `${agent} ${run}: the log adds no trace`);
  assert.ok(
    tracesIn(root).every(({ goal }) => command.includes(goal)),
    `${agent} ${run}: the log gives each its request`,
  );
  console.log(`hooks: ${agent} ${run}: ${edits.length} edits as expected`);
}

for (const hooked of HOOKED_AGENTS) {
  const agent = hooked.name;
  const scenario = path.join(scratch, agent, "a");
  fs.mkdirSync(path.dirname(scenario));
  execFileSync("tar", ["-xzf", path.resolve(samples, `${agent}.tar.gz`), "-C", path.dirname(scenario)]);
  for (const run of fs.readdirSync(scenario).filter((name) => name.endsWith("hooked"))) replay(hooked, scenario, run);
}
