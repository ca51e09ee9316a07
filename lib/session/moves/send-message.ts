import { refuse } from "../../protocol/result";
import { isQuestion, readMessage, refersBack } from "../../run/read-message";
import type { RunInput } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { actionsIn, listIn, objectIn } from "../../traces/loose-json";
import { readTrace } from "../../traces/read-trace";
import { contextForPlan } from "../context/gather-context";
import { changedSince, refreshed, withWishedFile } from "../context/read-for-prompt";
import { beginResearch } from "../research/research-moves";
import { atLatestRun, atStep, loadIdleSession, MOVED_ON, newSession } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { newRunStep, type RunRequest } from "./new-run-step";
import { followedRun, isAnswer, latestAsked, openRequest, standingPlan } from "./open-request";
import { perform, type Started } from "./perform";
import { draftBefore, draftFailure, draftStepOf, withDraft } from "./session-draft";

const MAX_MESSAGE_CHARS = 100_000;
const MAX_PICKS = 40;
const PASTED_GOAL = "Apply a pasted reply";
const NO_SUCH_ATTEMPT = refuse("ERR_NOT_FOUND", "The run has no such attempt. Reload the page.");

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
    if (plan) return carryOut(host, session, plan, { message, picks, attachment });
    return draftStepOf(session)
      ? refuse("ERR_BAD_INPUT", "A preview is waiting. Choose Apply to write it, or say what to change.")
      : refuse("ERR_BAD_INPUT", "No plan is waiting, so there is nothing to confirm. Say what should change.");
  }
  if (intent.goal === "") return refuse("ERR_BAD_INPUT", "Say what should change.");

  const open = revisedRun(host, session, intent.goal);
  const step = newRunStep(host, session, {
    message,
    start: { mode: intent.mode, goal: open ? withRevision(open.run.state.start.goal, intent.goal) : intent.goal },
    picks: [...(open?.wishes.picks ?? []), ...picks],
    follows: open && latestAsked(session)?.id,
    is_question: intent.goal === message && intent.mode === "plan" && isQuestion(message),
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

/** The OK button. With `refresh`, files that have changed since the plan are read again first. */
export const approvePlan = atLatestRun((host, session, _latest, refresh?: boolean): Started => {
  const plan = standingPlan(session);
  return plan ? carryOut(host, session, plan, { message: "OK", refresh }) : MOVED_ON;
});

type Approval = Pick<RunRequest, "message" | "picks" | "attachment"> & { refresh?: boolean };

function carryOut(host: Host, session: Session, plan: RunStep, approval: Approval): Started {
  const { message, picks = [], attachment } = approval;
  const latest = latestAsked(session);
  const step = newRunStep(host, session, {
    message,
    start: { mode: "apply", goal: plan.run.state.start.goal },
    follows: latest && isAnswer(latest) ? latest.id : plan.id,
    picks: [...plan.wishes.picks, ...picks],
    attachment,
    whole_files: plan.whole_files,
    remark: "The user has approved your latest plan. Carry it out.",
  });

  const files = withDraft(host, draftBefore(host, session, step));
  // The user may have typed in the draft since the plan.
  const refresh = approval.refresh || files.draft !== undefined;
  // A question about the plan may have brought in more files.
  const planned = (followedRun(session, step) ?? plan).run.state.context;
  let context = { ...(refresh ? refreshed(files, planned) : planned), research: step.wishes.research };
  for (const path of picks) {
    context = withWishedFile(files, context, { path, origin: "named", ranges: [], secrets: "sent" });
  }
  const reread = [...picks, ...(refresh ? changedSince(files, planned) : [])];
  const approved = { summary: plan.run.state.reply?.summary ?? "", reread, dropped: step.wishes.dropped ?? [] };
  const input = contextForPlan(files, context, approved).then((read): RunInput => ({ type: "context", ...read }));
  return perform(host, session, { ...step, follows_research: plan.follows_research }, { input });
}

/** Takes a reply that was written elsewhere straight to a preview. `goal` says what it is for. */
export function sendReply(host: Host, sessionId: string | null, reply: { text: string; goal?: string }): Started {
  if (reply.text.trim() === "") return refuse("ERR_BAD_INPUT", "Paste a reply first.");
  const goal = reply.goal?.trim().slice(0, MAX_MESSAGE_CHARS) || PASTED_GOAL;
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const step = newRunStep(host, session.value, { message: goal, start: { goal, opening: "reply" } });
  return perform(host, session.value, step, { input: { type: "reply", text: reply.text } });
}

/** Takes the actions that were mended in the miss view of a session's attempt to a preview in that session. */
export const previewMendedStep = atStep((host, session, step, index: number, actions: unknown[]): Started => {
  const state = step.type === "run" ? step.run.state : null;
  const protocol = state?.attempts[index]?.protocol;
  if (!state || !protocol) return NO_SUCH_ATTEMPT;
  const { goal, anchor_optional } = state.start;
  const start = { goal, protocol, anchor_optional };
  return previewMended(host, session, actions, { message: "Use this edit", start, follows: latestAsked(session)?.id });
});

/** Starts a session at the preview of the mended actions of a trace's attempt. */
export function previewMendedTrace(host: Host, traceId: string, index: number, actions: unknown[]): Started {
  const stored = readTrace(host.workspace, traceId);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  const protocol = trace.attempts[index]?.protocol;
  if (protocol !== 1 && protocol !== 2 && protocol !== 3) return NO_SUCH_ATTEMPT;
  const goal = trace.goal.trim().slice(0, MAX_MESSAGE_CHARS) || "Apply a mended edit";
  // Edits imported from other agents have no anchor.
  const anchor_optional = actionsIn(actions).some(({ edits }) => listIn(edits).some((edit) => !objectIn(edit)?.anchor));
  const message = `Use the mended edit of trace ${trace.trace_id}`;
  return previewMended(host, newSession(), actions, { message, start: { goal, protocol, anchor_optional } });
}

/** They go as they are, hashes included, so that the run says if a file has changed since. Other misses are the user's too. */
function previewMended(host: Host, session: Session, actions: unknown[], request: RunRequest): Started {
  const start = { ...request.start, opening: "reply" as const, by_hand: true, on_damage: undefined };
  const text = JSON.stringify({ actions, summary: "" }, null, 2);
  return perform(host, session, newRunStep(host, session, { ...request, start }), { input: { type: "reply", text } });
}
