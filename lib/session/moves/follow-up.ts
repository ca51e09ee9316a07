// The follow-ups to a run that stopped to ask. Each starts a new run.

import { refuse } from "../../protocol/result";
import { failedCheckRemark } from "../../run/context/check-output";
import { type ContextFile, currentHashes } from "../../run/context/context";
import { fileBlock, sizeOf } from "../../run/context/file-block";
import { gateOfRun } from "../../run/context/run-gate";
import { unseenWarnings } from "../../run/doubts";
import { describeFailures, repairInstruction } from "../../run/prompts/failure-text";
import { clip } from "../../run/prompts/history-text";
import { isForUserToDecide } from "../../run/recovery-policy";
import { summaryOf } from "../../run/review";
import { lastAttempt, latestReport, outcomeOf, type RunInput, type RunStart, type RunState } from "../../run/run-state";
import { unansweredRequests } from "../../run/take-reply";
import type { Host } from "../../runner/host";
import { withholdInJson } from "../../secrets/gate";
import { atLatestRun, MOVED_ON } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { checkFor } from "./check-request";
import { moveDraft } from "./decide";
import { newRunStep, type RunRequest } from "./new-run-step";
import { latestAsked } from "./open-request";
import { perform, type Started } from "./perform";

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

/** About a million tokens. No model takes more, so it is not offered. */
const MAX_OFFERED_CHARS = 4_000_000;
const LEAST_CONTEXT_CHARS = 1000;
/** What is left for the model's own requests beside files that are sent whole. */
const ROOM_FOR_REQUESTS = 60_000;
const MAX_QUOTED_CHARS = 30_000;

/** The choices after the session's last request. Running the check alone leaves the other two open. */
export function followUpsOf(session: Session): FollowUp[] {
  const state = latestAsked(session)?.run.state;
  if (!state) return [];
  const outcome = outcomeOf(state);
  // Nothing has spoken against this change, so there is nothing to repair.
  if (outcome === "rolled_back" && state.check?.cancelled) return ["apply_without_check"];
  if (outcome === "interrupted" && state.inputs.at(-2)?.type === "accept") return [];
  if (outcome === "rolled_back") return ["repair_with_output", "apply_without_check", "check_without_change"];
  if (outcome === "failed" && isForUserToDecide(lastAttempt(state).failures)) return ["apply_anyway", "repair"];
  if (outcome === "failed" && state.start.by_hand) return ["repair"];
  if (unansweredRequests(state).length > 0) return ["more_rounds"];
  if (state.error?.code === "ERR_LLM_CONTEXT_OVERFLOW") return ["send_less", "try_again"];
  return state.start.opening === "ask" && (outcome === "failed" || outcome === "interrupted") ? ["try_again"] : [];
}

/**
 * If the budget cut or left out files of a run's prompt, and it still helps to ask again: all that should then go whole,
 * and about how much context that is.
 */
export function cutFilesOf({ run: { state } }: RunStep): { paths: string[]; chars: number } | null {
  const report = latestReport(state);
  const isPointless = outcomeOf(state) === "applied" || state.error?.code === "ERR_LLM_CONTEXT_OVERFLOW";
  if (!report || state.start.opening !== "ask" || isPointless) return null;
  const cut = report.files.filter(({ whole, is_cut }) => is_cut ?? !whole).map(({ path }) => path);
  const lacking = new Set([...cut, ...report.left_out.map(({ what }) => what)]);
  // A picked file is a guess, of which a part was all that anybody wanted.
  const files = state.context.files.filter(({ path, origin }) => origin !== "found" && lacking.has(path));
  const unsentChars = (file: ContextFile): number => {
    const shown = report.files.find(({ path }) => path === file.path)?.shown ?? [];
    return sizeOf(file) - (shown.length > 0 ? fileBlock(file, shown).text.length : 0);
  };
  const needed = files.reduce((sum, file) => sum + unsentChars(file), report.stats.context_total_chars);
  const chars = Math.ceil(needed / 1000) * 1000;
  // What was whole must not be cut to make way.
  const whole = report.files.filter((file) => file.whole && file.origin !== "found" && file.origin !== "instructions");
  const paths = [...files, ...whole].map(({ path }) => path);
  return files.length > 0 && chars <= MAX_OFFERED_CHARS ? { paths, chars } : null;
}

export const followUp = atLatestRun((host, session, latest, choice: FollowUp, label?: string): Started => {
  const cut = choice === "send_whole" ? cutFilesOf(latest) : null;
  const step = cut ? latest : followUpsOf(session).includes(choice) && latestAsked(session);
  if (!step) return MOVED_ON;
  const { state } = step.run;
  const message = label ?? FOLLOW_UPS[choice];
  const again = (more: Partial<RunRequest>): Started => askAgain(host, session, step, { message, ...more });
  const asNext = (remark?: string): Partial<RunRequest> => ({ remark, follows: step.id });
  const takeOver = (start: Partial<RunStart>, input?: RunInput): Started => {
    const request = { message, follows: step.id, start: { goal: state.start.goal, ...start }, takenFrom: step.run };
    return perform(host, session, newRunStep(host, session, request), { input });
  };

  switch (choice) {
    case "try_again":
      return again({});
    case "send_less": {
      const sent = lastAttempt(state).prompt?.report.stats.context_total_chars ?? 0;
      return again({ budget: { context_chars: Math.max(sent >> 1, LEAST_CONTEXT_CHARS) } });
    }
    case "send_whole":
      return again({ whole_files: cut?.paths, budget: { context_room: (cut?.chars ?? 0) + ROOM_FOR_REQUESTS } });
    case "more_rounds":
      return again(asNext("The user allows more rounds. What you last asked for is answered now."));
    case "repair":
      return again({ ...asNext(refusalRemark(state)), is_repair: true });
    case "repair_with_output":
      return again({ ...asNext(failedCheckRemark(state)), is_repair: true });
    case "apply_without_check":
      return moveDraft(host, session, { message, input: { type: "accept" }, skipsCheck: true });
    case "check_without_change":
      if (checkFor(host, session, step)) return takeOver({ opening: "check" });
      return refuse("ERR_BAD_INPUT", "This workspace no longer has a check command. Choose one in Settings.");
    case "apply_anyway": {
      const { actions, protocol, shown_whole } = lastAttempt(state);
      const text = JSON.stringify({ actions, summary: summaryOf(state) }, null, 2);
      // The new run has no prompt, so it is told what this reply's model never read.
      const warnings = (actions ?? []).flatMap((action) => unseenWarnings(state, action));
      // The user has chosen this very reply, so nobody is asked to mend it.
      return takeOver(
        { opening: "reply", protocol, anchor_optional: state.start.anchor_optional, on_damage: undefined, force: true },
        { type: "reply", text, warnings, shown_whole: shown_whole ?? undefined },
      );
    }
  }
});

/** Asks a step's request again, with a file that was withheld, or some of whose lines were, sent whole. */
export const sendWithheld = atLatestRun((host, session, step, path: string): Started => {
  // What a change came to is built on, while a plan or an answer that lacked the file is made anew.
  const follows = step.run.state.preview ? step.id : step.follows;
  return askAgain(host, session, step, { message: `Send ${path} too`, picks: [...step.wishes.picks, path], follows });
});

/** Unless `more` says otherwise, the second try takes the place of the first, whose reply the model need not see again. */
function askAgain(host: Host, session: Session, step: RunStep, more: Omit<RunRequest, "start">): Started {
  const { wishes, attachment, is_question, remark, follows } = step;
  const { start, context, attempts } = step.run.state;
  // The files that the last reply was about, and that it had not been shown. A generated one is left to the user.
  const held = currentHashes(context);
  const shows = Object.entries(attempts.at(-1)?.snapshots ?? {})
    .filter(([path, { entry, generated }]) => entry.type === "text" && !generated && !held.has(path))
    .map(([path]) => path);
  const same = { picks: wishes.picks, shows, attachment, is_question, remark, follows, ...more };
  return perform(host, session, newRunStep(host, session, { start: { goal: start.goal, mode: start.mode }, ...same }));
}

function refusalRemark(state: RunState): string {
  const [attempt, gate] = [lastAttempt(state), gateOfRun(state)];
  const quoted = JSON.stringify(withholdInJson({ actions: attempt.actions, summary: summaryOf(state) }, gate.text));
  return `Your last reply was:\n${clip(quoted, MAX_QUOTED_CHARS)}\n\n${describeFailures(attempt, gate)}\n\n${repairInstruction(false)}`;
}
