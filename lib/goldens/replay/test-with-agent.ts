import { type Snapshot, type Snapshots, snapshotAt } from "../../engine/snapshot";
import { advance, startRun } from "../../run/advance";
import { inputOf } from "../../run/input-log";
import type { RunState } from "../../run/run-state";
import { objectIn, textIn } from "../../traces/loose-json";
import { changedByRun, differingPaths, hashesOf, lastSeen } from "../expectation";
import type { Golden, Hashes } from "../golden-format";
import { askAgent, type UserCommand } from "./command-agent";
import { playLog } from "./play-log";
import { diffOf, listed, type Mismatch, plainMismatch, refusedMismatch } from "./verdict";

type Replay = NonNullable<Golden["replay"]>;

/** Any golden of a run that tried to edit files, whether or not that went well. */
export function isForAgent(golden: Golden): golden is Golden & { replay: Replay } {
  if (!golden.replay) return false;
  const { log, expect } = golden.replay;
  const hasLooked = log.inputs.some(({ type }) => type === "files");
  return hasLooked && expect.outcome !== "no_changes" && log.start.opening !== "draft";
}

/**
 * Gives the agent the request and the files as they were just before the golden's change, and judges its reply in
 * memory with no second try. It must apply, and where the user accepted that change, it must give the same bytes.
 */
export async function testWithAgent(golden: Golden & { replay: Replay }, agent: UserCommand): Promise<Mismatch | null> {
  const { log, expect } = golden.replay;
  const before = lastSeen(log.inputs.map(inputOf));
  const texts = Object.entries(before).flatMap(([path, { entry }]) =>
    entry.type === "text" ? [[path, entry.text]] : [],
  );
  // A reply that was applied directly came with no request, and its summary is the nearest thing to one.
  const goal = log.start.goal || (textIn(objectIn(golden.reply)?.summary) ?? "");
  const reply = await askAgent(agent, { goal, files: Object.fromEntries(texts) });
  if (!reply.ok) return plainMismatch(reply.message);

  const run = judgeReply(golden.replay, reply.value, before);
  if (run.error) return refusedMismatch("The agent's reply is refused", run.error);
  if (expect.outcome !== "applied") {
    return run.waiting.for === "decision" ? null : plainMismatch("The agent's reply changes nothing.");
  }
  const filesAfter = (done: RunState): Hashes => ({ ...hashesOf(before), ...changedByRun(done) });
  const actual = filesAfter(run);
  const differing = differingPaths(expect.files, actual);
  if (differing.length === 0) return null;
  // No check runs here, so where a formatter rewrote the golden's change, the bytes before that are right too.
  const recorded = playLog(log).run;
  const wasRewritten = (recorded.check?.rewritten.length ?? 0) > 0;
  if (wasRewritten && differingPaths(filesAfter({ ...recorded, check: null }), actual).length === 0) return null;
  return {
    reason: `The agent's reply gives other bytes for ${listed(differing)}.`,
    comparison: { expected: `${golden.diff}\n`, actual: diffOf(run) },
    acceptable: false,
  };
}

function judgeReply({ log }: Replay, text: string, known: Snapshots): RunState {
  const start = { ...log.start, opening: "reply", model_repair: false } as const;
  const run = advance(startRun(start, 0), { type: "reply", text }, 0);
  if (run.waiting.for !== "files") return run;
  // The golden's files are all that there is.
  const at = (path: string): Snapshot => snapshotAt(known, path) ?? { real_path: path, entry: { type: "absent" } };
  const snapshots = Object.fromEntries(run.waiting.targets.map(({ path }) => [path, at(path)]));
  return advance(run, { type: "files", snapshots }, 0);
}
