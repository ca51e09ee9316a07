import { hasModel, providerOf } from "../../model/endpoint";
import type { Context } from "../../run/context/context";
import type { RunStart } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { newRun } from "../../runner/new-run";
import { scriptFor } from "../../sample/find-script";
import { SCRIPTED_START } from "../../sample/script";
import type { Run } from "../../traces/trace-of-run";
import { researchText } from "../research/research-text";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session-store";

type Credits = Pick<Run, "model" | "provider" | "scripted">;

export interface RunRequest {
  message: string;
  start: Pick<RunStart, "goal"> & Partial<RunStart>;
  picks?: string[];
  remark?: string;
  research?: Context["research"];
  skipsCheck?: boolean;
  isRepair?: boolean;
  /** The run whose reply is used again, and whose model therefore gets the credit. */
  takenFrom?: Run;
}

/** The next run of a session, not yet started. */
export function newRunStep(host: Host, session: Session, request: RunRequest): RunStep {
  const { start, takenFrom } = request;
  const script = scriptFor(host.workspace, start.goal);
  const isAsked = (start.opening ?? "ask") === "ask";
  const earlier = runStepsOf(session).findLast(({ run }) => run.state.context.files.length > 0);
  const earlierFiles = earlier?.run.state.context.files.filter(({ origin }) => origin !== "instructions") ?? [];

  let credits: Credits = { model: null, provider: "paste", scripted: false };
  if (takenFrom) credits = { model: takenFrom.model, provider: takenFrom.provider, scripted: takenFrom.scripted };
  else if (isAsked && script) credits = { model: "scripted", provider: null, scripted: true };
  else if (isAsked && hasModel(host.settings)) {
    credits = { model: host.settings.llm_model, provider: providerOf(host.settings), scripted: false };
  }
  const scriptedStart = credits.scripted ? SCRIPTED_START : null;
  const run = newRun(
    host.settings,
    { ...scriptedStart, ...start },
    { source: "session", session_id: session.id, ...credits },
  );

  return {
    type: "run",
    id: run.id,
    pid: process.pid,
    script: credits.scripted ? (script?.name ?? null) : null,
    message: request.message,
    wishes: {
      goal: start.goal,
      picks: request.picks ?? [],
      earlier: earlierFiles.map(({ path, origin, ranges }) => ({ path, origin, ranges })),
      research: request.research ?? standingResearch(session),
    },
    remark: request.remark ?? null,
    skips_check: request.skipsCheck ?? false,
    is_repair: request.isRepair ?? false,
    follows_research: request.research !== undefined,
    memory: null,
    run,
  };
}

/** An answer that the user chose, or that the request being revised had. It lapses once a change is made. */
function standingResearch(session: Session): Context["research"] {
  const chosen = session.steps.find(({ id }) => id === session.reference);
  if (chosen?.type === "research") return researchText(chosen);
  const last = runStepsOf(session).at(-1)?.run.state;
  const isDone = last?.waiting.for === "nothing" && ["applied", "no_changes"].includes(last.waiting.outcome);
  return last && !isDone ? last.context.research : null;
}
