import { buildPrompt } from "../../run/prompts/build-prompt";
import type { Prompt } from "../../run/prompts/prompt";
import { lastAttempt, type RunState } from "../../run/run-state";
import type { Driver } from "../../runner/drive-run";
import { type Host, scriptNamed } from "../../runner/host";
import { configuredSource } from "../../runner/reply-source";
import { answerRequests } from "../context/answer-requests";
import { gatherContext } from "../context/gather-context";
import { turnsOf } from "../store/history";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import type { Job } from "./jobs";

/** Gives a session's run its context, its prompts, and the replies of its source. */
export function converseFor(host: Host, session: Session, step: RunStep, job: Job): NonNullable<Driver["converse"]> {
  const source = scriptNamed(host, step.script) ?? configuredSource(host.settings);

  return async (state, tell) => {
    if (job.signal.aborted) return { type: "discard" };
    if (state.waiting.for === "context") {
      const gathered =
        state.attempts.length === 0
          ? await gatherContext(host, step.wishes, job.signal)
          : await answerRequests(host.workspace, state.context, state.waiting.requests);
      return { type: "context", ...gathered };
    }
    const { prompt } = lastAttempt(state);
    if (!prompt) return { type: "prompt", prompt: promptFor(host, session, step, state, source.reply === null) };
    if (!source.reply) return null;
    const input = await source.reply({
      state,
      prompt,
      tell,
      isRepair: step.is_repair,
      signal: job.signal,
      onProgress: ({ text, reasoning_chars }) =>
        job.report({ phase: "model", text, chars: text.length + reasoning_chars }),
    });
    job.report({ phase: "working", text: "", chars: 0 });
    return input;
  };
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
