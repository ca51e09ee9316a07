import type { ProtocolVersion } from "../../protocol/reply";
import { refuse } from "../../protocol/result";
import { isQuestion, readMessage, refersBack } from "../../run/read-message";
import type { Host } from "../../runner/host";
import { contextForPlan } from "../context/gather-context";
import { changedSince, refreshed, withWishedFile } from "../context/read-for-prompt";
import { beginResearch } from "../research/research-moves";
import { loadIdleSession, loadLatestRun, MOVED_ON } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { newRunStep } from "./new-run-step";
import { followedRun, isAnswer, latestAsked, openRequest, standingPlan } from "./open-request";
import { perform, type Started } from "./perform";
import { draftBefore, draftFailure, draftStepOf, withDraft } from "./session-draft";

const MAX_MESSAGE_CHARS = 100_000;
const MAX_PICKS = 40;
const PASTED_GOAL = "Apply a pasted reply";

/** Starts what a message asks for. With no `sessionId` it starts a session too. */
export function sendMessage(
  host: Host,
  sessionId: string | null,
  text: string,
  picks: string[] = [],
  attachment?: string,
): Started {
  if (text.length > MAX_MESSAGE_CHARS || picks.length > MAX_PICKS) {
    const limits = `${MAX_MESSAGE_CHARS.toLocaleString("en")} characters and ${MAX_PICKS} files`;
    return refuse(
      "ERR_BAD_INPUT",
      `A message can have at most ${limits}. Shorten it, and name files instead of pasting them.`,
    );
  }
  const loaded = loadIdleSession(host, sessionId);
  if (!loaded.ok) return loaded;
  const session = loaded.value;
  const message = text.trim();
  const intent = readMessage(message);
  if (intent.type === "research") return beginResearch(host, session, intent.query, null);
  if (intent.type === "approve") {
    const plan = standingPlan(session);
    return plan ? carryOut(host, session, plan, message, { picks, attachment }) : nothingToConfirm(session);
  }
  if (intent.goal === "") return refuse("ERR_BAD_INPUT", "Say what should change.");

  const open = revisedRun(host, session, intent.goal);
  const step = newRunStep(host, session, {
    message,
    start: { mode: intent.mode, goal: open ? withRevision(open.run.state.start.goal, intent.goal) : intent.goal },
    picks: [...(open?.wishes.picks ?? []), ...picks],
    follows: open && latestAsked(session)?.id,
    isQuestion: intent.goal === message && intent.mode === "plan" && isQuestion(message),
    attachment,
    remark: draftFailure(session),
  });
  return perform(host, session, step);
}

/** The run whose request a message adds to, if it is not a request of its own. */
function revisedRun({ scripts }: Host, session: Session, goal: string): RunStep | undefined {
  if (scripts?.some(({ request }) => request === goal)) return undefined;
  const latest = latestAsked(session);
  return openRequest(session) ?? (latest && isAnswer(latest) && refersBack(goal) ? latest : undefined);
}

/** To send the same words again adds nothing. */
function withRevision(goal: string, revision: string): string {
  if (goal === PASTED_GOAL) return revision;
  return goal === revision || goal.endsWith(`\n\n${revision}`) ? goal : `${goal}\n\n${revision}`;
}

function nothingToConfirm(session: Session): Started {
  return draftStepOf(session)
    ? refuse("ERR_BAD_INPUT", "A preview is waiting. Choose Apply to write it, or say what to change.")
    : refuse("ERR_BAD_INPUT", "No plan is waiting, so there is nothing to confirm. Say what should change.");
}

/** The OK button. With `refresh`, files that have changed since the plan are read again first. */
export function approvePlan(host: Host, sessionId: string, latestRunId: string, refresh = false): Started {
  const loaded = loadLatestRun(host, sessionId, latestRunId);
  if (!loaded.ok) return loaded;
  const { session } = loaded.value;
  const plan = standingPlan(session);
  return plan ? carryOut(host, session, plan, "OK", { refresh }) : MOVED_ON;
}

function carryOut(
  host: Host,
  session: Session,
  plan: RunStep,
  message: string,
  { refresh: isAsked = false, picks = [], attachment }: { refresh?: boolean; picks?: string[]; attachment?: string },
): Started {
  const latest = latestAsked(session);
  const step = newRunStep(host, session, {
    message,
    start: { mode: "apply", goal: plan.run.state.start.goal },
    follows: latest && isAnswer(latest) ? latest.id : plan.id,
    picks: [...plan.wishes.picks, ...picks],
    attachment,
    wholeFiles: plan.whole_files,
    remark: "The user has approved your latest plan. Carry it out.",
  });

  const files = withDraft(host, draftBefore(host, session, step, step.run.state));
  // The user may have typed in the draft since the plan.
  const refresh = isAsked || files.draft !== undefined;
  // A question about the plan may have brought in more files.
  const planned = (followedRun(session, step) ?? plan).run.state.context;
  let context = { ...(refresh ? refreshed(files, planned) : planned), research: step.wishes.research };
  for (const path of picks) context = withWishedFile(files, context, { path, origin: "named", ranges: [] });
  const reread = [...picks, ...(refresh ? changedSince(files, planned) : [])];
  const approved = { summary: plan.run.state.reply?.summary ?? "", reread, dropped: step.wishes.dropped ?? [] };
  const input = contextForPlan(files, context, approved).then((gathered) => ({
    type: "context" as const,
    ...gathered,
  }));
  return perform(host, session, { ...step, follows_research: plan.follows_research }, { input });
}

export interface ReadyReply {
  text: string;
  /** What it is for, as the session and the trace show it. */
  goal?: string;
  /** What the user pressed, where the session should show that in place of the goal. */
  message?: string;
  protocol?: ProtocolVersion;
  anchorOptional?: boolean;
  /** It was mended in the miss view. Any other miss in it is left for the user too. */
  isByHand?: boolean;
}

/** Takes a reply that was written elsewhere, or an edit from the miss view, straight to a preview. */
export function sendReply(host: Host, sessionId: string | null, reply: ReadyReply): Started {
  if (reply.text.trim() === "") return refuse("ERR_BAD_INPUT", "Paste a reply first.");
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const goal = reply.goal?.trim().slice(0, MAX_MESSAGE_CHARS) || PASTED_GOAL;
  const step = newRunStep(host, session.value, {
    message: reply.message ?? goal,
    follows: reply.isByHand ? latestAsked(session.value)?.id : undefined,
    start: {
      goal,
      opening: "reply",
      anchor_optional: reply.anchorOptional ?? false,
      ...(reply.isByHand && { by_hand: true, on_damage: undefined }),
      ...(reply.protocol && { protocol: reply.protocol }),
    },
  });
  return perform(host, session.value, step, { input: { type: "reply", text: reply.text } });
}
