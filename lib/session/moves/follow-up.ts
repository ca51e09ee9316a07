// The follow-ups to a run that stopped to ask. Each starts a new run.

import { refuse } from "../../protocol/result";
import { currentHashes } from "../../run/context/context";
import { roomForAll } from "../../run/context/room-for-all";
import { gateOfRun } from "../../run/context/run-gate";
import { unansweredRequests } from "../../run/context-rounds";
import { unseenWarnings } from "../../run/doubts";
import { failedCheckRemark } from "../../run/prompts/check-text";
import { describeFailures, repairInstruction } from "../../run/prompts/failure-text";
import { clip } from "../../run/prompts/history-text";
import { isForUserToDecide } from "../../run/recovery-policy";
import { summaryOf } from "../../run/review";
import { lastAttempt, outcomeOf, type RunInput, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { withholdInJson } from "../../secrets/gate";
import { loadLatestRun, MOVED_ON } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { checkFor } from "./check-request";
import { moveDraft } from "./move-draft";
import { newRunStep, type RunRequest } from "./new-run-step";
import { latestAsked } from "./open-request";
import { type Move, perform, type Started } from "./perform";
import { draftStepOf } from "./session-draft";

export const FOLLOW_UPS = {
  apply_anyway: "Apply anyway",
  repair: "Repair",
  repair_with_output: "Repair with this output",
  apply_without_check: "Apply without the check",
  check_without_change: "Run the check without my change",
  send_less: "Send less",
  send_whole: "Ask again with whole files",
  try_again: "Try again",
  more_rounds: "Allow more rounds",
} as const;

export type FollowUp = keyof typeof FOLLOW_UPS;

const SECOND_TRIES: FollowUp[] = ["try_again", "send_less", "send_whole"];
const LEAST_CONTEXT_CHARS = 1000;
/** What is left for the model's own requests beside files that are sent whole. */
const ROOM_FOR_REQUESTS = 60_000;
const MAX_QUOTED_CHARS = 30_000;

/** The run that the choices are about, and the choices. Running the check alone leaves the other two open. */
export function followUpsOf(session: Session): { step: RunStep; choices: FollowUp[] } | null {
  const step = latestAsked(session);
  if (!step) return null;
  const { state } = step.run;
  const outcome = outcomeOf(state);
  // Nothing has spoken against this change, so there is nothing to repair.
  if (outcome === "rolled_back" && state.check?.cancelled) return { step, choices: ["apply_without_check"] };
  if (outcome === "interrupted" && state.inputs.at(-2)?.type === "accept") return null;
  if (outcome === "rolled_back") {
    return { step, choices: ["repair_with_output", "apply_without_check", "check_without_change"] };
  }
  if (outcome === "failed" && isForUserToDecide(lastAttempt(state).failures)) {
    return { step, choices: ["apply_anyway", "repair"] };
  }
  if (outcome === "failed" && state.start.by_hand) return { step, choices: ["repair"] };
  if (unansweredRequests(state).length > 0) return { step, choices: ["more_rounds"] };
  if (state.error?.code === "ERR_LLM_CONTEXT_OVERFLOW") return { step, choices: ["send_less", "try_again"] };
  const mayRetry = state.start.opening === "ask" && (outcome === "failed" || outcome === "interrupted");
  return mayRetry ? { step, choices: ["try_again"] } : null;
}

/** The files that a run's prompt had no room for, while it still helps to ask again with them. */
export function cutFilesOf({ run: { state } }: RunStep): ReturnType<typeof roomForAll> {
  const report = state.attempts.findLast(({ prompt }) => prompt)?.prompt?.report;
  const isPointless = outcomeOf(state) === "applied" || state.error?.code === "ERR_LLM_CONTEXT_OVERFLOW";
  return report && state.start.opening === "ask" && !isPointless ? roomForAll(state.context, report) : null;
}

/** `latestRunId` is the session's latest run as the user saw it, so that a second click does nothing. */
export function followUp(
  host: Host,
  sessionId: string,
  latestRunId: string,
  choice: FollowUp,
  message: string = FOLLOW_UPS[choice],
): Started {
  const loaded = loadLatestRun(host, sessionId, latestRunId);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const offered = choice === "send_whole" && cutFilesOf(step) ? { step, choices: [choice] } : followUpsOf(session);
  if (!offered?.choices.includes(choice)) return MOVED_ON;
  if (choice === "check_without_change" && !checkFor(host, session, offered.step)) {
    return refuse("ERR_BAD_INPUT", "This workspace no longer has a check command. Choose one in Settings.");
  }
  if (choice === "apply_without_check") {
    const holder = draftStepOf(session);
    return holder
      ? moveDraft(host, session, holder, { message, input: { type: "accept" }, skipsCheck: true })
      : MOVED_ON;
  }
  const { request, move } = requestFor(offered.step, choice);
  // A second try takes the place of the first, whose reply the model need not see again.
  const follows = SECOND_TRIES.includes(choice) ? offered.step.follows : offered.step.id;
  return perform(host, session, newRunStep(host, session, { message, follows, ...request }), move);
}

/** Asks a step's request again, with a file that was withheld, or some of whose lines were, sent whole. */
export function sendWithheld(host: Host, sessionId: string, latestRunId: string, path: string): Started {
  const loaded = loadLatestRun(host, sessionId, latestRunId);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const { request } = requestFor(step, "try_again");
  // What a change came to is built on, while a plan or an answer that lacked the file is made anew.
  const follows = step.run.state.preview ? step.id : step.follows;
  const again = { ...request, message: `Send ${path} too`, picks: [...step.wishes.picks, path], follows };
  return perform(host, session, newRunStep(host, session, again));
}

function requestFor(
  step: RunStep,
  choice: Exclude<FollowUp, "apply_without_check">,
): { request: Omit<RunRequest, "message">; move?: Move } {
  const { run, wishes } = step;
  const { state } = run;
  const { goal, mode, anchor_optional } = state.start;
  const askAgain = (remark?: string | null, more?: Partial<RunRequest>): { request: Omit<RunRequest, "message"> } => ({
    request: {
      start: { goal, mode },
      picks: wishes.picks,
      shows: filesToShow(state),
      attachment: step.attachment,
      isRepair: choice === "repair" || choice === "repair_with_output",
      isQuestion: step.is_question,
      ...(remark && { remark }),
      ...more,
    },
  });
  if (choice === "try_again") return askAgain(step.remark);
  if (choice === "send_less") {
    const sent = lastAttempt(state).prompt?.report.stats.context_total_chars ?? 0;
    return askAgain(step.remark, { budget: { context_chars: Math.max(sent >> 1, LEAST_CONTEXT_CHARS) } });
  }
  if (choice === "send_whole") {
    const { paths = [], chars = 0 } = cutFilesOf(step) ?? {};
    return askAgain(step.remark, { wholeFiles: paths, budget: { context_room: chars + ROOM_FOR_REQUESTS } });
  }
  if (choice === "repair_with_output") return askAgain(failedCheckRemark(state));
  if (choice === "check_without_change") return { request: { start: { goal, opening: "check" }, takenFrom: run } };
  if (choice === "more_rounds")
    return askAgain("The user allows more rounds. What you last asked for is answered now.");

  const { actions, protocol, shown_whole } = lastAttempt(state);
  const text = JSON.stringify({ actions, summary: summaryOf(state) }, null, 2);
  if (choice === "repair") {
    const account = describeFailures(lastAttempt(state), gateOfRun(state));
    const quoted = clip(JSON.stringify(withholdInJson(JSON.parse(text), gateOfRun(state).text)), MAX_QUOTED_CHARS);
    return askAgain(`Your last reply was:\n${quoted}\n\n${account}\n\n${repairInstruction(false)}`);
  }
  // "Apply anyway": the user has chosen this very reply, so nobody is asked to mend it.
  const start = { goal, opening: "reply", protocol, anchor_optional, on_damage: undefined, force: true } as const;
  // A run that takes over a reply has no prompt, so it is told what that reply's model never read.
  const warnings = (actions ?? []).flatMap((action) => unseenWarnings(state, action));
  const input: RunInput = { type: "reply", text, warnings, ...(shown_whole && { shown_whole }) };
  return { request: { start, takenFrom: run }, move: { input } };
}

/** The files that the run's last reply was about, and that it had not been shown. A generated one is left to the user. */
function filesToShow(state: RunState): string[] {
  const held = currentHashes(state.context);
  return Object.entries(state.attempts.at(-1)?.snapshots ?? {})
    .filter(([path, { entry, generated }]) => entry.type === "text" && !generated && !held.has(path))
    .map(([path]) => path);
}
