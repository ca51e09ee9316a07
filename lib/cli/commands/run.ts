import { hasModel } from "../../model/endpoint";
import type { ProtocolVersion } from "../../protocol/reply";
import { refuse, succeed } from "../../protocol/result";
import { isConfirmation } from "../../run/read-message";
import type { Host } from "../../session/host";
import { loadSession } from "../../session/load-session";
import type { Started } from "../../session/perform";
import { researchTrace } from "../../session/research/research-trace";
import { scriptsOf } from "../../session/sample/find-script";
import { sendMessage } from "../../session/send-message";
import { listSessionRecords, type Step } from "../../session/session-store";
import { viewSession } from "../../session/session-view";
import { readTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import type { Trace } from "../../traces/trace-format";
import { traceOfRun } from "../../traces/trace-of-run";
import { type CommandContext, type ExitCode, fail, printJson } from "../command-context";
import { exitCodeOf } from "../print-trace";
import { recoverFirst } from "../recover-first";
import { followWork } from "../terminal/follow-work";
import { nextMove } from "../terminal/next-move";
import { printStep } from "../terminal/print-step";

interface Options {
  yes?: boolean;
  file?: string[];
  continue?: boolean;
  check?: string;
  protocol?: ProtocolVersion;
}

export async function run(context: CommandContext, message: string, options: Options): Promise<ExitCode> {
  const { workspace, json } = context;
  const settings = {
    ...context.settings,
    ...(options.protocol && { protocol_version: options.protocol }),
    ...(options.check !== undefined && { check_command: options.check }),
  };
  const host: Host = { workspace, settings };
  const isScripted = scriptsOf(workspace).some(({ request }) => message.endsWith(request) || isConfirmation(message));
  if (!hasModel(settings) && !isScripted) {
    const advice = "Set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL, or work by copy and paste in `papayu serve`.";
    return fail(context, refuse("ERR_LLM_NOT_CONFIGURED", `No model is set. ${advice}`));
  }
  const sessionId = options.continue ? listSessionRecords(workspace)[0]?.id : null;
  if (sessionId === undefined)
    return fail(context, refuse("ERR_NOT_FOUND", "This workspace has no session to continue."));
  await recoverFirst(workspace);

  const printed = new Map<string, string>();
  let started = openingMove(host, sessionId, message, options);
  while (started.ok) {
    const { session_id, step_id } = started.value;
    await followWork(session_id);
    const session = loadSession(host, session_id);
    if (!session.ok) return fail(context, session);
    const view = viewSession(host, session.value);
    const steps = view.steps.slice(view.steps.findIndex(({ id }) => id === step_id));
    if (!json) for (const step of steps) printStep(step, printed);

    const next = await nextMove(host, view, {
      yes: options.yes ?? false,
      mayAsk: !json && process.stdin.isTTY === true,
    });
    const last = session.value.steps.at(-1);
    if (!next && last) {
      const trace = traceOfStep(host, session_id, last);
      if (json) printJson(trace);
      return exitCodeOf(trace.outcome);
    }
    started = next ?? refuse("ERR_NOT_FOUND", "The session has no steps.");
  }
  return fail(context, started);
}

/** A confirmation of a preview that an earlier command left waiting shows it again, and leads to the question. */
function openingMove(host: Host, sessionId: string | null, message: string, options: Options): Started {
  const session = sessionId !== null && isConfirmation(message) ? loadSession(host, sessionId) : null;
  const pending = session?.ok ? viewSession(host, session.value).pending : null;
  if (pending?.type !== "preview") return sendMessage(host, sessionId, message, options.file);
  return succeed({ session_id: pending.ticket.session_id, step_id: pending.ticket.run_id });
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
