// The ways on from a run that stopped to ask. Each starts a new run.
import { refuse } from "../../protocol/result";
import { previewedFiles } from "../../run/preview";
import { describeFailures } from "../../run/prompts/failure-text";
import { clip } from "../../run/prompts/history-text";
import { isForUserToDecide } from "../../run/recovery-policy";
import { summaryOf } from "../../run/review";
import { lastAttempt, outcomeOf, type RunInput, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { loadLatestRun, MOVED_ON, runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { newRunStep, type RunRequest } from "./new-run-step";
import { checkFor, type Move, perform, type Started } from "./perform";

export const FOLLOW_UPS = {
  apply_anyway: "Apply anyway",
  repair: "Repair",
  repair_with_output: "Repair with this output",
  apply_without_check: "Apply without the check",
  check_without_change: "Run the check without my change",
  try_again: "Try again",
} as const;

export type FollowUp = keyof typeof FOLLOW_UPS;

const MAX_OUTPUT_CHARS = 12_000;
const MAX_QUOTED_CHARS = 30_000;

/** The run that the choices are about, and the choices. Running the check alone leaves the other two open. */
export function followUpsOf(session: Session): { step: RunStep; choices: FollowUp[] } | null {
  const step = runStepsOf(session).findLast(({ run }) => run.state.start.opening !== "check");
  if (!step) return null;
  const { state } = step.run;
  const outcome = outcomeOf(state);
  if (outcome === "rolled_back") {
    return { step, choices: ["repair_with_output", "apply_without_check", "check_without_change"] };
  }
  if (outcome === "failed" && isForUserToDecide(lastAttempt(state).failures)) {
    return { step, choices: ["apply_anyway", "repair"] };
  }
  const mayRetry = state.start.opening === "ask" && (outcome === "failed" || outcome === "interrupted");
  return mayRetry ? { step, choices: ["try_again"] } : null;
}

/** `latestRunId` is the session's latest run as the user saw it, so that a second click does nothing. */
export function followUp(host: Host, sessionId: string, latestRunId: string, choice: FollowUp): Started {
  const loaded = loadLatestRun(host, sessionId, latestRunId);
  if (!loaded.ok) return loaded;
  const { session } = loaded.value;
  const offered = followUpsOf(session);
  if (!offered?.choices.includes(choice)) return MOVED_ON;
  if (choice === "check_without_change" && !checkFor(host, offered.step)) {
    return refuse("ERR_BAD_INPUT", "This workspace no longer has a check command. Choose one in Settings.");
  }
  const { request, move } = wayOn(offered.step, choice);
  return perform(host, session, newRunStep(host, session, { message: FOLLOW_UPS[choice], ...request }), move);
}

function wayOn(step: RunStep, choice: FollowUp): { request: Omit<RunRequest, "message">; move?: Move } {
  const { run, wishes } = step;
  const { state } = run;
  const { goal, mode, anchor_optional } = state.start;
  const askAgain = (remark: string | null): { request: Omit<RunRequest, "message"> } => ({
    request: {
      start: { goal, mode },
      picks: [...wishes.picks, ...filesToShow(state)],
      isRepair: choice !== "try_again",
      ...(remark && { remark }),
    },
  });
  if (choice === "try_again") return askAgain(step.remark);

  const { actions, protocol, force, shown_whole } = lastAttempt(state);
  const text = JSON.stringify({ actions, summary: summaryOf(state) }, null, 2);
  const input: RunInput = { type: "reply", text, ...(shown_whole && { shown_whole }) };
  // The user has chosen this very reply, so nobody is asked to mend it.
  const sameReply = { goal, opening: "reply", protocol, anchor_optional, on_damage: undefined } as const;

  switch (choice) {
    case "apply_anyway":
      return { request: { start: { ...sameReply, force: true }, takenFrom: run }, move: { input } };
    case "apply_without_check": {
      // The user has accepted this very diff. If it comes out otherwise now, it waits at its preview.
      const accepted = JSON.stringify(effectOf(state));
      const acceptsPreview = (again: RunState): boolean => JSON.stringify(effectOf(again)) === accepted;
      return {
        request: { start: { ...sameReply, force }, takenFrom: run, skipsCheck: true },
        move: { input, acceptsPreview },
      };
    }
    case "check_without_change":
      return { request: { start: { goal, opening: "check" }, takenFrom: run } };
    case "repair": {
      const account = describeFailures(lastAttempt(state), state.context);
      return askAgain(`Your last reply was:\n${clip(text, MAX_QUOTED_CHARS)}\n\n${account}`);
    }
    case "repair_with_output": {
      const output = state.check?.output.slice(-MAX_OUTPUT_CHARS) ?? "";
      return askAgain(
        `Your last change failed the project's check and was rolled back, so the files are as before it. Make the whole change again, so that the check passes. The check printed:\n${output}`,
      );
    }
  }
}

function effectOf(state: RunState): unknown {
  return previewedFiles(state).map(({ path, sha256_before, sha256_after, diff }) => [
    path,
    sha256_before,
    sha256_after,
    diff,
  ]);
}

/** The files that the run's last reply was about. A generated one is left to the user to name. */
function filesToShow(state: RunState): string[] {
  return Object.entries(state.attempts.at(-1)?.snapshots ?? {})
    .filter(([, { entry, generated }]) => entry.type === "text" && !generated)
    .map(([path]) => path);
}
