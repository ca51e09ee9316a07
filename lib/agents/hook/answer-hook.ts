import path from "node:path";
import { normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { loadSettings, type Settings } from "../../settings/settings";
import { type JsonObject, objectIn, textIn } from "../../traces/loose-json";
import { readTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import { createOriginFinder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import { openWorkspace, realPathSoFar, type Workspace } from "../../workspace/workspace";
import type { AgentRules } from "../call/agent-rules";
import {
  actionsOfCall,
  askedFor,
  type CallFiles,
  type EditCall,
  mayWrite,
  pathsOf,
  withPaths,
} from "../call/edit-call";
import { traceOfCall } from "../call/trace-of-call";
import type { HookedCall } from "./agent-hook";
import { findingsOf } from "./answer-text";
import { filesAround, filesAtMiss, filesOnDisk, predictedError } from "./call-files";
import { recallFiles, rememberFiles, traceIdOfCall } from "./hook-memory";

/** Claude Code takes 10,000 characters of context from a hook. */
const MAX_ANSWER_CHARS = 9500;

interface Seen {
  call: EditCall;
  files: CallFiles;
}

/** Records the edits of one payload, and gives what the hook prints, if it has anything to say. It writes no source file. */
export function answerHook(agent: AgentRules, json: string): object | null {
  const { hook } = agent;
  const payload = objectIn(JSON.parse(json)) ?? {};
  const [event, folder] = [hook?.read(payload), textIn(payload.cwd)];
  if (!hook || !event || !folder) return null;
  const [workspace, settings] = [openWorkspace(folder), loadSettings()];
  if (!workspace.ok || !settings.ok) return null;

  const calls = event.calls.map((hooked) => editCallOf(agent, payload, hooked, workspace.value));
  const now = filesOnDisk(
    workspace.value,
    calls.flatMap((call) => call?.actions ?? []),
  );
  const seen = event.hasRun
    ? lookBack(workspace.value, calls, event.calls, now)
    : lookAhead(workspace.value, calls, now, hook.mustPredict);

  let text = "";
  for (const each of seen) {
    const trace = recordCall(workspace.value, settings.value, each);
    for (const finding of findingsOf({ call: each.call, trace, now })) {
      if (text.length + finding.length <= MAX_ANSWER_CHARS) text += `${finding}\n\n`;
    }
  }
  return text === "" ? null : hook.answer(text.trimEnd(), String(payload.hook_event_name), event.calls);
}

/** Null for a call that is no edit, and for one that reaches outside the workspace, where nothing is read. */
function editCallOf(agent: AgentRules, payload: JsonObject, hooked: HookedCall, { root }: Workspace): EditCall | null {
  const parsed = actionsOfCall(agent, hooked.tool, hooked.input);
  if (!parsed) return null;
  const asked = askedFor(parsed);
  const actions: Action[] = withPaths(asked.actions, (given) => {
    const whole = path.resolve(String(payload.cwd), given);
    const relative = path.relative(String(payload.cwd), whole);
    return (relative.startsWith("..") ? path.relative(root, realPathSoFar(whole)) : relative).split(path.sep).join("/");
  });
  if (pathsOf(actions).some((file) => !normalizePath(file).ok)) return null;
  const unknown = { version: null, goal: null, provider: null, usage: null, duration_ms: null };
  const [session, model] = [textIn(payload.session_id) ?? "", textIn(payload.model)];
  return {
    agent,
    session,
    call_id: hooked.id,
    ...asked,
    actions,
    error: hooked.error,
    model,
    at: Date.now(),
    ...unknown,
  };
}

/** Before a call runs: keeps its files for the event after it, and gives the misses that no such event will report. */
function lookAhead(workspace: Workspace, calls: (EditCall | null)[], files: CallFiles, mustPredict = false): Seen[] {
  return calls.flatMap((call) => {
    if (!call) return [];
    rememberFiles(workspace, call, files);
    const error = mustPredict ? predictedError(call, files) : null;
    return error === null ? [] : [{ call: { ...call, error }, files }];
  });
}

/** After a batch of calls, the disk is as the last one left it. So each call's files are found from the last to the first. */
function lookBack(workspace: Workspace, calls: (EditCall | null)[], hooked: HookedCall[], now: CallFiles): Seen[] {
  const later: CallFiles = new Map(now);
  const seen: Seen[] = [];
  for (const [index, call] of [...calls.entries()].reverse()) {
    const { tool = "", original } = hooked[index] ?? {};
    if (!call) {
      if (mayWrite(tool)) for (const [file, state] of later) later.set(file, { ...state, isExact: false });
      continue;
    }
    const paths = pathsOf(call.actions);
    const told: CallFiles | null =
      original === undefined ? null : new Map(paths.map((file) => [file, { before: original, isExact: true }]));
    const known = recallFiles(workspace, call) ?? told;
    const files = call.error === null ? filesAround(call, later, known) : filesAtMiss(call, later);
    for (const [file, state] of files) later.set(file, { ...state, after: undefined });
    seen.unshift({ call, files });
  }
  return seen;
}

/** Gives the call's whole trace, whatever the settings let be stored of it. */
function recordCall(workspace: Workspace, settings: Settings, { call, files }: Seen): Trace {
  const id = traceIdOfCall(workspace, call);
  const stored = readTrace(workspace, id);
  // A log's trace knows the request and the tokens, so it stays. A miss that was predicted wrongly is put right.
  const isKnown = stored.ok && (stored.value.trace.outcome === "failed") === (call.error !== null);
  const build = createOriginFinder(workspace)((keep) => traceOfCall(workspace, id, call, files, keep));
  let whole: Trace | undefined;
  const kept = createRecorder(workspace, { ...settings, trace: settings.trace && !isKnown }, () => {})((keep) => {
    whole = { ...build(keep), config_snapshot: { seen_by: "hook", trace_raw: settings.trace_raw } };
    return whole;
  });
  return whole ?? kept;
}
