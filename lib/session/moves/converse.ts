import type { Progress } from "../../model/question";
import type { ContextRequest } from "../../protocol/reply";
import { answerRequests } from "../../run/context/answer-requests";
import { type Context, withFile } from "../../run/context/context";
import { gateOfRun } from "../../run/context/run-gate";
import { type Briefing, buildPrompt } from "../../run/prompts/build-prompt";
import { recalledTurns } from "../../run/prompts/history-text";
import { isBrief } from "../../run/read-message";
import { draftText } from "../../run/rebase-draft";
import { lastAttempt, type RunInput, type RunState } from "../../run/run-state";
import { describeRequest, unansweredRequests } from "../../run/take-reply";
import type { Converse } from "../../runner/drive-run";
import { type Host, scriptNamed } from "../../runner/host";
import { budgetOf } from "../../runner/new-run";
import { configuredSource } from "../../runner/reply-source";
import { withholdSecrets } from "../../secrets/gate";
import { markOf, promptNamed, rulesOf } from "../../settings/named-prompts";
import { framesIn, type Gathered, gatherContext } from "../context/gather-context";
import { refreshed } from "../context/read-for-prompt";
import { workspaceReader } from "../context/workspace-reader";
import { turnsOf } from "../store/history";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { checkFor, checkForModel, isAlwaysAllowed } from "./check-request";
import { type Job, modelProgress } from "./jobs";
import { followedRun } from "./open-request";
import { draftBefore, draftStates, stepAt, withDraft } from "./session-draft";

type Answer = (context: Context, requests: ContextRequest[]) => Promise<Gathered>;

/**
 * Gives a session's run its context, its prompts, and the replies of its source. The driver calls the returned function
 * once for each input. For "make the timeout 7", with a model that first asks to read a file, the calls are:
 *
 *   the run waits for          it is given
 *   context, with no attempt   the map, and the files that were named or picked (`firstContext`)
 *   reply, with no prompt      the prompt (`promptFor`)
 *   reply                      the model's text: no actions, and a request for config.json
 *   context                    that file (`answer`)
 *   reply, with no prompt      the last prompt, with the reply and the file added
 *   reply                      the model's text: an edit. The driver reads its files, and stops at the preview.
 *
 * The prompt is an input of its own so that it is saved while the model is asked. By copy and paste, the function then
 * returns null, and the run rests until the user brings the reply.
 */
export function converseFor(given: Host, session: Session, step: RunStep, job: Job, answered?: boolean): Converse {
  const allowed = Math.max(given.settings.context_max_total_chars, step.context_room ?? 0);
  const context_max_total_chars = Math.min(allowed, step.context_chars ?? Infinity);
  const host = { ...given, settings: { ...given.settings, context_max_total_chars } };
  const source = scriptNamed(host, step.script) ?? configuredSource(host.settings);
  const command = checkFor(host, session, step);
  let mayCheck = answered;

  /** Null where the model asks for the check, and the user has yet to agree. */
  async function contextFor(state: RunState, requests: ContextRequest[]): Promise<Gathered | null> {
    const isAgreed = mayCheck ?? (command !== null && isAlwaysAllowed(host.workspace, command) ? true : undefined);
    mayCheck = undefined;
    if (command && isAgreed === undefined && requests.some(({ type }) => type === "check")) return null;
    const files = withDraft(host, draftBefore(host, session, stepAt(step, state)));
    const check = async (): Promise<string> => {
      if (!command) return "No check is set, so none was run.";
      return isAgreed ? checkForModel(files, command, job) : "The user has not agreed to run the check now.";
    };
    const answer: Answer = (context, asked) =>
      answerRequests(context, asked, workspaceReader(files, job.signal, check), budgetOf(host.settings));
    job.report({ phase: "files", text: requests.map(describeRequest).join("\n"), chars: 0 });
    const gathered = await (state.attempts.length === 0
      ? firstContext(files, step, followedRun(session, step), answer, job.signal)
      : answer(state.context, requests));
    job.report({ phase: "working", text: "", chars: 0 });
    return gathered;
  }

  return async (state, tell) => {
    if (job.signal.aborted) return { type: "discard" };
    if (state.waiting.for === "context") {
      const gathered = await contextFor(state, state.waiting.requests);
      return gathered && { type: "context", ...gathered };
    }
    const { prompt } = lastAttempt(state);
    if (!prompt) return promptFor(host, session, stepAt(step, state), source.reply === null);
    if (!source.reply) return null;
    const onProgress = (progress: Progress): void => job.report(modelProgress(progress));
    const input = await source.reply({ state, prompt, tell, isRepair: step.is_repair, signal: job.signal, onProgress });
    job.report({ phase: "working", text: "", chars: 0 });
    return input;
  };
}

/** A run that goes on with a request keeps all that was read for it, and gets what the model was still waiting for. */
async function firstContext(
  host: Host,
  { wishes, message, remark, attachment, whole_files = [] }: RunStep,
  followed: RunStep | undefined,
  answer: Answer,
  signal: AbortSignal,
): Promise<Gathered> {
  const gathered = await gatherContext(host, wishes, signal);
  if (!followed && wishes.earlier.length === 0 && !attachment) return gathered;
  let { context } = gathered;
  if (followed) {
    const { files, searches } = refreshed(host, followed.run.state.context);
    const kept = files.filter(({ path, origin }) => origin !== "found" || !wishes.dropped?.includes(path));
    const added = context.files.filter(({ origin }) => origin !== "found" || !isBrief(message));
    context = added.reduce(withFile, { ...context, files: kept, searches });
  }
  const whole = context.files.filter(({ path }) => whole_files.includes(path));
  context = whole.reduce((sofar, file) => withFile(sofar, { ...file, origin: "named" }), context);
  // A file that is held already is not picked again, so the lines of a new stack trace are asked for.
  const news = [message, remark, attachment !== followed?.attachment && attachment];
  const frames = await framesIn(host, news.filter(Boolean).join("\n"));
  const requests = [...(followed ? unansweredRequests(followed.run.state) : []), ...frames];
  const answered = await answer(context, requests);
  return { context: answered.context, lookups: [...gathered.lookups, ...answered.lookups] };
}

function promptFor(host: Host, session: Session, step: RunStep, isByHand: boolean): RunInput {
  const { state } = step.run;
  const { workspace, settings } = host;
  const rules = promptNamed(settings.prompt, workspace.home);
  if (!rules.ok) return { type: "no_reply", code: rules.code, message: rules.message };
  // A run that went on with a request and got no reply has nothing to add to the history.
  const told = runStepsOf(session).filter(
    ({ id, follows, run }) => id !== step.id && (!follows || run.state.reply || run.state.preview),
  );
  // Nor has the run that this one repeats with more room.
  const isRepeated = step.context_room !== undefined && step.context_room !== told.at(-1)?.context_room;
  const earlier = isRepeated && told.at(-1)?.follows === step.follows ? told.slice(0, -1) : told;
  const before = followedRun(session, step);
  // An extended prompt would keep the cuts that the user has just made room to avoid.
  const followed = step.context_room === undefined || step.context_room === before?.context_room ? before : undefined;
  const [turn] = turnsOf(workspace, followed ? [followed] : []);
  const history = turnsOf(workspace, earlier);
  const draft = draftBefore(host, session, step);
  const drafter = draftStates(session, step)[state.preview ? 0 : 1];
  const command = checkFor(host, session, step);
  const piped = step.attachment && `OUTPUT THAT THE USER ATTACHED:\n${step.attachment}\nEND_OF_OUTPUT`;
  const notices = [
    command &&
      `A check is set: ${withholdSecrets(command)}\nIt runs after your change is written. To see its output now, ask for {"type": "check"}.`,
    piped,
    draft && drafter && draftText(draft, draft.chosen, gateOfRun(drafter)),
  ].flatMap((text) => text || []);
  // After a write that found a file changed, the context is still from before this run's own reply.
  const context = draft && state.preview ? refreshed(withDraft(host, draft), state.context) : state.context;
  const briefing: Briefing = {
    notices,
    rules: rulesOf(rules.value),
    history,
    remark: step.remark,
    seen: isByHand ? session.seen : [],
    budget: budgetOf(settings),
    is_question: step.is_question,
    follows: followed && turn && { state: followed.run.state, turn },
  };
  const prompt = buildPrompt({ ...state, context }, briefing);
  const basis = {
    rules: markOf(rules.value),
    history: recalledTurns(history),
    remark: [step.remark, piped].filter(Boolean).join("\n\n") || null,
  };
  return { type: "prompt", prompt: state.attempts.length === 1 ? { ...prompt, basis } : prompt };
}
