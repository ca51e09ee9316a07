import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseForeignEdit } from "../../lib/agents/json-lines/foreign-edit";
import { recordForeignEdit } from "../../lib/agents/json-lines/record-edit";
import { findDamage } from "../../lib/damage/find-damage";
import { newTextOf } from "../../lib/engine/change";
import { describeChanges } from "../../lib/engine/plan/describe-changes";
import { planChanges } from "../../lib/engine/plan/plan-changes";
import { entryOfText } from "../../lib/engine/snapshot";
import { readResults } from "../../lib/experiments/experiment-store";
import { planExperiment } from "../../lib/experiments/plan-experiment";
import { DEFAULT_CONCURRENCY, startExperiment } from "../../lib/experiments/run-experiment";
import { summarize } from "../../lib/experiments/summary";
import { variantsOf } from "../../lib/experiments/variants";
import { parseReply } from "../../lib/protocol/parse-reply";
import type { Result } from "../../lib/protocol/result";
import type { Host } from "../../lib/runner/host";
import { defaultSettings } from "../../lib/settings/settings";
import { openWorkspace } from "../../lib/workspace/workspace";
import { median, type Ratio, ratioOf } from "./measure";

const CASES = 1000;
const ROUNDS = 3;

/** It answers at once, from the prompt alone, and in a process of its own. A GET gives the bodies since the last one. */
const STAND_IN = `
  let bodies = [];
  const server = require("node:http").createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify(bodies.splice(0)));
    const body = await require("node:stream/consumers").text(request);
    bodies.push(body);
    const [, path, n] = /(pkg\\/module_(\\d+)\\.py)/.exec(body);
    const before = "    return value * 40 + offset_" + n;
    const edits = [{ anchor: before, before, after: "    return " + request.headers.authorization.slice(7) }];
    const actions = [{ kind: "EDIT_FILE", path, base_sha256: /[0-9a-f]{64}/.exec(body)[0], edits }];
    const choices = [{ delta: { content: JSON.stringify({ actions, summary: "Done." }) }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end("data: " + JSON.stringify({ choices }) + "\\n\\ndata: [DONE]\\n\\n");
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
  process.stdin.on("end", () => process.exit()).resume();`;

/** Each case has a 5 KB file of its own. */
function fileNumber(n: number): string {
  const functions = Array.from(
    { length: 80 },
    (_, k) => `def step_${n}_${k}(value):\n    return value * ${k} + offset_${n}\n\n`,
  );
  return functions.join("");
}

function unwrap<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(result.message);
  return result.value;
}

/** All that `papayu rerun` does once it has the ids: the cases, the estimate, the runs, their traces and the summary. */
async function rerun(host: Host, traceIds: string[]): Promise<void> {
  const variants = unwrap(variantsOf(host, { models: ["stand-in"], agents: [], prompts: [], protocols: [] }));
  const terms = { name: null, cwd: host.workspace.root, query: "", goldens: null, repeat: 1, judge: null };
  const plan = unwrap(await planExperiment(host, { ...terms, traceIds, variants }));
  unwrap(await unwrap(startExperiment(host, plan)).ended);
  const summary = summarize(plan.experiment, unwrap(readResults(host.workspace, plan.experiment.name)));
  if (summary.variants[0]?.first_try !== CASES)
    throw new Error(`The experiment went wrong: ${JSON.stringify(summary)}`);
}

/** The same bodies through `fetch`, as many at a time, and for each reply its plan, its damage and its diff. */
async function sendBare(url: string, key: string, bodies: string[], files: Map<string, string>): Promise<void> {
  const queue = bodies.values();
  const headers = { "content-type": "application/json", authorization: `Bearer ${key}` };
  const work = async (): Promise<void> => {
    for (const body of queue) {
      const [event = ""] = (await (await fetch(url, { method: "POST", headers, body })).text()).split("\n", 1);
      const { actions } = unwrap(parseReply(JSON.parse(event.slice("data: ".length)).choices[0].delta.content, 3));
      const name = actions[0]?.path ?? "";
      const text = files.get(name) ?? "";
      const snapshots = { [name]: { real_path: name, entry: entryOfText(text) } };
      const plan = planChanges(actions, snapshots, { protocol: 3, normalizeEol: false, force: false });
      if (!plan.ok) throw new Error("The stand-in's edit missed.");
      for (const change of plan.changes) findDamage(name, text, newTextOf(change) ?? "");
      describeChanges(plan.changes, snapshots);
    }
  };
  await Promise.all(Array.from({ length: DEFAULT_CONCURRENCY }, work));
}

async function timed(work: () => Promise<void>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function run(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  const server = spawn(process.execPath, ["-e", STAND_IN], { stdio: ["pipe", "pipe", "inherit"] });
  try {
    const url = `http://127.0.0.1:${String((await once(server.stdout, "data"))[0]).trim()}/v1/chat/completions`;
    const workspace = unwrap(openWorkspace(top, path.join(top, "home")));
    const files = new Map(Array.from({ length: CASES }, (_, n) => [`pkg/module_${n}.py`, fileNumber(n)]));
    const traceIds = [...files].map(([name, file], n) => {
      const edit = {
        path: name,
        file,
        before: "value * 40 -",
        after: "0",
        prompt: `Make step 40 of ${name} a constant.`,
      };
      return unwrap(
        recordForeignEdit(workspace, defaultSettings(), unwrap(parseForeignEdit(edit)), {
          id: `case-${n}`,
          source: "import",
        }),
      ).trace_id;
    });

    const times = { ours: [] as number[], bare: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      // The key goes into the edit, so that no round finds its results stored already.
      const key = String(round);
      const settings = { ...defaultSettings(), llm_api_url: url, llm_api_key: key };
      await (await fetch(url)).arrayBuffer();
      times.ours.push(await timed(() => rerun({ workspace, settings }, traceIds)));
      const bodies = (await (await fetch(url)).json()) as string[];
      times.bare.push(await timed(() => sendBare(url, key, bodies, files)));
    }
    return [ratioOf("1,000 cases asked again / bare requests and engine", median(times.ours), median(times.bare), 3)];
  } finally {
    server.stdin.end();
    fs.rmSync(top, { recursive: true, force: true });
  }
}
