"use server";

// Each action checks its arguments, starts the work and returns at once. The page follows the rest by its event stream.
import * as z from "zod";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { revisionsSchema } from "@/lib/run/run-state-schema";
import type { Host } from "@/lib/runner/host";
import { stepHistory } from "@/lib/runner/undo-run";
import { allowAlways } from "@/lib/session/moves/check-request";
import {
  acceptPreview,
  answerCheck,
  decideMemory,
  discardRun,
  pasteReply,
  restoreDraft,
  revisePreview,
  setSessionCheck,
  skipMend,
} from "@/lib/session/moves/decide";
import { dropFile } from "@/lib/session/moves/drop-file";
import { FOLLOW_UPS, type FollowUp, followUp, sendWithheld } from "@/lib/session/moves/follow-up";
import { announceChange, cancelJob, progressOf, whenIdle } from "@/lib/session/moves/jobs";
import { previewMendedStep } from "@/lib/session/moves/preview-mended";
import { approvePlan, sendMessage, sendReply } from "@/lib/session/moves/send-message";
import { keepTrying } from "@/lib/session/moves/unattended";
import {
  discardResearch,
  keepAsNote,
  pasteAnswer,
  researchAgain,
  researchFor,
  takeAsContext,
} from "@/lib/session/research/research-moves";
import { loadPageView } from "@/lib/session/view/page-view";
import { confirmWorkspace } from "@/lib/workspace/workspace";
import { currentHost } from "./current-host";

const inWorkspace = z.object({ workspace_id: z.string() });
const inAnySession = inWorkspace.extend({ session_id: z.string().nullable() });
const inSession = inWorkspace.extend({ session_id: z.string() });
const atStep = inSession.extend({ step_id: z.string() });
const index = z.number().int().min(0);
const ticket = inSession.extend({
  run_id: z.string(),
  digest: z.string(),
  proposal: z.string(),
  check: z.string().nullable(),
});

/** Makes an action. It does nothing for a page that was drawn for another folder than the one now open. */
function action<Arguments extends { workspace_id: string }, Value>(
  schema: z.ZodType<Arguments>,
  move: (host: Host, given: Arguments) => Result<Value> | Promise<Result<Value>>,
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

export const propose = action(inAnySession.extend({ text: z.string(), picks: z.array(z.string()) }), (host, given) =>
  sendMessage(host, given.session_id, given.text, given.picks),
);

export const approve = action(atStep.extend({ refresh: z.boolean() }), (host, given) =>
  approvePlan(host, given.session_id, given.step_id, given.refresh),
);

export const previewReply = action(inAnySession.extend({ text: z.string(), goal: z.string() }), (host, given) =>
  sendReply(host, given.session_id, { text: given.text, goal: given.goal }),
);

/** The actions are read by the reply parser, like any that a model sends. */
export const previewEdit = action(atStep.extend({ attempt: index, actions: z.array(z.unknown()) }), (host, given) =>
  previewMendedStep(host, given.session_id, given.step_id, given.attempt, given.actions),
);

/** Unlike the others, it waits for its work, and gives the view that has it. */
export const saveRevisions = action(ticket.extend({ revisions: revisionsSchema }), async (host, given) => {
  // Another tab's typing may be on its way to the disk.
  if (progressOf(given.session_id)?.phase === "saving") await whenIdle(given.session_id);
  const started = revisePreview(host, given, given.revisions);
  if (!started.ok) return started;
  await whenIdle(given.session_id);
  return loadPageView(host, given.session_id);
});

export const tryUntilPassing = action(
  inSession.extend({
    run_id: z.string(),
    check: z.string().nullable(),
    digest: z.string().nullable(),
    tries: z.int().min(1).max(20),
  }),
  keepTrying,
);

export const decideCheck = action(
  atStep.extend({ command: z.string(), answer: z.enum(["once", "always", "no"]) }),
  (host, given) => answerCheck(host, given.session_id, given.step_id, given.command, given.answer),
);

export const askBeforeChecks = action(inSession, (host, given) => {
  const saved = allowAlways(host.workspace, null);
  announceChange(given.session_id);
  return saved;
});

export const restore = action(atStep, (host, given) => restoreDraft(host, given.session_id, given.step_id));

export const sendWithheldFile = action(atStep.extend({ path: z.string() }), (host, given) =>
  sendWithheld(host, given.session_id, given.step_id, given.path),
);

export const apply = action(ticket, acceptPreview);

export const discard = action(atStep, (host, given) => discardRun(host, given.session_id, given.step_id));

export const previewUnmended = action(atStep, (host, given) => skipMend(host, given.session_id, given.step_id));

export const dropPickedFile = action(atStep.extend({ path: z.string() }), (host, given) =>
  dropFile(host, given.session_id, given.step_id, given.path),
);

export const answerPrompt = action(atStep.extend({ attempt: index, text: z.string() }), (host, given) =>
  pasteReply(host, given.session_id, given.step_id, given.attempt, given.text),
);

export const goOn = action(atStep.extend({ choice: z.enum(Object.keys(FOLLOW_UPS) as FollowUp[]) }), (host, given) =>
  followUp(host, given.session_id, given.step_id, given.choice),
);

export const cancel = action(inSession, (_host, given) => succeed(cancelJob(given.session_id)));

export const setCheck = action(inSession.extend({ command: z.string().max(4000).nullable() }), (host, given) =>
  setSessionCheck(host, given.session_id, given.command),
);

export const undoOrRedo = action(
  inAnySession.extend({ direction: z.enum(["undo", "redo"]), transaction_id: z.string() }),
  async (host, given) => {
    const stepped = await stepHistory(host.workspace, given.direction, given.transaction_id);
    if (stepped.ok && given.session_id) announceChange(given.session_id);
    return stepped;
  },
);

export const answerMemory = action(atStep.extend({ store: z.boolean() }), (host, given) =>
  decideMemory(host, given.session_id, given.step_id, given.store),
);

/** With a run, "Use as context" will propose that run's request again. */
export const research = action(
  inAnySession.extend({ run_id: z.string().nullable(), query: z.string().max(400) }),
  (host, { session_id, run_id, query }) =>
    session_id && run_id
      ? researchFor(host, session_id, run_id, query)
      : sendMessage(host, session_id, `online: ${query}`),
);

export const answerResearch = action(atStep.extend({ text: z.string() }), (host, given) =>
  pasteAnswer(host, given.session_id, given.step_id, given.text),
);

export const dropResearch = action(atStep, (host, given) => discardResearch(host, given.session_id, given.step_id));

export const adoptResearch = action(atStep, (host, given) => takeAsContext(host, given.session_id, given.step_id));

export const keepResearch = action(atStep.extend({ agreed: z.array(z.string()) }), (host, given) =>
  keepAsNote(host, given.session_id, given.step_id, given.agreed),
);

export const searchAgain = action(atStep, (host, given) => researchAgain(host, given.session_id, given.step_id));
