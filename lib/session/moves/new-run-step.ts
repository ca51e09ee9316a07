import { finalPathOf, newTextOf } from "../../engine/change";
import type { Context } from "../../run/context/context";
import type { RunStart } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { askingStart, newRun } from "../../runner/new-run";
import { configuredSource, PASTE_SOURCE } from "../../runner/reply-source";
import type { Run } from "../../traces/trace-of-run";
import { runStepsOf } from "../store/load-session";
import type { ResearchStep, RunStep, Session, WantedFile } from "../store/session";
import { draftStepOf } from "./session-draft";

const MAX_DRAFT_FILES_SENT = 12;

type StepFields = "remark" | "follows" | "attachment" | "whole_files" | "is_question" | "is_repair" | "skips_check";

export interface RunRequest extends Partial<Pick<RunStep, StepFields>> {
  message: string;
  start: Pick<RunStart, "goal"> & Partial<RunStart>;
  picks?: string[];
  /** Files to send that the user did not name, so that their secrets stay. */
  shows?: string[];
  research?: Context["research"];
  /** A new choice of how much context to send, which replaces the session's earlier one. */
  budget?: Pick<RunStep, "context_chars" | "context_room">;
  /** The run whose reply is used again, and whose model therefore gets the credit. */
  takenFrom?: Run;
}

/** The next run of a session, not yet started. */
export function newRunStep(host: Host, session: Session, request: RunRequest): RunStep {
  const { start, picks = [], shows = [], research, budget, takenFrom, ...fields } = request;
  const script = host.scripts?.find((offered) => offered.request === start.goal);
  const { context_chars, context_room } = budget ?? runStepsOf(session).at(-1) ?? {};
  const source = (start.opening ?? "ask") === "ask" ? (script ?? configuredSource(host.settings)) : PASTE_SOURCE;
  const { model, provider, scripted } = takenFrom ?? source.credits;
  const run = newRun(
    host.settings,
    { ...askingStart(host.settings), ...(scripted && { on_damage: undefined, ...script?.start }), ...start },
    { source: "session", session_id: session.id, model, provider, scripted },
  );
  return {
    ...fields,
    type: "run",
    id: run.id,
    pid: process.pid,
    script: scripted ? (script?.name ?? null) : null,
    wishes: {
      goal: start.goal,
      picks,
      ...carriedOver(session, shows),
      research: research ?? standingResearch(session),
    },
    remark: fields.remark ?? null,
    context_chars,
    context_room,
    skips_check: fields.skips_check ?? false,
    is_repair: fields.is_repair ?? false,
    draft_from: draftStepOf(session)?.id,
    attachment: fields.attachment ?? runStepsOf(session).find(({ id }) => id === fields.follows)?.attachment,
    follows_research: research !== undefined,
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

/** A research answer as a prompt takes it. */
export function researchText({ id, query, answer }: ResearchStep): Context["research"] {
  if (!answer) return null;
  const sources = answer.sources.map(({ title, url }) => `- ${title}: ${url}`);
  return { trace_id: id, text: [`Query: ${query}`, answer.answer_md, "Sources:", ...sources].join("\n") };
}
