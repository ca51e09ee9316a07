// Replaying 1,000 goldens, against the bare engine on the same edits.
//
// Ours is all that `papayu golden test` does after it has started: list the folder, read each file, parse and check
// it, run it through the state machine (which parses each raw reply), and hash and compare the results.
// The bare engine gets each file's bytes and the parsed actions in memory. It hashes and decodes the bytes, and calls
// planChanges once for each attempt, and repairLocally where the run did.
import fs from "node:fs";
import path from "node:path";
import { planChanges } from "../../lib/engine/plan/plan-changes";
import { repairLocally } from "../../lib/engine/plan/safe-fixes";
import { entryOfBytes, entryOfText } from "../../lib/engine/snapshot";
import { findGoldens, readGolden } from "../../lib/goldens/golden-files";
import { GOLDENS_FOLDER, goldenText } from "../../lib/goldens/golden-format";
import { playLog } from "../../lib/goldens/replay/play-log";
import { testGolden } from "../../lib/goldens/replay/test-golden";
import { replayDocument } from "../../lib/goldens/save/golden-document";
import { advance } from "../../lib/run/advance";
import { emptyContext, withFile } from "../../lib/run/context/context";
import { inputLogOf } from "../../lib/run/input-log";
import { planOptionsOf } from "../../lib/run/judge-actions";
import type { RunInput, RunState } from "../../lib/run/run-state";
import { editReply } from "../../lib/run/testing/replies";
import { newRun } from "../../lib/runner/new-run";
import { defaultSettings } from "../../lib/settings/settings";
import { traceOfRun } from "../../lib/traces/trace-of-run";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { workspaceIn } from "./server";
import { ownSource } from "./source-code";

const GOLDENS = 1000;
const TARGET = 5;
/** Of the files that models edit, about 60% have over 20,000 characters. */
const FILE_CHARS = [4000, 12_000, 22_000, 35_000, 60_000];
/** About 8% of runs hold a failed edit. */
const FAILING_EVERY = 12;

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const source = ownSource();
  const ws = workspaceIn(scratch, "workspace");
  fs.mkdirSync(path.join(ws.root, GOLDENS_FOLDER), { recursive: true });
  for (let index = 0; index < GOLDENS; index += 1) {
    fs.writeFileSync(path.join(ws.root, GOLDENS_FOLDER, `${index}.json`), goldenOfEdit(source, index));
  }
  const engineWork = findGoldens(ws).flatMap((file) => {
    const golden = readGolden(file);
    return golden.ok && golden.value.replay ? bareWork(playLog(golden.value.replay.log).run) : [];
  });
  const times = await timeSides(
    {
      ours(): void {
        const passed = findGoldens(ws).filter((file) => testGolden(file.path, readGolden(file)).ok);
        if (passed.length !== GOLDENS) throw new Error(`Only ${passed.length} of the goldens passed.`);
      },
      engine(): void {
        for (const work of engineWork) work();
      },
    },
    { rounds: 5 },
  );
  return [ratioOf("1,000 goldens / the engine alone", times.ours, times.engine, TARGET)];
}

/** The engine's calls in a run, ready to be made with nothing around them. */
function bareWork(state: RunState): (() => void)[] {
  return state.attempts.flatMap((attempt) => {
    const { actions, kind } = attempt;
    if (!actions || kind === "local_repair") return [];
    const options = planOptionsOf(state, attempt);
    const files = Object.entries(attempt.snapshots).map(([name, snapshot]) => {
      return { name, snapshot, bytes: snapshot.entry.type === "text" ? Buffer.from(snapshot.entry.text) : null };
    });
    return (): void => {
      const snapshots = Object.fromEntries(
        files.map(({ name, snapshot, bytes }) => [
          name,
          bytes ? { ...snapshot, entry: entryOfBytes(bytes) } : snapshot,
        ]),
      );
      const plan = planChanges(actions, snapshots, options);
      const repaired = plan.ok ? null : repairLocally(actions, snapshots, options, plan.failures);
      if (repaired) planChanges(repaired, snapshots, options);
    };
  });
}

/** The golden of a run that changes one line in a stretch of real code, now and then after a miss and a repair. */
function goldenOfEdit(source: string, index: number): string {
  const size = FILE_CHARS[index % FILE_CHARS.length] ?? 0;
  const text = source
    .slice((index * 7919) % (source.length - size))
    .slice(0, size)
    .toWellFormed();
  const isUnique = (line: string): boolean => line.length > 30 && text.indexOf(line) === text.lastIndexOf(line);
  const lines = text.split("\n").slice(1, -1);
  const line = lines.slice(lines.length >> 1).find(isUnique) ?? "";
  const entry = entryOfText(text);
  if (entry.type !== "text") throw new Error("The project's source is text.");

  const file = "src/module.ts";
  const attempt = (before: string): RunInput[] => [
    { type: "reply", text: editReply(file, text, before, `${line} // changed`, { anchor: line }) },
    { type: "files", snapshots: { [file]: { real_path: file, entry } } },
  ];
  const context = withFile(emptyContext(), { path: file, sha256: entry.sha256, text, origin: "named", ranges: [] });
  const inputs: RunInput[] = [
    { type: "context", context, lookups: [] },
    ...(index % FAILING_EVERY === 0 ? attempt(`${line.slice(0, 20)}misquoted${line.slice(20)}`) : []),
    ...attempt(line),
    { type: "accept" },
    { type: "written", result: { status: "applied", check: null } },
  ];
  const started = newRun(defaultSettings(), { goal: `change ${file}` }, { source: "session" });
  const state = inputs.reduce((sofar, input) => advance(sofar, input, 0), started.state);
  return goldenText(
    replayDocument(
      traceOfRun({ ...started, state }, () => null),
      inputLogOf(state),
    ),
  );
}
