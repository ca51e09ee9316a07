import { fstatSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { hasModel } from "../../model/endpoint";
import type { ProtocolVersion } from "../../protocol/reply";
import { refuse } from "../../protocol/result";
import { checkOutputForPrompt } from "../../run/context/check-output";
import { isConfirmation } from "../../run/read-message";
import type { Host } from "../../runner/host";
import { withExamples } from "../../sample/find-script";
import { answerCheck, discardRun, moveDraft, restoreDraft } from "../../session/moves/decide";
import { cancelJob, type Progress, watchSession, whenIdle } from "../../session/moves/jobs";
import type { Started } from "../../session/moves/perform";
import { sendMessage } from "../../session/moves/send-message";
import { draftStepOf, lastPreviewed } from "../../session/moves/session-draft";
import { isBlocked, stopsOf } from "../../session/moves/unattended";
import { researchTrace } from "../../session/research/research-trace";
import { isBusy, loadSession, shownSteps } from "../../session/store/load-session";
import type { Session, Step } from "../../session/store/session";
import { listSessionRecords } from "../../session/store/session-store";
import { viewSession } from "../../session/view/session-view";
import { readTrace } from "../../traces/read-trace";
import { createRecorder, withoutPrintedEvents } from "../../traces/recorder";
import type { Trace } from "../../traces/trace-format";
import { traceOfRun } from "../../traces/trace-of-run";
import { chosenCheck } from "../../workspace/check/check-choice";
import { withholdInOutput } from "../../workspace/check/output-secrets";
import { type CommandContext, cancellable, type ExitCode, fail, must, recoverFirst } from "../command-context";
import { colors, printAside, printable, printJson } from "../output";
import { exitCodeOf } from "../print-trace";
import { isNo, nextMove, type Terminal } from "../terminal/next-move";
import { printStep, printWaiting } from "../terminal/print-step";

interface Options {
  yes?: boolean;
  tries?: number;
  force?: boolean;
  strict?: boolean;
  verbose?: boolean;
  file?: string[];
  continue?: boolean;
  check?: string;
  label?: string[];
  protocol?: ProtocolVersion;
}

const PIPED_END_CHARS = 1_000_000;
const ERASE_LINE = "\r\u001b[K";

const ACTIVITIES: Record<Progress["phase"], string> = {
  saving: "",
  working: "",
  files: "Looking through the files",
  model: "The model is writing",
  thinking: "The model is thinking",
  check: "The check is running",
  search: "Searching the web",
};

export function run(context: CommandContext, message: string, options: Options): Promise<ExitCode> {
  // A person at a terminal is told in words what happens. The event lines are for logs, and for the checklist.
  const wantsEvents = !process.stderr.isTTY || options.verbose || (process.env.PAPAYU_TRACE && context.settings.trace);
  const work = (): Promise<ExitCode> => runSession(context, message, options);
  return wantsEvents ? work() : withoutPrintedEvents(work);
}

async function runSession(context: CommandContext, message: string, options: Options): Promise<ExitCode> {
  const { workspace, json } = context;
  const { yes = false, tries = 1, force, strict, check, protocol } = options;
  const settings = { ...context.settings, ...(protocol && { protocol_version: protocol }) };
  const host = { ...withExamples({ workspace, settings }), check };
  const isScripted = host.scripts?.some(({ request }) => message.endsWith(request) || isConfirmation(message));
  if (!hasModel(settings) && !isScripted) {
    const advice = "Set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL, or work by copy and paste in `papayu serve`.";
    fail("ERR_LLM_NOT_CONFIGURED", `No model is set. ${advice}`);
  }
  const sessionId = options.continue ? listSessionRecords(workspace)[0]?.id : null;
  if (sessionId === undefined) fail("ERR_NOT_FOUND", "This workspace has no session to continue.");
  await recoverFirst(workspace);

  const earlier = sessionId === null ? null : must(loadSession(host, sessionId));
  if (tries > 1 && !(yes && (check ?? earlier?.check ?? chosenCheck(workspace, settings))?.trim())) {
    fail("ERR_BAD_INPUT", "--tries needs --yes, and a check that tells when to stop: add --check.");
  }
  const attachment = await pipedOutput(host.workspace.root, options.file?.includes("-") ?? false);

  const folder = workspace.root === process.cwd() ? undefined : workspace.root;
  const terminal: Terminal = {
    unattended: yes ? { tries: { at: 1, of: tries }, force, strict } : null,
    mayAsk: !json && process.stdin.isTTY === true,
    repeated: { folder, check, protocol, labels: options.label ?? [] },
  };
  const shown = new Set(earlier?.step_ids);
  const printed = new Map<string, string>();

  let started = openingMove(host, earlier, message, options, attachment);
  // The client loads once the other thread has been set to look through the files.
  setImmediate(() => import("../../model/ask-model"));
  for (let isFirst = true; ; isFirst = false) {
    const { session_id, step_id } = must(started);
    const isCancelled = (await followWork(session_id)) === "cancelled";
    const session = must(loadSession(host, session_id));
    const view = viewSession(host, session);
    // The step that was moved, and those that followed it unasked.
    const steps = shownSteps(session).filter(({ id }) => id === step_id || !shown.has(id));
    for (const { id } of steps) shown.add(id);
    const last = steps.at(-1) ?? fail("ERR_NOT_FOUND", "The session has no steps.");
    if (!json) for (const step of steps) printStep(step, printed);

    // The first move writes nothing, so a write that found the workspace locked was then an earlier command's.
    const isLocked = yes && !isFirst && isBlocked(session);
    const answering = isLocked || isCancelled ? { ...terminal, unattended: null, mayAsk: false } : terminal;
    const next = await nextMove(host, view, last, answering);
    if (next) {
      started = next;
      continue;
    }
    const { pending } = view;
    const stops = terminal.unattended ? stopsOf(view, terminal.unattended) : [];
    const stop = stops.length > 0 && { error_code: "ERR_EDIT_SUSPICIOUS", error_message: stops.join(" ") };
    const trace = traceOfStep(host, session_id, last);
    if (json) printJson({ ...trace, ...stop });
    else printWaiting(last);
    if (trace.error_code === "ERR_LLM_NOT_CONFIGURED") return 2;
    // Running the check alone ends well, and so does a repair that gives up, but the change stays rolled back.
    const isUnrepaired = (terminal.unattended?.tries.at ?? 1) > 1 && trace.outcome !== "applied";
    if (stop || isLocked || isUnrepaired || (last.type === "run" && pending?.type === "choice")) return 1;
    return pending?.type === "check" ? 0 : exitCodeOf(trace.outcome);
  }
}

/** With `--file -`, what is piped in, as a prompt holds it. Without, a pipe is only mentioned. */
async function pipedOutput(root: string, isWanted: boolean): Promise<string | undefined> {
  if (isWanted && process.stdin.isTTY) fail("ERR_BAD_INPUT", "--file - reads a pipe, and nothing is piped in.");
  if (isWanted) {
    // A test runner may print more than memory holds, and only the two ends are sent.
    let [head, tail, skipped] = ["", "", 0];
    for await (const chunk of process.stdin.setEncoding("utf8")) {
      if (head.length < PIPED_END_CHARS) head += chunk;
      else tail += chunk;
      skipped += Math.max(0, tail.length - PIPED_END_CHARS);
      tail = tail.slice(-PIPED_END_CHARS);
    }
    const output = withholdInOutput(root, stripVTControlCharacters(head + tail));
    const more = skipped > 0 ? `\n[… and ${skipped} more characters in that cut …]` : "";
    return (checkOutputForPrompt(output) || "(nothing)") + more;
  }
  const mention = (): void => printAside("What is piped in was not read. To attach it to the request, add --file -");
  const stats = fstatSync(0);
  if (stats.isFIFO() || (stats.isFile() && stats.size > 0)) mention();
  // A program that starts us may give us a socket, whether or not it has anything to say.
  else if (stats.isSocket()) process.stdin.once("data", mention).unref();
  return undefined;
}

/** Waits for a session to come to rest, with a line of progress on a terminal. Ctrl+C cancels the work. */
async function followWork(sessionId: string): ReturnType<typeof whenIdle> {
  const show = (text: string): void => {
    // The cursor goes back to the start, so that an event's line overwrites this one.
    if (process.stderr.isTTY) process.stderr.write(`${ERASE_LINE}${colors.dim(text)}\r`);
  };
  const stopWatching = watchSession(sessionId, (news) => {
    if (news.type !== "progress") return;
    const { phase, text, chars } = news.progress;
    if (phase === "files" && text !== "" && process.stderr.isTTY) {
      show("");
      for (const request of text.split("\n")) printAside(colors.dim(printable(`The model asks for ${request}`)));
    }
    show(ACTIVITIES[phase] && `${ACTIVITIES[phase]}…${chars > 0 ? ` ${chars} characters` : ""}`);
  });
  const ending = await cancellable((signal) => {
    signal.addEventListener("abort", () => cancelJob(sessionId));
    return whenIdle(sessionId);
  });
  stopWatching();
  show("");
  return ending;
}

/** A yes or a no answers what an earlier command left waiting. After a yes, a draft is shown again, and leads to the question. */
function openingMove(
  host: Host,
  session: Session | null,
  message: string,
  options: Options,
  attachment?: string,
): Started {
  const picks = options.file?.filter((file) => file !== "-");
  const send = (): Started => sendMessage(host, session?.id ?? null, message, picks, attachment);
  if (!session || !(isConfirmation(message) || isNo(message))) return send();
  const { pending, latest_run_id: runId } = viewSession(host, session);
  if (pending?.type === "check" && runId)
    return answerCheck(host, session.id, runId, pending.command, isNo(message) ? "no" : "once");
  const holder = pending?.type === "plan" || isBusy(session) ? undefined : draftStepOf(session);
  if (isNo(message)) return holder && runId ? discardRun(host, session.id, runId) : send();
  if (holder) return moveDraft(host, session, { message: "Preview the draft" });
  if (!options.yes && !pending && runId && lastPreviewed(session)?.ends_draft)
    return restoreDraft(host, session.id, runId);
  // Given twice, the command that writes a preview would have the model make up a change, and write that unseen.
  if (options.yes && pending?.type !== "plan" && !isBusy(session)) {
    return refuse("ERR_PREVIEW_STALE", "No plan or preview is waiting, so nothing was done. Say what should change.");
  }
  return send();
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
