import { providerOf } from "../../model/endpoint";
import { condensePrompt } from "../../research/condense";
import { promptText } from "../../run/prompts/build-prompt";
import type { RunEvent } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { blankTrace } from "../../traces/blank-trace";
import { createRecorder } from "../../traces/recorder";
import type { KeepText } from "../../traces/stored-input-log";
import type { Outcome, Trace } from "../../traces/trace-format";
import { traceEvent } from "../../traces/trace-of-run";
import type { ResearchStep } from "../store/session";

const OUTCOMES: Record<ResearchStep["status"], Outcome> = {
  searching: "running",
  condensing: "running",
  answered: "no_changes",
  failed: "failed",
  discarded: "discarded",
  interrupted: "interrupted",
};

export function researchEvent({ created_at, duration_ms, status, pages, cache_hit, error }: ResearchStep): RunEvent {
  const fields = { status, results: pages.length, cache_hit, ...(error && { code: error.code }) };
  return { at: Date.parse(created_at) + duration_ms, event: "ONLINE_RESEARCH", fields };
}

/** Writes a research step's `online_<uuid>.json`. */
export function recordResearch(host: Host, sessionId: string, step: ResearchStep): void {
  createRecorder(host.workspace, host.settings)((keep) => researchTrace(host, sessionId, step, keep));
}

export function researchTrace({ settings }: Host, sessionId: string, step: ResearchStep, keep: KeepText): Trace {
  const { answer, error, pages, query } = step;
  return {
    ...blankTrace(step.id, step.created_at, "research"),
    session_id: sessionId,
    scripted: step.script !== null,
    mode: "online",
    goal: query,
    model: step.model,
    provider: step.script ? null : providerOf(settings),
    duration_ms: step.duration_ms,
    usage: step.usage,
    outcome: OUTCOMES[step.status],
    error_code: error?.code ?? null,
    error_message: error?.message ?? null,
    error_codes: error ? [error.code] : [],
    attempts: (pages.length > 0 ? [step] : []).map(() => ({
      protocol: 0,
      kind: "initial",
      prompt: keep(promptText(condensePrompt(query, pages))),
      reply: step.reply === null ? null : keep(step.reply),
      actions: null,
      targets: [],
      started_at: step.created_at,
      duration_ms: step.duration_ms,
      usage: step.usage,
      failures: [],
    })),
    research: {
      query,
      answer_md: answer?.answer_md ?? null,
      confidence: answer?.confidence ?? null,
      sources: answer?.sources ?? [],
    },
    events: [traceEvent(researchEvent(step))],
    online_search_cache_hit: step.cache_hit,
    online_search_results_count: pages.length,
    ...(step.pid !== null && { pid: step.pid }),
  };
}
