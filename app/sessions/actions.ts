"use server";

// Each action checks its arguments, starts the work and returns at once. The page follows the rest by its event stream.
import * as z from "zod";
import { currentHost } from "@/app/server/current";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { revisionsSchema } from "@/lib/run/run-state-schema";
import type { Host } from "@/lib/runner/host";
import { stepHistory } from "@/lib/runner/undo-run";
import { allowAlways } from "@/lib/session/moves/check-request";
import * as decide from "@/lib/session/moves/decide";
import { FOLLOW_UPS, type FollowUp, followUp, sendWithheld } from "@/lib/session/moves/follow-up";
import { announceChange, cancelJob, progressOf, whenIdle } from "@/lib/session/moves/jobs";
import { approvePlan, previewMendedStep, sendMessage, sendReply } from "@/lib/session/moves/send-message";
import { keepTrying } from "@/lib/session/moves/unattended";
import * as online from "@/lib/session/research/research-moves";
import { loadPageView } from "@/lib/session/view/page-view";
import { confirmWorkspace } from "@/lib/workspace/workspace";

const text = z.string();
const inWorkspace = z.object({ workspace_id: text });
const inAnySession = inWorkspace.extend({ session_id: text.nullable() });
const inSession = inWorkspace.extend({ session_id: text });
const atStep = inSession.extend({ step_id: text });
const index = z.number().int().min(0);
const ticket = inSession.extend({
  run_id: text,
  digest: text,
  proposal: text,
  check: text.nullable(),
});

export type StepAddress = z.infer<typeof atStep>;

type Answer<Value> = Result<Value> | Promise<Result<Value>>;

/** Makes an action. It does nothing for a page that was drawn for another folder than the one now open. */
function action<Arguments extends { workspace_id: string }, Value>(
  schema: z.ZodType<Arguments>,
  move: (host: Host, given: Arguments) => Answer<Value>,
): (given: Arguments) => Promise<Result<Value>> {
  return async (given) => {
    const parsed = schema.safeParse(given);
    if (!parsed.success) return refuse("ERR_BAD_INPUT", z.prettifyError(parsed.error));
    const host = currentHost();
    if (!host.ok) return host;
    const shown = confirmWorkspace(host.value.workspace, parsed.data.workspace_id);
    return shown.ok ? move(host.value, parsed.data) : shown;
  };
}

/** Makes an action of a move at one step. `schemas` check the move's further arguments. */
function stepAction<Given extends unknown[], Value>(
  move: (host: Host, sessionId: string, stepId: string, ...given: Given) => Answer<Value>,
  ...schemas: NoInfer<{ [Index in keyof Given]: z.ZodType<Given[Index]> }>
): (at: StepAddress, ...given: Given) => Promise<Result<Value>> {
  const schema = atStep.extend({ given: z.tuple(schemas as [z.ZodType]) as z.ZodType as z.ZodType<Given> });
  const checked = action(schema, (host, at) => move(host, at.session_id, at.step_id, ...at.given));
  return (at, ...given) => checked({ ...at, given });
}

export const approve = stepAction(approvePlan, z.boolean());
export const answerPrompt = stepAction(decide.pasteReply, index, text);
export const decideCheck = stepAction(decide.answerCheck, text, z.enum(["once", "always", "no"]));
export const goOn = stepAction(followUp, z.enum(Object.keys(FOLLOW_UPS) as FollowUp[]));
export const discard = stepAction(decide.discardRun);
export const restore = stepAction(decide.restoreDraft);
export const previewUnmended = stepAction(decide.skipMend);
/** The actions are read by the reply parser, like any that a model sends. */
export const previewEdit = stepAction(previewMendedStep, index, z.array(z.unknown()));
export const dropPickedFile = stepAction(decide.dropFile, text);
export const sendWithheldFile = stepAction(sendWithheld, text);
export const answerMemory = stepAction(decide.decideMemory, z.boolean());

export const answerResearch = stepAction(online.pasteAnswer, text);
export const dropResearch = stepAction(online.discardResearch);
export const adoptResearch = stepAction(online.takeAsContext);
export const keepResearch = stepAction(online.keepAsNote, z.array(text));
export const searchAgain = stepAction(online.researchAgain);

export const propose = action(inAnySession.extend({ text, picks: z.array(text) }), (host, given) =>
  sendMessage(host, given.session_id, given.text, given.picks),
);

export const previewReply = action(inAnySession.extend({ text, goal: text }), (host, given) =>
  sendReply(host, given.session_id, { text: given.text, goal: given.goal }),
);

const revisions = ticket.extend({ revisions: revisionsSchema, seen: revisionsSchema });

/** Unlike the others, it waits for its work, and gives the view that has it. */
export const saveRevisions = action(revisions, async (host, given) => {
  // Another tab's typing may be on its way to the disk.
  if (progressOf(given.session_id)?.phase === "saving") await whenIdle(given.session_id);
  const started = decide.revisePreview(host, given, given.revisions, given.seen);
  if (!started.ok) return started;
  await whenIdle(given.session_id);
  return loadPageView(host, given.session_id);
});

const trial = ticket.omit({ proposal: true }).extend({ digest: text.nullable(), tries: z.int().min(1).max(20) });

export const tryUntilPassing = action(trial, keepTrying);

export const askBeforeChecks = action(inSession, (host, given) => {
  const saved = allowAlways(host.workspace, null);
  announceChange(given.session_id);
  return saved;
});

export const apply = action(ticket, decide.acceptPreview);

export const cancel = action(inSession, (_host, given) => succeed(cancelJob(given.session_id)));

export const setCheck = action(inSession.extend({ command: text.max(4000).nullable() }), (host, given) =>
  decide.setSessionCheck(host, given.session_id, given.command),
);

export const undoOrRedo = action(
  inAnySession.extend({ direction: z.enum(["undo", "redo"]), transaction_id: text }),
  async (host, given) => {
    const stepped = await stepHistory(host.workspace, given.direction, given.transaction_id);
    if (stepped.ok && given.session_id) announceChange(given.session_id);
    return stepped;
  },
);

/** With a run, "Use as context" will propose that run's request again. */
export const research = action(
  inAnySession.extend({ run_id: text.nullable(), query: text.max(400) }),
  (host, { session_id, run_id, query }) =>
    session_id && run_id
      ? online.researchFor(host, session_id, run_id, query)
      : sendMessage(host, session_id, `online: ${query}`),
);
