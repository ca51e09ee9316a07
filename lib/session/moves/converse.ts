import { hasModel } from "../../model/endpoint";
import { replyJsonSchema } from "../../protocol/reply-json-schema";
import { buildPrompt, type Prompt, shownWhole } from "../../run/prompts/build-prompt";
import { lastAttempt, type RunInput, type RunState } from "../../run/run-state";
import type { Driver } from "../../runner/drive-run";
import type { Host } from "../../runner/host";
import { scriptNamed } from "../../sample/find-script";
import { scriptedReply } from "../../sample/script";
import { answerRequests } from "../context/answer-requests";
import { gatherContext } from "../context/gather-context";
import { turnsOf } from "../store/history";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session-store";
import type { Job } from "./jobs";

/** Gives a session's run its context and prompts, and replies from its script or the model. With neither, it waits for a paste. */
export function converseFor(host: Host, session: Session, step: RunStep, job: Job): NonNullable<Driver["converse"]> {
  const script = scriptNamed(step.script);
  const isByHand = !script && !hasModel(host.settings);

  return async (state, tell) => {
    if (job.signal.aborted) return { type: "discard" };
    if (state.waiting.for === "context") {
      const gathered =
        state.attempts.length === 0
          ? gatherContext(host, step.wishes)
          : await answerRequests(host.workspace, state.context, state.waiting.requests);
      return { type: "context", ...gathered };
    }
    const { prompt } = lastAttempt(state);
    if (!prompt) return { type: "prompt", prompt: promptFor(host, session, step, state, isByHand) };
    if (script) return replyInput(state, scriptedReply(script, state, step.is_repair));
    return isByHand ? null : ask(host, state, prompt, job, tell);
  };
}

/** A reply to the run's current prompt. */
export function replyInput(state: RunState, text: string): Extract<RunInput, { type: "reply" }> {
  const { prompt } = lastAttempt(state);
  return { type: "reply", text, ...(state.protocol === 1 && prompt && { shown_whole: shownWhole(prompt) }) };
}

function promptFor(
  { workspace, settings }: Host,
  session: Session,
  step: RunStep,
  state: RunState,
  isByHand: boolean,
): Prompt {
  const earlier = runStepsOf(session).filter(({ id }) => id !== step.id);
  return buildPrompt(state, {
    history: turnsOf(workspace, earlier),
    remark: step.remark,
    seen: isByHand ? session.seen : [],
    budget: {
      max_files: settings.context_max_files,
      max_file_chars: settings.context_max_file_chars,
      max_total_chars: settings.context_max_total_chars,
      max_research_chars: settings.online_context_max_chars,
    },
  });
}

async function ask(
  host: Host,
  state: RunState,
  prompt: Prompt,
  job: Job,
  tell: (input: RunInput) => void,
): Promise<RunInput> {
  const { askModel } = await import("../../model/ask-model");
  job.report({ phase: "model", text: "", chars: 0 });
  const answer = await askModel(host.settings, {
    messages: prompt.messages,
    schema: { name: `edit_reply_v${state.protocol}`, json: replyJsonSchema(state.protocol) },
    signal: job.signal,
    onProgress: ({ text, reasoning_chars }) =>
      job.report({ phase: "model", text, chars: text.length + reasoning_chars }),
    onFormatFallback: (from, to) => tell({ type: "format_fallback", from, to }),
  });
  job.report({ phase: "working", text: "", chars: 0 });
  if (job.signal.aborted) return { type: "discard" };
  if (!answer.ok) return { type: "no_reply", code: answer.code, message: answer.message };
  return { ...replyInput(state, answer.value.text), usage: answer.value.usage, warnings: answer.value.warnings };
}
