import { randomUUID } from "node:crypto";
import { hasModel } from "../../model/endpoint";
import type { Question } from "../../model/question";
import type { ErrorCode } from "../../protocol/error-codes";
import { type Problem, succeed } from "../../protocol/result";
import { ANSWER_SCHEMA, condensePrompt, parseAnswer } from "../../research/condense";
import { queryFrom, researchBlocker, searchWeb } from "../../research/tavily";
import { asksForResearch } from "../../run/take-reply";
import { type Host, scriptNamed } from "../../runner/host";
import { printEvent } from "../../traces/recorder";
import { type Job, modelProgress } from "../moves/jobs";
import { newRunStep, researchText } from "../moves/new-run-step";
import type { ResearchStep, RunStep, Session, Step } from "../store/session";
import { recordResearch, researchEvent } from "./research-trace";

const CODES_THAT_OFFER_IT: ReadonlySet<ErrorCode> = new Set([
  "ERR_JSON_PARSE",
  "ERR_SCHEMA_VALIDATION",
  "ERR_LLM_TIMEOUT",
]);

/** The query to offer after a run that has ended, or null if research would not help it. */
export function suggestedQuery({ run: { state } }: RunStep): string | null {
  if (state.waiting.for !== "nothing" || state.start.opening !== "ask") return null;
  if (state.error) return CODES_THAT_OFFER_IT.has(state.error.code) ? queryFrom(state.start.goal) : null;
  const summary = state.reply?.summary ?? "";
  if (!asksForResearch(summary)) return null;
  return queryFrom(summary.slice(summary.indexOf(":") + 1).trim() || state.start.goal);
}

/** Why a search can't be made for a run. A scripted search needs no key. */
export function blockerFor(host: Host, forRun: RunStep | null): Problem | null {
  return scriptNamed(host, forRun?.script)?.research ? null : researchBlocker(host.settings);
}

export function newResearchStep(host: Host, query: string, forRun: RunStep | null, isAutomatic: boolean): ResearchStep {
  return {
    type: "research",
    id: `online_${randomUUID()}`,
    pid: process.pid,
    script: forRun && scriptNamed(host, forRun.script)?.research ? forRun.script : null,
    created_at: new Date().toISOString(),
    duration_ms: 0,
    query,
    for_run: forRun?.id ?? null,
    is_automatic: isAutomatic,
    status: "searching",
    pages: [],
    cache_hit: false,
    model: null,
    reply: null,
    usage: null,
    answer: null,
    error: null,
    is_kept: false,
  };
}

/** The request that a research step was made for, proposed again with its answer. */
export function proposeAgain(host: Host, session: Session, step: ResearchStep, message: string): RunStep | null {
  const asked = session.steps.find(({ id }) => id === step.for_run);
  const research = researchText(step);
  if (asked?.type !== "run" || !research) return null;
  const { goal, mode } = asked.run.state.start;
  return newRunStep(host, session, {
    message,
    start: { goal, mode },
    picks: asked.wishes.picks,
    research,
    follows: asked.id,
    is_question: asked.is_question,
  });
}

/** With PAPAYU_ONLINE_AUTO_USE_AS_CONTEXT, what follows a step unasked. */
export function automaticStepAfter(host: Host, session: Session, done: Step): Step | null {
  if (done.type === "research") {
    return done.is_automatic ? proposeAgain(host, session, done, "Proposed again, with the research") : null;
  }
  const { online_research, online_auto_use_as_context } = host.settings;
  if (!online_research || !online_auto_use_as_context || done.follows_research || blockerFor(host, done)) return null;
  const query = suggestedQuery(done);
  return query ? newResearchStep(host, query, done, true) : null;
}

/** Searches, and has the pages condensed. With no model it comes to rest at `condensing`, and waits for a paste. */
export async function performResearch(
  host: Host,
  sessionId: string,
  from: ResearchStep,
  job: Job,
  onSave: (step: ResearchStep) => void,
): Promise<ResearchStep> {
  const began = Date.now();
  const save = (step: ResearchStep): ResearchStep => {
    const timed = { ...step, duration_ms: from.duration_ms + Date.now() - began };
    onSave(timed);
    recordResearch(host, sessionId, timed);
    return timed;
  };

  let step = from;
  if (step.status === "searching") step = await search(host, save(step), job);
  if (step.status === "condensing" && step.reply === null) step = await condense(host, save(step), job);
  if (step.status === "condensing" && step.reply !== null) {
    const answer = parseAnswer(step.reply, step.pages);
    step = answer.ok ? { ...step, status: "answered", answer: answer.value } : failed(step, answer);
  }
  const done = save({ ...step, pid: null, ...(job.signal.aborted && { status: "discarded", error: null }) });
  if (done.status !== "condensing") printEvent(done.id, researchEvent(done));
  return done;
}

function failed(step: ResearchStep, { code, message }: Problem): ResearchStep {
  return { ...step, status: "failed", error: { code, message } };
}

async function search(host: Host, step: ResearchStep, job: Job): Promise<ResearchStep> {
  job.report({ phase: "search", text: "", chars: 0 });
  const pages = scriptNamed(host, step.script)?.research?.pages;
  const found = pages
    ? succeed({ pages, cache_hit: false })
    : await searchWeb(host.workspace, host.settings, step.query, job.signal);
  return found.ok ? { ...step, ...found.value, status: "condensing" } : failed(step, found);
}

async function condense(host: Host, step: ResearchStep, job: Job): Promise<ResearchStep> {
  const { settings } = host;
  const scripted = scriptNamed(host, step.script)?.research?.reply;
  if (scripted) return { ...step, model: "scripted", reply: scripted };
  if (!hasModel(settings)) return step;

  const { askModel } = await import("../../model/ask-model");
  const model = settings.online_model ?? settings.llm_model;
  job.report({ phase: "model", text: "", chars: 0 });
  const question: Question = {
    messages: condensePrompt(step.query, step.pages),
    schema: ANSWER_SCHEMA,
    signal: job.signal,
    onProgress: (progress) => job.report(modelProgress(progress)),
  };
  const answer = await askModel({ ...settings, llm_model: model }, question);
  if (!answer.ok) return failed({ ...step, model }, answer);
  return { ...step, model, reply: answer.value.text, usage: answer.value.usage };
}
