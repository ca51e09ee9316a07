// The outcome of a call's trace is what the agent reported. The code, the cause and the damage are ours.
import { findDamage } from "../../damage/find-damage";
import { type Change, finalPathOf, newTextOf } from "../../engine/change";
import { type Damage, findGarbled, markDamage } from "../../engine/damage";
import { replacementsOf } from "../../engine/diagnosis/replacements";
import type { Failure } from "../../engine/failure";
import { viewOf } from "../../engine/text/file-text";
import { editsOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import { advance } from "../../run/advance";
import { lastAttempt, type RunState } from "../../run/run-state";
import { blankTrace } from "../../traces/blank-trace";
import type { KeepText } from "../../traces/stored-input-log";
import type { Trace } from "../../traces/trace-format";
import { traceOfRun } from "../../traces/trace-of-run";
import { isProtected } from "../../workspace/read/resolve-path";
import type { Workspace } from "../../workspace/workspace";
import { type AgentError, readAgentError } from "./agent-error";
import { dryRun, protectedTrace } from "./dry-run";
import { actionsByPath, type CallFile, type CallFiles, type EditCall, pathsOf, type UntriedCall } from "./edit-call";
import { explainRefusal, inAgentsTerms } from "./explain-refusal";
import { replayActions } from "./replay-actions";

const MAX_ERROR_CHARS = 4000;

/** A run as it stands in the trace. Where it is not the engine's own course, it can't be replayed. */
interface Course {
  state: RunState;
  isEngines: boolean;
  damage?: Damage[];
}

/** Judges an edit on its files as they were, whether a log, a hook, a line or the library gave it. Paths are relative. */
export function traceOfCall(
  workspace: Workspace,
  id: string,
  call: EditCall | UntriedCall,
  files: CallFiles,
  keep: KeepText,
): Trace {
  const { session, model, provider, usage, duration_ms } = call;
  const [logged, untried] = "agent" in call ? [call, null] : [null, call];
  const source = "agent" in call ? call.agent.name : call.source;
  const created_at = new Date(call.at).toISOString();
  const credits = { session_id: session, model, provider };
  const figures = { usage, duration_ms, ...(untried?.labels && { labels: untried.labels }) };
  const paths = [...new Set([...pathsOf(call.actions), ...files.keys()])];
  const secret = paths.find((path) => isProtected(workspace, path) || files.get(path)?.isProtected);
  if (secret !== undefined) {
    const blank = { ...blankTrace(id, created_at, source), ...credits, ...figures };
    const agent = logged && { ...agentOf(logged), error: null };
    const isDiscarded = !!logged && outcomeOfCall(logged) === "discarded";
    const trace = protectedTrace(blank, paths, secret, logged?.error !== null && !isDiscarded);
    return { ...trace, ...(agent && { agent }), ...(isDiscarded && { outcome: "discarded", files: [] }) };
  }

  const goal = call.goal ?? `Edit ${paths[0] ?? "a file"}`;
  const { state, isEngines, damage }: Course = logged
    ? agentsCourse(logged, goal, files)
    : { state: dryRun({ goal, at: call.at, actions: call.actions, files, findDamage }), isEngines: true };
  const run = { id, created_at, source, ...credits, scripted: false, config: {} };
  const trace = traceOfRun({ ...run, state: isEngines ? state : { ...state, inputs: [], events: [] } }, keep);
  const attempts = trace.attempts.map((attempt) => ({
    ...attempt,
    usage,
    ...(untried?.prompt && { prompt: keep(untried.prompt) }),
    ...(untried?.reply && { reply: keep(untried.reply) }),
  }));
  const judged: Trace = { ...trace, ...figures, file_text: "exact", attempts };
  if (!logged) return judged;

  return {
    ...judged,
    // The agent spoke no protocol of ours. The engine only needed one to judge the call.
    protocol_default: null,
    protocol_attempts: [],
    validated_json: judged.validated_json && { actions: logged.actions },
    agent: agentOf(logged),
    file_text: attempts[0]?.failures[0]?.passages ? "partial" : fileTextOfCall(logged, files),
    attempts: attempts.map(({ targets, ...attempt }) => ({
      ...attempt,
      protocol: 0,
      targets: targets.map((target) => ({ ...target, shown: files.get(target.path)?.shown ?? null })),
    })),
    ...(damage && { damage }),
    ...(!isEngines && { input_log: null, input_digest: null }),
  };
}

export function outcomeOfCall(call: EditCall): "applied" | "failed" | "discarded" {
  return call.error === null ? "applied" : readAgentError(call).reason === "discarded" ? "discarded" : "failed";
}

function agentOf({ version, call_id, error, actions }: EditCall): NonNullable<Trace["agent"]> {
  const whole = actions.flatMap(({ kind, path }) => (kind === "CREATE_FILE" ? path : []));
  return { version, call_id, error: error && shorten(error, MAX_ERROR_CHARS), paths: pathsOf(actions), whole };
}

function agentsCourse(call: EditCall, goal: string, files: CallFiles): Course {
  const said = call.error === null ? null : readAgentError(call);
  const actions = call.actions.map((action) => forEngine(action, files.get(action.path), said));
  const tried = dryRun({ goal, at: call.at, actions, files: assumeNewFiles(call, files), force: true });
  return said ? refusedCourse(tried, call, said, files) : appliedCourse(tried, call, files);
}

/** Of a refused call, only the file that the error is about counts. */
function fileTextOfCall(call: EditCall, files: CallFiles): NonNullable<Trace["file_text"]> {
  const { actions } = call;
  const blamed = call.error === null ? null : readAgentError(call).path;
  const paths = blamed ? [blamed] : [...actionsByPath(actions).keys()];
  const edited = paths.filter(
    (path) => !actions.some((action) => action.kind === "CREATE_FILE" && action.path === path),
  );
  const judged = (edited.length > 0 ? edited : paths).map((path) => files.get(path));
  if (judged.length === 0 || judged.some((file) => file?.before === undefined)) return "unknown";
  return judged.every((file) => file?.isExact) ? "exact" : "rebuilt";
}

/** A file that is written whole, or moved to, needs no text: if nothing is known of it, it is taken to be new. */
function assumeNewFiles({ actions }: EditCall, files: CallFiles): CallFiles {
  const filled = new Map(files);
  for (const action of actions) {
    const path = action.kind === "MOVE_FILE" ? action.to : action.kind === "CREATE_FILE" && action.path;
    if (path && files.get(path)?.before === undefined) filled.set(path, { before: null, isExact: false });
  }
  return filled;
}

function forEngine(action: Action, file: CallFile | undefined, said: AgentError | null): Action {
  if (action.kind === "CREATE_FILE" && file?.before && said?.reason !== "exists") {
    return { ...action, kind: "UPDATE_FILE" };
  }
  // With no old text, aider adds to a file's end. The engine has no such edit, so it is given the result.
  if (editsOf(action).some(({ before }) => before === "") && file?.before && typeof file.after === "string") {
    return { kind: "UPDATE_FILE", path: action.path, content: file.after };
  }
  if (said?.reason !== "no_anchor" || action.kind !== "PATCH_FILE" || action.path !== said.path) return action;
  // To us, the text after `@@` is a hint. To the agent it is an anchor, so it is diagnosed as one.
  const missing = /context '(.*)' in /.exec(said.headline)?.[1] ?? "";
  const edits = replacementsOf(action).map((edit) => ({
    ...edit,
    anchor: edit.anchor === missing.trim() ? edit.anchor : "",
  }));
  return { kind: "EDIT_FILE", path: action.path, edits };
}

function refusedCourse(tried: RunState, call: EditCall, said: AgentError, files: CallFiles): Course {
  if (said.reason === "discarded") {
    return {
      state: { ...withFailures(tried, []), preview: null, waiting: { for: "nothing", outcome: "discarded" } },
      isEngines: false,
    };
  }
  const judged = lastAttempt(tried).failures;
  const failures = explainRefusal(call, said, files, judged);
  const worded = failures.map((failure) => {
    const isPatch = call.actions[failure.action_index ?? -1]?.kind === "PATCH_FILE";
    return { ...failure, message: inAgentsTerms(failure.message, call.agent, isPatch) };
  });
  return {
    state: { ...withFailures(tried, worded), waiting: { for: "nothing", outcome: "failed" } },
    isEngines: failures.length === judged.length && failures.every((failure, at) => failure === judged[at]),
  };
}

function withFailures(state: RunState, failures: Failure[]): RunState {
  const [first] = failures;
  return {
    ...state,
    attempts: [{ ...lastAttempt(state), failures }],
    error: first ? { code: first.code, message: first.message } : null,
    error_codes: [...new Set(failures.map(({ code }) => code))],
  };
}

function appliedCourse(tried: RunState, call: EditCall, files: CallFiles): Course {
  const { snapshots, failures } = lastAttempt(tried);
  const planned = tried.preview?.changes ?? [];
  const isLeft = (change: Change): boolean => {
    const [ours, theirs] = [newTextOf(change), files.get(change.path)?.after];
    return ours === undefined || (typeof theirs === "string" && viewOf(ours) === viewOf(theirs));
  };
  const isEngines = tried.waiting.for === "decision" && planned.every(isLeft);
  const judged = markDamage(isEngines ? planned : changesMade(call, files, failures), snapshots, findDamage);
  const guesses = guessesOf(call, files);
  const changes = judged.changes.map((change) => {
    const own = guesses.filter(({ path }) => path === finalPathOf(change));
    return { ...change, warnings: [...change.warnings, ...own.map(({ message }) => message)] };
  });
  const ended: RunState = isEngines
    ? advance(
        advance(tried, { type: "accept" }, call.at),
        { type: "written", result: { status: "applied", check: null } },
        call.at,
      )
    : { ...withFailures(tried, []), waiting: { for: "nothing", outcome: "applied" } };
  // An edit's own two texts show what it garbles, where its file is unknown.
  const garbled = call.actions
    .filter(({ path }) => files.get(path)?.before === undefined)
    .flatMap((action) =>
      replacementsOf(action)
        .flatMap(({ before, after }) => findGarbled(action.path, before, after))
        .slice(0, 1),
    )
    .map((damage) => ({ ...damage, line: 1, message: `The edit writes U+FFFD over real text in ${damage.path}.` }));
  const isJudged = garbled.length > 0 || [...files.values()].some(({ after }) => after !== undefined);
  return {
    state: { ...ended, preview: { changes, snapshots } },
    isEngines,
    ...(isJudged && { damage: [...guesses, ...judged.damage, ...garbled] }),
  };
}

/** What the agent really did, for each file whose text is known on both sides. */
function changesMade({ agent, actions }: EditCall, files: CallFiles, failures: Failure[]): Change[] {
  return [...actionsByPath(actions)].flatMap(([path, own]): Change[] => {
    const { before, after } = files.get(path) ?? {};
    const [{ kind } = { kind: "EDIT_FILE" as const }] = own;
    if (after === undefined || after === before || (before === undefined && kind !== "CREATE_FILE")) return [];
    const misses = failures.filter((failure) => failure.path === path && failure.cause && failure.cause !== "repeated");
    const notes = misses.map(
      ({ message }) =>
        `The agent let this pass, though it is no exact match. ${inAgentsTerms(message, agent, kind === "PATCH_FILE")}`,
    );
    const base = { path, notes, warnings: [] };
    if (after === null) return [{ ...base, kind, op: "delete_file" }];
    const move = own.find((action) => action.kind === "MOVE_FILE");
    if (move) return [{ ...base, kind: "MOVE_FILE", op: "move", to: move.to, text: after }];
    return [{ ...base, kind: kind === "CREATE_FILE" && before ? "UPDATE_FILE" : kind, op: "write", text: after }];
  });
}

function guessesOf({ agent, actions }: EditCall, files: CallFiles): Damage[] {
  return [...actionsByPath(actions)].flatMap(([source, own]) => {
    const before = files.get(source)?.before;
    const path = own.find((action) => action.kind === "MOVE_FILE")?.to ?? source;
    const guesses = before ? (replayActions(agent, own, before)?.guesses ?? []) : [];
    return guesses.map(({ line, matches }): Damage => {
      const message = `The text matched in ${matches} places, and the agent took the first, at line ${line} of ${path}.`;
      return { kind: "ambiguous", path, line, message };
    });
  });
}
