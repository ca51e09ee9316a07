import type { Context } from "../../run/context/context";
import type { RunStart } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { askingStart, newRun } from "../../runner/new-run";
import { configuredSource, PASTE_SOURCE } from "../../runner/reply-source";
import type { Run } from "../../traces/trace-of-run";
import { researchText } from "../research/research-text";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { reviewedStepId } from "./standing-review";

export interface RunRequest {
  message: string;
  start: Pick<RunStart, "goal"> & Partial<RunStart>;
  picks?: string[];
  remark?: string;
  follows?: string;
  isQuestion?: boolean;
  research?: Context["research"];
  /** A new choice of how much context to send, which replaces the session's earlier one. */
  budget?: Pick<RunStep, "context_chars" | "context_room">;
  skipsCheck?: boolean;
  isRepair?: boolean;
  /** The run whose reply is used again, and whose model therefore gets the credit. */
  takenFrom?: Run;
}

/** The next run of a session, not yet started. */
export function newRunStep(host: Host, session: Session, request: RunRequest): RunStep {
  const { start, takenFrom } = request;
  const script = host.scripts?.find((offered) => offered.request === start.goal);
  const { context_chars, context_room } = request.budget ?? runStepsOf(session).at(-1) ?? {};
  const isAsked = (start.opening ?? "ask") === "ask";

  const source = isAsked ? (script ?? configuredSource(host.settings)) : PASTE_SOURCE;
  const { model, provider, scripted } = takenFrom ?? source.credits;
  const run = newRun(
    host.settings,
    {
      ...askingStart(host.settings),
      ...(scripted && { on_damage: undefined, ...script?.start }),
      ...start,
    },
    { source: "session", session_id: session.id, model, provider, scripted },
  );

  return {
    type: "run",
    id: run.id,
    pid: process.pid,
    script: scripted ? (script?.name ?? null) : null,
    message: request.message,
    wishes: {
      goal: start.goal,
      picks: request.picks ?? [],
      ...carriedOver(session),
      research: request.research ?? standingResearch(session),
    },
    remark: request.remark ?? null,
    follows: request.follows,
    is_question: request.isQuestion,
    context_chars,
    context_room,
    skips_check: request.skipsCheck ?? false,
    is_repair: request.isRepair ?? false,
    reviewed_in: reviewedStepId(session),
    follows_research: request.research !== undefined,
    memory: null,
    run,
  };
}

/** What a session's next request inherits. A found file is a guess, which is carried on only if a reply edited it. */
function carriedOver(session: Session): Pick<RunStep["wishes"], "earlier" | "dropped"> {
  const steps = runStepsOf(session);
  const last = steps.findLast(({ run }) => run.state.context.files.length > 0)?.run.state;
  const edited = new Set(last?.attempts.flatMap(({ snapshots }) => Object.keys(snapshots)));
  const earlier = (last?.context.files ?? [])
    .filter(({ path, origin }) => origin !== "instructions" && (origin !== "found" || edited.has(path)))
    .map(({ path, origin, ranges, secrets }) => ({ path, origin, ranges, secrets }));
  return { earlier, dropped: steps.at(-1)?.wishes.dropped };
}

/** An answer that the user chose, or that the request being revised had. It lapses once a change is made. */
function standingResearch(session: Session): Context["research"] {
  const chosen = session.steps.find(({ id }) => id === session.reference);
  if (chosen?.type === "research") return researchText(chosen);
  const last = runStepsOf(session).at(-1)?.run.state;
  const isDone = last?.waiting.for === "nothing" && ["applied", "no_changes"].includes(last.waiting.outcome);
  return last && !isDone ? last.context.research : null;
}
