import { finalPathOf, newTextOf } from "../../engine/change";
import type { Context } from "../../run/context/context";
import type { RunStart } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { askingStart, newRun } from "../../runner/new-run";
import { configuredSource, PASTE_SOURCE } from "../../runner/reply-source";
import type { Run } from "../../traces/trace-of-run";
import type { WantedFile } from "../context/read-for-prompt";
import { researchText } from "../research/research-text";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { draftStepOf } from "./session-draft";

const MAX_DRAFT_FILES_SENT = 12;

export interface RunRequest {
  message: string;
  start: Pick<RunStart, "goal"> & Partial<RunStart>;
  picks?: string[];
  /** Files to send that the user did not name, so that their secrets stay. */
  shows?: string[];
  wholeFiles?: string[];
  remark?: string;
  attachment?: string;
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
      ...carriedOver(session, request.shows ?? []),
      research: request.research ?? standingResearch(session),
    },
    remark: request.remark ?? null,
    follows: request.follows,
    is_question: request.isQuestion,
    context_chars,
    context_room,
    skips_check: request.skipsCheck ?? false,
    is_repair: request.isRepair ?? false,
    draft_from: draftStepOf(session)?.id,
    whole_files: request.wholeFiles,
    attachment: request.attachment ?? runStepsOf(session).find(({ id }) => id === request.follows)?.attachment,
    follows_research: request.research !== undefined,
    memory: null,
    run,
  };
}

/** What a session's next request inherits. A found file is a guess, which is carried on only if a reply edited it. */
function carriedOver(session: Session, shows: string[]): Pick<RunStep["wishes"], "earlier" | "dropped"> {
  const steps = runStepsOf(session);
  const last = steps.findLast(({ run }) => run.state.context.files.length > 0)?.run.state;
  const edited = new Set(last?.attempts.flatMap(({ snapshots }) => Object.keys(snapshots)));
  const earlier = (last?.context.files ?? [])
    .filter(({ path, origin }) => origin !== "instructions" && (origin !== "found" || edited.has(path)))
    .map(({ path, origin, ranges, secrets }) => ({ path, origin, ranges, secrets }));
  const added = [...new Set([...shows, ...latestDrafted(session)])]
    .filter((path) => !earlier.some((file) => file.path === path))
    .map((path): WantedFile => ({ path, origin: "earlier", ranges: [] }));
  return { earlier: [...earlier, ...added], dropped: steps.at(-1)?.wishes.dropped };
}

/** The draft's files that the next message is likeliest to be about: those that the user or the last reply has just changed. */
function latestDrafted(session: Session): string[] {
  const preview = draftStepOf(session)?.run.state.preview;
  if (!preview) return [];
  const { changes } = preview.turn?.changes.length ? preview.turn : preview;
  const written = changes.filter((change) => newTextOf(change) !== undefined).map(finalPathOf);
  return [...(preview.review?.revisions ?? []).map(({ path }) => path), ...written].slice(0, MAX_DRAFT_FILES_SENT);
}

/** An answer that the user chose, or that the request being revised had. It lapses once a change is made. */
function standingResearch(session: Session): Context["research"] {
  const chosen = session.steps.find(({ id }) => id === session.reference);
  if (chosen?.type === "research") return researchText(chosen);
  const last = runStepsOf(session).findLast(
    ({ run }) => run.state.start.opening !== "draft" || run.state.inputs.at(-1)?.type === "written",
  )?.run.state;
  const isDone = last?.waiting.for === "nothing" && ["applied", "no_changes"].includes(last.waiting.outcome);
  return last && !isDone ? last.context.research : null;
}
