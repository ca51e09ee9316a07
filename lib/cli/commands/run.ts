import { hasModel } from "../../model/endpoint";
import type { ProtocolVersion } from "../../protocol/reply";
import { refuse, succeed } from "../../protocol/result";
import { isConfirmation } from "../../run/read-message";
import type { Attempt } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { withExamples } from "../../sample/find-script";
import { cancelJob, type Progress, watchSession, whenIdle } from "../../session/moves/jobs";
import type { Started } from "../../session/moves/perform";
import { sendMessage } from "../../session/moves/send-message";
import { researchTrace } from "../../session/research/research-trace";
import { loadSession } from "../../session/store/load-session";
import type { Session, Step } from "../../session/store/session";
import { listSessionRecords } from "../../session/store/session-store";
import { viewSession } from "../../session/view/session-view";
import { readTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import type { Trace } from "../../traces/trace-format";
import { traceOfRun } from "../../traces/trace-of-run";
import { type CommandContext, colors, type ExitCode, fail, printJson } from "../command-context";
import { cancellingOnSignal } from "../interruption";
import { exitCodeOf } from "../print-trace";
import { recoverFirst } from "../recover-first";
import { nextMove } from "../terminal/next-move";
import { printStep } from "../terminal/print-step";

interface Options {
  yes?: boolean;
  file?: string[];
  continue?: boolean;
  check?: string;
  label?: string[];
  protocol?: ProtocolVersion;
}

const ERASE_LINE = "\r\u001b[K";

const ACTIVITIES: Record<Progress["phase"], string> = {
  working: "",
  files: "Looking through the files",
  model: "The model is writing",
  thinking: "The model is thinking",
  check: "The check is running",
  search: "Searching the web",
};

export async function run(context: CommandContext, message: string, options: Options): Promise<ExitCode> {
  const { workspace, json } = context;
  const settings = {
    ...context.settings,
    ...(options.protocol && { protocol_version: options.protocol }),
    ...(options.check !== undefined && { check_command: options.check }),
  };
  const host = withExamples({ workspace, settings });
  const isScripted = host.scripts?.some(({ request }) => message.endsWith(request) || isConfirmation(message));
  if (!hasModel(settings) && !isScripted) {
    const advice = "Set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL, or work by copy and paste in `papayu serve`.";
    return fail(context, refuse("ERR_LLM_NOT_CONFIGURED", `No model is set. ${advice}`));
  }
  const sessionId = options.continue ? listSessionRecords(workspace)[0]?.id : null;
  if (sessionId === undefined)
    return fail(context, refuse("ERR_NOT_FOUND", "This workspace has no session to continue."));
  await recoverFirst(workspace);

  const { yes = false, check, protocol } = options;
  const folder = workspace.root === process.cwd() ? undefined : workspace.root;
  const terminal = {
    yes,
    mayAsk: !json && process.stdin.isTTY === true,
    repeated: { folder, check, protocol, labels: options.label ?? [] },
  };
  const earlier = sessionId === null ? null : loadSession(host, sessionId);
  if (earlier && !earlier.ok) return fail(context, earlier);
  const shown = new Set(earlier?.value.step_ids);
  const printed = new Map<string, string>();
  const attemptCounts = new Map(earlier?.value.steps.map((step) => [step.id, attemptsOf(step).length]));

  let started = openingMove(host, earlier?.value ?? null, message, options);
  while (started.ok) {
    const { session_id, step_id } = started.value;
    await followWork(session_id);
    const session = loadSession(host, session_id);
    if (!session.ok) return fail(context, session);
    const view = viewSession(host, session.value);
    // The step that was moved, and those that followed it unasked.
    const steps = view.steps.filter(({ id }) => id === step_id || !shown.has(id));
    for (const { id } of steps) shown.add(id);
    if (!json) for (const step of steps) printStep(step, printed);

    const lastView = steps.at(-1);
    const last = session.value.steps.find(({ id }) => id === lastView?.id);
    if (!lastView || !last) return fail(context, refuse("ERR_NOT_FOUND", "The session has no steps."));
    // With --yes nobody is there to say when to try again. The preview is kept, for a later command.
    const isBlocked = yes && foundBusy(last, attemptCounts.get(last.id) ?? 0);
    const next = await nextMove(
      host,
      view,
      lastView,
      isBlocked ? { ...terminal, yes: false, mayAsk: false } : terminal,
    );
    if (!next) {
      const trace = traceOfStep(host, session_id, last);
      if (json) printJson(trace);
      if (trace.error_code === "ERR_LLM_NOT_CONFIGURED") return 2;
      // Running the check alone ends well, but the change that it was about stays rolled back.
      return isBlocked || (last.type === "run" && view.pending?.type === "choice") ? 1 : exitCodeOf(trace.outcome);
    }
    started = next;
  }
  return fail(context, started);
}

/** Waits for a session to come to rest, with a line of progress on a terminal. Ctrl+C cancels the work. */
async function followWork(sessionId: string): Promise<void> {
  const show = (text: string): void => {
    // The cursor goes back to the start, so that an event's line overwrites this one.
    if (process.stderr.isTTY) process.stderr.write(`${ERASE_LINE}${colors.dim(text)}\r`);
  };
  const stopWatching = watchSession(sessionId, (news) => {
    if (news.type !== "progress") return;
    const { phase, chars } = news.progress;
    show(ACTIVITIES[phase] && `${ACTIVITIES[phase]}…${chars > 0 ? ` ${chars} characters` : ""}`);
  });
  await cancellingOnSignal(
    () => cancelJob(sessionId),
    () => whenIdle(sessionId),
  );
  stopWatching();
  show("");
}

function attemptsOf(step: Step): Attempt[] {
  return step.type === "run" ? step.run.state.attempts : [];
}

/** Whether a write found the workspace locked, after the attempts that earlier commands made. */
function foundBusy(step: Step, earlierAttempts: number): boolean {
  return attemptsOf(step).slice(earlierAttempts).at(-1)?.failures[0]?.code === "ERR_BUSY";
}

/** A confirmation of a preview that an earlier command left waiting shows it again, and leads to the question. */
function openingMove(host: Host, session: Session | null, message: string, options: Options): Started {
  if (session && isConfirmation(message)) {
    const { pending } = viewSession(host, session);
    if (pending?.type === "preview") return succeed({ session_id: session.id, step_id: pending.ticket.run_id });
    // Given twice, the command that writes a preview would have the model make up a change, and write that unseen.
    if (options.yes && pending?.type !== "plan") {
      return refuse("ERR_PREVIEW_STALE", "No plan or preview is waiting, so nothing was done. Say what should change.");
    }
  }
  return sendMessage(host, session?.id ?? null, message, options.file);
}

/** The stored trace; with tracing off, the one that would have been stored. */
function traceOfStep(host: Host, sessionId: string, step: Step): Trace {
  const stored = readTrace(host.workspace, step.id);
  if (stored.ok) return stored.value.trace;
  const record = createRecorder(host.workspace, { ...host.settings, trace: false });
  return record((keep) =>
    step.type === "run" ? traceOfRun(step.run, keep) : researchTrace(host, sessionId, step, keep),
  );
}
