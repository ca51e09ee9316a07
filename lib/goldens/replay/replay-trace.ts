// A stored trace through today's engine. Unlike a golden's, its run may take another course: that is the finding.
import { entryOfText, type Snapshots, snapshotAt } from "../../engine/snapshot";
import { shorten } from "../../protocol/unicode";
import { inputOf } from "../../run/input-log";
import type { InputLog } from "../../run/input-log-schema";
import type { RunInput, RunState } from "../../run/run-state";
import { readInputLog } from "../../traces/read-input-log";
import { readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { changedByRun, changedByTrace, differingPaths, lastSeen } from "../expectation";
import { playLog } from "./play-log";
import type { Replayed, ReplayVerdict } from "./replay-verdicts";
import { listed } from "./verdict";

const MAX_TITLE_CHARS = 200;

/** How one reply or write fared. `trouble` is 0 if it passed, 1 if it was repaired locally, 2 if it failed. */
interface Judgement {
  trouble: 0 | 1 | 2;
  codes: string;
}

type Finding = [verdict: ReplayVerdict, note: string | null];

/** Replays one trace in memory, and says how today's result stands to the recorded one. */
export function replayTrace(workspace: Workspace, traceId: string): Replayed {
  const stored = readTrace(workspace, traceId);
  if (!stored.ok) return { trace_id: traceId, recorded: null, verdict: "not_replayable", note: stored.message };
  const { trace } = stored.value;
  const log = readInputLog(workspace, trace);
  const [verdict, note]: Finding = log.ok ? compareWithToday(trace, log.value) : ["not_replayable", log.message];
  const { outcome, created_at, scripted, goal, summary } = trace;
  const title = shorten(goal || summary, MAX_TITLE_CHARS);
  return { trace_id: traceId, recorded: { outcome, created_at, scripted, title }, verdict, note };
}

function compareWithToday(trace: Trace, log: InputLog): Finding {
  const { run, missing } = playLog(log, (waiting) => filesKnownFor(waiting, log));
  if (run.waiting.for === "files") return ["not_replayable", `The run now needs ${missing}, which was not recorded.`];

  const [then, now] = [judgementsOf(trace), judgementsOf(run)];
  const [wasChanged, isChanged] = [changedByTrace(trace), changedByRun(run)];
  const otherBytes = differingPaths(wasChanged, isChanged);
  for (const [index, { trouble, codes }] of now.entries()) {
    const old = then[index];
    if (!old || old.trouble === trouble) continue;
    if (trouble > old.trouble) {
      return ["broken", `${trouble === 1 ? "It now needs a local repair of" : "It now fails with"} ${codes}.`];
    }
    const differs = trace.files.length > 0 && otherBytes.length > 0;
    const bytes = differs ? ` The result is not what the repair made of ${listed(otherBytes)}.` : "";
    return ["fixed", `${old.codes} ${trouble === 1 ? "is now repaired locally" : "no longer occurs"}.${bytes}`];
  }

  const last = now.at(-1);
  if (last?.trouble === 2 && then.slice(now.length).some(({ trouble }) => trouble < 2)) {
    return ["broken", `It no longer recovers from ${last.codes}.`];
  }
  if (otherBytes.length > 0) return ["different_bytes", `It now gives other bytes for ${listed(otherBytes)}.`];
  const index = now.findIndex(({ codes }, at) => codes !== then[at]?.codes);
  if (index < 0 || !then[index]) return ["same", null];
  return ["same", `It ends the same, but meets ${now[index]?.codes} in place of ${then[index].codes}.`];
}

function judgementsOf({ attempts }: Trace | RunState): Judgement[] {
  return attempts.flatMap(({ kind, reply, actions, failures }, index): Judgement[] => {
    const isUnanswered = reply === null && actions === null && failures.length === 0;
    if (isUnanswered || kind === "local_repair" || kind === "revision") return [];
    if (failures.length === 0) return [{ trouble: 0, codes: "" }];
    const codes = new Set(failures.map(({ code, cause }) => (cause ? `${code} (${cause})` : code)));
    return [{ trouble: attempts[index + 1]?.kind === "local_repair" ? 1 : 2, codes: [...codes].join(", ") }];
  });
}

/** A reply that did not parse then had no files read for it. The log may hold them from another moment. */
function filesKnownFor({ waiting }: RunState, log: InputLog): RunInput | null {
  if (waiting.for !== "files") return null;
  const shown = log.inputs.flatMap((input) => (input.type === "context" ? input.files : []));
  const known: Snapshots = {
    ...lastSeen(log.inputs.toReversed().map(inputOf)),
    ...Object.fromEntries(shown.map(({ path, text }) => [path, { real_path: path, entry: entryOfText(text) }])),
  };
  return waiting.targets.every(({ path, optional }) => optional || snapshotAt(known, path))
    ? { type: "files", snapshots: known }
    : null;
}
