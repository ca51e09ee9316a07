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

/** How each of these sessions stands. */
export function sessionRows(host: Host, records: SessionRecord[] = listSessionRecords(host.workspace)): SessionRow[] {
  const isUndone = undoneTest(host.workspace);
  return records.map(({ id, title, updated_at, step_ids }): SessionRow => {
    const last = lastStepOf(host, id, step_ids);
    const status = last.ok ? statusOf(last.value, isUndone) : "unknown";
    return { id, title, updated_at, status, scripted: last.ok && last.value.script !== null };
  });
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
