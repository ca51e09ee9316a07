import type { Result } from "../../protocol/result";
import { outcomeOf } from "../../run/run-state";
import type { Host } from "../../runner/host";
import type { Outcome } from "../../traces/trace-format";
import { isAnswer } from "../moves/open-request";
import { undoneTest } from "./history";
import { loadStep } from "./load-session";
import type { RunStep, SessionRecord, Step } from "./session";
import { listSessionRecords } from "./session-store";

export interface SessionRow extends Pick<SessionRecord, "id" | "title" | "updated_at"> {
  /** How its last step stands. */
  status: Outcome | "undone" | "needs_reply" | "researched" | "answered";
  scripted: boolean;
}

/** The latest sessions whose title holds every word of `query`, and how many do in all. */
export function listSessions(host: Host, query: string, limit: number): { rows: SessionRow[]; total: number } {
  const fold = (text: string): string => text.normalize("NFC").toLowerCase();
  const words = fold(query).split(/\s+/);
  const records = listSessionRecords(host.workspace).filter(({ title }) =>
    words.every((word) => fold(title).includes(word)),
  );
  const isUndone = undoneTest(host.workspace);
  const rows = records.slice(0, limit).map(({ id, title, updated_at, step_ids }): SessionRow => {
    const last = lastStepOf(host, id, step_ids);
    const status = last.ok ? statusOf(last.value, isUndone) : "unknown";
    return { id, title, updated_at, status, scripted: last.ok && last.value.script !== null };
  });
  return { rows, total: records.length };
}

/** A check that was run alone says nothing of the request, so the step before it counts. */
function lastStepOf(host: Host, sessionId: string, stepIds: string[]): Result<Step> {
  const last = loadStep(host, sessionId, stepIds.at(-1) ?? "");
  if (!last.ok || last.value.type !== "run" || last.value.pid !== null) return last;
  return last.value.run.state.start.opening === "check" ? lastStepOf(host, sessionId, stepIds.slice(0, -1)) : last;
}

function statusOf(step: Step, isUndone: (step: RunStep) => boolean): SessionRow["status"] {
  if (step.pid !== null) return "running";
  if (step.type === "run") {
    const outcome = outcomeOf(step.run.state);
    if (outcome === "running") return "needs_reply";
    if (isAnswer(step)) return "answered";
    return isUndone(step) ? "undone" : outcome;
  }
  if (step.status === "searching" || step.status === "condensing") return "needs_reply";
  return step.status === "answered" ? "researched" : step.status;
}
