// The edit calls of a payload, each with its files as they were.
import path from "node:path";
import { normalizePath } from "../../protocol/paths";
import type { Gate } from "../../secrets/gate";
import { type JsonObject, textIn } from "../../traces/loose-json";
import { realPathSoFar, type Workspace } from "../../workspace/workspace";
import { NEVER_RAN } from "../call/agent-error";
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
import type { AgentHook, HookedCall } from "./agent-hook";
import { filesAround, filesAtMiss, predictedError, wasNotApplied } from "./call-files";
import { identifyCall, recallFiles, rememberFiles } from "./hook-memory";

/** A payload's call, with the edit that it is, if any. */
interface Told {
  hooked: HookedCall;
  call: EditCall | null;
}

/** A call whose outcome is known, and the id of its trace. */
export interface Seen {
  id: string;
  call: EditCall;
  files: CallFiles;
}

export function isCommand(hook: AgentHook | undefined, tool: string): boolean {
  return new RegExp(`^(?:${hook?.commandTools})$`).test(tool);
}

/** Null for a call that is no edit, and for one that reaches outside the workspace, where nothing is read. */
export function editCallOf(
  agent: AgentRules,
  payload: JsonObject,
  hooked: HookedCall,
  { root }: Workspace,
): EditCall | null {
  const parsed = actionsOfCall(agent, hooked.tool, hooked.input);
  if (!parsed) return null;
  const asked = askedFor(parsed);
  const actions = withPaths(asked.actions, (given) => pathInProject(root, path.resolve(String(payload.cwd), given)));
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

/** The agent may know the root by a link to it. Links below the root keep their names, by which they may be protected. */
function pathInProject(root: string, absolute: string): string {
  const segments = absolute.split(path.sep);
  const depth = segments.findIndex(
    (_, at) => realPathSoFar(segments.slice(0, at + 1).join(path.sep) + path.sep) === root,
  );
  return (depth < 0 ? path.relative(root, realPathSoFar(absolute)).split(path.sep) : segments.slice(depth + 1)).join(
    "/",
  );
}

/** Before a call runs: keeps its files for the event after it, and gives the misses that no such event will report. */
export function lookAhead(workspace: Workspace, calls: Told[], files: CallFiles, gate: Gate): Seen[] {
  return calls.flatMap(({ hooked, call }) => {
    if (!call) return [];
    const { hook } = call.agent;
    // A call that the user turns down has no later event, and yet its log counts it.
    const { id, isEcho } = identifyCall(workspace, call, isCommand(hook, hooked.tool));
    rememberFiles(workspace, call, files, gate);
    const error = hook?.mustPredict && !isEcho ? predictedError(call, files) : null;
    return error === null ? [] : [{ id, call: { ...call, error }, files }];
  });
}

/** After a batch of calls, the disk is as the last one left it. So each call's files are found from the last to the first. */
export function lookBack(workspace: Workspace, calls: Told[], now: CallFiles): Seen[] {
  const later: CallFiles = new Map(now);
  const seen: Seen[] = [];
  for (const { hooked, call: reported } of calls.toReversed()) {
    const { tool, original, unclear } = hooked;
    if (!reported) {
      if (mayWrite(tool)) for (const [file, state] of later) later.set(file, { ...state, isExact: false });
      continue;
    }
    const paths = pathsOf(reported.actions);
    const told: CallFiles | null =
      original === undefined ? null : new Map(paths.map((file) => [file, { before: original, isExact: true }]));
    const known = recallFiles(workspace, reported, later) ?? told;
    const isRefused = reported.error === null && wasNotApplied(reported, later, known, unclear !== undefined);
    const call = isRefused ? { ...reported, error: `${NEVER_RAN}\n${unclear ?? ""}`.trimEnd() } : reported;
    const files = call.error === null ? filesAround(call, later, known) : filesAtMiss(call, later);
    for (const [file, state] of files) later.set(file, { ...state, after: undefined });
    seen.unshift({ id: identifyCall(workspace, call, isCommand(call.agent.hook, tool)).id, call, files });
  }
  return seen;
}
