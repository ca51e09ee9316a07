// The commands that a person waits for at a terminal, from the start of the process.
import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import { type StandInModel, startStandInModel } from "../../lib/model/testing/stand-in-model";
import { planReply } from "../../lib/run/testing/replies";
import { writeVariedTraces } from "../../lib/trace-index/testing/varied-traces";
import type { Workspace } from "../../lib/workspace/workspace";
import { makeMonorepo } from "./files";
import { type BenchOptions, median, type Ratio, ratioOf, timeOf, timeSides } from "./measure";
import { COMMAND, environmentOf, runNode, workspaceIn } from "./server";

const TRACES = 2333;
const FILES = 2000;
const FILE_CHARS = [1500, 4000, 8000, 15_000, 35_000];
const ROUNDS = 11;

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  return [...(await queries(workspaceIn(scratch, "traces"))), await firstPrompt(workspaceIn(scratch, "files"))];
}

/** A whole `papayu run`. It must not block, because the stand-in answers from this process. */
export async function runWithModel(ws: Workspace, model: StandInModel, ...words: string[]): Promise<void> {
  const env = { ...environmentOf(ws), PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in" };
  await promisify(execFile)(process.execPath, [COMMAND, "run", ...words], { cwd: ws.root, env });
}

async function queries(ws: Workspace): Promise<Ratio[]> {
  writeVariedTraces(ws.root, TRACES);
  const { total } = JSON.parse(runNode(ws, [COMMAND, "traces", "--json"]));
  if (total !== TRACES) throw new Error(`${total} of ${TRACES} traces were listed.`);
  const times = await timeSides({
    bare: () => runNode(ws, ["-e", ""]),
    traces: () => runNode(ws, [COMMAND, "traces"]),
    report: () => runNode(ws, [COMMAND, "report"]),
  });
  return [
    ratioOf("`traces`, 2,333 indexed / bare Node", times.traces, times.bare, 8),
    ratioOf("`report`, the same / bare Node", times.report, times.bare, 8),
  ];
}

async function firstPrompt(ws: Workspace): Promise<Ratio> {
  await makeMonorepo(ws.root, FILES, FILE_CHARS);
  const model = await startStandInModel();
  const [ours, floor]: [number[], number[]] = [[], []];
  const bare = (): void => {
    runNode(ws, ["-e", ""]);
    execFileSync("rg", ["-l", "journal", "."], { cwd: ws.root });
  };
  try {
    for (let round = 0; round <= ROUNDS; round += 1) {
      floor.push(await timeOf(bare));
      const started = performance.now();
      model.reply(({ prompt }) => {
        if (prompt.split(/journal/i).length > 5) ours.push(performance.now() - started);
        return planReply();
      });
      await runWithModel(ws, model, "Roll the journal back when a write fails after a crash");
    }
  } finally {
    await model.close();
  }
  if (ours.length <= ROUNDS) throw new Error("A prompt held none of the code that its request was about.");
  // The first round builds the index.
  const name = "`run` to its first prompt, 2,000 files / bare Node plus `rg`";
  return ratioOf(name, median(ours.slice(1)), median(floor.slice(1)), 6);
}
