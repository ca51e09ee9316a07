// `--yes` and Keep trying answer for the user. They go on only with what nobody would need to look at first.
import { refusedDamage } from "../../engine/damage";
import { refuse } from "../../protocol/result";
import type { Host } from "../../runner/host";
import { latestRun, loadIdleSession, loadSession, MOVED_ON } from "../store/load-session";
import type { Session } from "../store/session";
import { type SessionView, viewSession } from "../view/session-view";
import { acceptPreview, answerCheck, type PreviewTicket } from "./decide";
import { followUp } from "./follow-up";
import { setTries, whenIdle } from "./jobs";
import type { Started } from "./perform";
import { approvePlan } from "./send-message";

export interface Unattended {
  /** The most writes that may be checked, and which of them is next or under way. */
  tries: { at: number; of: number };
  /** Overrules every stop, and suspicions too. */
  force?: boolean;
  /** Stops at any damage, not only at a syntax break. */
  strict?: boolean;
}

/** Why the preview that waits may not be written unseen. */
export function stopsOf({ pending, draft }: SessionView, { force, strict }: Omit<Unattended, "tries">): string[] {
  if (force || !draft || pending?.type !== "preview") return [];
  return [...refusedDamage(draft.damage, { strict }).map(({ message }) => message), ...draft.doubts];
}

/** The answer to whatever the session waits for, or null where that must be the user's. A repair uses up a try. */
export function unattendedMove(host: Host, view: SessionView, rules: Unattended): Started | null {
  const { id, pending, draft, latest_run_id: runId, research_offer } = view;
  if (!pending || !runId) return null;
  switch (pending.type) {
    case "check":
      return answerCheck(host, id, runId, pending.command, "once");
    case "plan":
      // A plan that only asks for research has nothing to carry out, and one from before a question was not just asked for.
      return research_offer || pending.is_earlier ? null : approvePlan(host, id, runId);
    case "preview":
      return draft && stopsOf(view, rules).length === 0 ? acceptPreview(host, draft.ticket) : null;
    case "choice":
      if (rules.force && pending.choices.includes("apply_anyway")) return followUp(host, id, runId, "apply_anyway");
      if (!pending.choices.includes("repair_with_output") || rules.tries.at >= rules.tries.of) return null;
      rules.tries.at += 1;
      return followUp(host, id, runId, "repair_with_output", `Repair it: try ${rules.tries.at} of ${rules.tries.of}`);
    case "paste":
      return null;
  }
}

/** Whether the last write found the workspace locked. Nobody is there to say when to try again. */
export function isBlocked(session: Session): boolean {
  const state = latestRun(session)?.run.state;
  return state?.waiting.for === "decision" && state.attempts.at(-1)?.failures[0]?.code === "ERR_BUSY";
}

/** What the user saw when they chose to keep trying. */
export interface TriesOrder extends Pick<PreviewTicket, "session_id" | "run_id" | "check"> {
  /** Of the draft, if there was one. */
  digest: string | null;
  tries: number;
}

/** Applies, checks and repairs in the background, until the check passes, the tries run out, or the user is needed. */
export function keepTrying(host: Host, order: TriesOrder): Started {
  const session = loadIdleSession(host, order.session_id);
  if (!session.ok) return session;
  const view = viewSession(host, session.value);
  const { id, draft, pending, latest_run_id, check } = view;
  const isAsSeen = latest_run_id === order.run_id && (draft?.ticket.digest ?? null) === order.digest;
  if (!isAsSeen || check !== order.check) return MOVED_ON;
  if (order.check === null) return refuse("ERR_BAD_INPUT", "Choose a check first: it tells when to stop.");

  // A draft that has just failed the check is repaired before its first try. Any other is tried as it is.
  const isFailed = draft?.has_failed && pending?.type === "choice" && pending.choices.includes("repair_with_output");
  const rules: Unattended = { tries: { at: isFailed ? 0 : 1, of: order.tries } };
  const isTried = draft && !isFailed && pending?.type !== "check";
  const first: SessionView = isTried ? { ...view, pending: { type: "preview" } } : view;
  const started = unattendedMove(host, first, rules);
  if (started?.ok) goOn(host, id, order.check, rules).catch(console.error);
  return started ?? refuse("ERR_EDIT_SUSPICIOUS", stopsOf(first, rules)[0] ?? "There is nothing to try.");
}

async function goOn(host: Host, sessionId: string, check: string, rules: Unattended): Promise<void> {
  for (;;) {
    setTries(sessionId, { ...rules.tries });
    if ((await whenIdle(sessionId)) === "cancelled") return;
    const session = loadSession(host, sessionId);
    if (!session.ok) return;
    const view = viewSession(host, session.value);
    // The user agreed to one check, and another tab may have chosen another since.
    if (isBlocked(session.value) || view.check !== check || !unattendedMove(host, view, rules)?.ok) return;
  }
}
