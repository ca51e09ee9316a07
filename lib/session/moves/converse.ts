import type { ContextRequest } from "../../protocol/reply";
import { answerRequests } from "../../run/context/answer-requests";
import { type Context, withFile } from "../../run/context/context";
import { unansweredRequests } from "../../run/context-rounds";
import { buildPrompt } from "../../run/prompts/build-prompt";
import { recalledTurns } from "../../run/prompts/history-text";
import { isBrief } from "../../run/read-message";
import { lastAttempt, type RunInput, type RunState } from "../../run/run-state";
import { budgetOf } from "../../runner/context-budget";
import type { Driver } from "../../runner/drive-run";
import { type Host, scriptNamed } from "../../runner/host";
import { configuredSource } from "../../runner/reply-source";
import { markOf, promptNamed, rulesOf } from "../../settings/named-prompts";
import { framesIn, type Gathered, gatherContext } from "../context/gather-context";
import { refreshed } from "../context/read-for-prompt";
import { workspaceReader } from "../context/workspace-reader";
import { turnsOf } from "../store/history";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { type Job, modelProgress } from "./jobs";
import { followedRun } from "./open-request";

/**
 * Gives a session's run its context, its prompts, and the replies of its source. `driveRun` calls the returned function
 * once for each input. For "make the timeout 7", with a model that first asks to read a file, the calls are:
 *
 *   the run waits for          it is given
 *   context, with no attempt   the map, and the files that were named or picked (`firstContext`)
 *   reply, with no prompt      the prompt (`promptFor`)
 *   reply                      the model's text: no actions, and a request for config.json
 *   context                    that file (`answer`)
 *   reply, with no prompt      the last prompt, with the reply and the file added
 *   reply                      the model's text: an edit. `driveRun` reads its files, and stops at the preview.
 *
 * The prompt is an input of its own so that it is saved before the model is asked. By copy and paste, the function then
 * returns null, and the run rests until the user brings the reply.
 */
export function converseFor(given: Host, session: Session, step: RunStep, job: Job): NonNullable<Driver["converse"]> {
  const allowed = Math.max(given.settings.context_max_total_chars, step.context_room ?? 0);
  const context_max_total_chars = Math.min(allowed, step.context_chars ?? Infinity);
  const host = { ...given, settings: { ...given.settings, context_max_total_chars } };
  const source = scriptNamed(host, step.script) ?? configuredSource(host.settings);

  return async (state, tell) => {
    if (job.signal.aborted) return { type: "discard" };
    if (state.waiting.for === "context") {
      job.report({ phase: "files", text: "", chars: 0 });
      const gathered =
        state.attempts.length === 0
          ? await firstContext(host, step, followedRun(session, step), job.signal)
          : await answer(host, state.context, state.waiting.requests, job.signal);
      job.report({ phase: "working", text: "", chars: 0 });
      return { type: "context", ...gathered };
    }
    const { prompt } = lastAttempt(state);
    if (!prompt) return promptFor(host, session, step, state, source.reply === null);
    if (!source.reply) return null;
    const input = await source.reply({
      state,
      prompt,
      tell,
      isRepair: step.is_repair,
      signal: job.signal,
      onProgress: (progress) => job.report(modelProgress(progress)),
    });
    job.report({ phase: "working", text: "", chars: 0 });
    return input;
  };
}

function answer(host: Host, context: Context, requests: ContextRequest[], signal: AbortSignal): Promise<Gathered> {
  return answerRequests(context, requests, workspaceReader(host, signal), budgetOf(host.settings));
}

/** A run that goes on with a request keeps all that was read for it, and gets what the model was still waiting for. */
async function firstContext(
  host: Host,
  { wishes, message }: RunStep,
  followed: RunStep | undefined,
  signal: AbortSignal,
): Promise<Gathered> {
  const gathered = await gatherContext(host, wishes, signal);
  if (!followed && wishes.earlier.length === 0) return gathered;
  let { context } = gathered;
  if (followed) {
    const { files, searches } = refreshed(host, followed.run.state.context);
    const kept = files.filter(({ path, origin }) => origin !== "found" || !wishes.dropped?.includes(path));
    const added = context.files.filter(({ origin }) => origin !== "found" || !isBrief(message));
    context = added.reduce(withFile, { ...context, files: kept, searches });
  }
  // A file that is held already is not picked again, so the lines of a new stack trace are asked for.
  const frames = await framesIn(host, message);
  const requests = [...(followed ? unansweredRequests(followed.run.state) : []), ...frames];
  const answered = await answer(host, context, requests, signal);
  return { context: answered.context, lookups: [...gathered.lookups, ...answered.lookups] };
}

function promptFor(
  { workspace, settings }: Host,
  session: Session,
  step: RunStep,
  state: RunState,
  isByHand: boolean,
): RunInput {
  const rules = promptNamed(settings.prompt, workspace.home);
  if (!rules.ok) return { type: "no_reply", code: rules.code, message: rules.message };
  // A run that went on with a request and got no reply has nothing to add to the history.
  const told = runStepsOf(session).filter(({ id, follows, run }) => id !== step.id && (!follows || run.state.reply));
  // Nor has the run that this one repeats with more room.
  const isRepeated = step.context_room !== undefined && step.context_room !== told.at(-1)?.context_room;
  const earlier = isRepeated && told.at(-1)?.follows === step.follows ? told.slice(0, -1) : told;
  const before = followedRun(session, step);
  // An extended prompt would keep the cuts that the user has just made room to avoid.
  const followed = step.context_room === undefined || step.context_room === before?.context_room ? before : undefined;
  const [turn] = turnsOf(workspace, followed ? [followed] : []);
  const history = turnsOf(workspace, earlier);
  const prompt = buildPrompt(state, {
    rules: rulesOf(rules.value),
    history,
    remark: step.remark,
    seen: isByHand ? session.seen : [],
    budget: budgetOf(settings),
    is_question: step.is_question,
    follows: followed && turn && { state: followed.run.state, turn },
  });
  const basis = { rules: markOf(rules.value), history: recalledTurns(history), remark: step.remark };
  return { type: "prompt", prompt: state.attempts.length === 1 ? { ...prompt, basis } : prompt };
}
