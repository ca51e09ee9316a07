import { hasModel } from "../../model/endpoint";
import type { Question } from "../../model/question";
import { type Problem, succeed } from "../../protocol/result";
import { ANSWER_SCHEMA, condensePrompt, parseAnswer } from "../../research/condense";
import { searchWeb } from "../../research/tavily";
import { type Host, scriptNamed } from "../../runner/host";
import { printEvent } from "../../traces/recorder";
import { type Job, modelProgress } from "../moves/jobs";
import type { ResearchStep } from "../store/session";
import { recordResearch, researchEvent } from "./research-trace";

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
