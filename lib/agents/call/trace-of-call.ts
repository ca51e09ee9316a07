// The outcome of a call's trace is what the agent reported. The code, the cause and the damage are ours.
import { findDamage } from "../../damage/find-damage";
import { type Change, finalPathOf, newTextOf } from "../../engine/change";
import { type Damage, markDamage } from "../../engine/damage";
import { replacementsOf } from "../../engine/diagnosis/replacements";
import type { Failure } from "../../engine/failure";
import { viewOf } from "../../engine/text/file-text";
import type { ErrorCode } from "../../protocol/error-codes";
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
    const agent = logged && { version: logged.version, call_id: logged.call_id, error: null };
    return { ...protectedTrace(blank, paths, secret, logged?.error !== null), ...(agent && { agent }) };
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

  const { version, call_id, error } = logged;
  return {
    ...judged,
    // The agent spoke no protocol of ours. The engine only needed one to judge the call.
    protocol_default: null,
    protocol_attempts: [],
    agent: { version, call_id, error: error && shorten(error, MAX_ERROR_CHARS) },
    file_text: fileTextOfCall(logged, files),
    attempts: attempts.map(({ targets, ...attempt }) => ({
      ...attempt,
      protocol: 0,
      targets: targets.map((target) => ({ ...target, shown: files.get(target.path)?.shown ?? null })),
    })),
    ...(damage && { damage }),
    ...(!isEngines && { input_log: null, input_digest: null }),
  };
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
  const all = lastAttempt(tried).failures;
  const isKnown = (path: string | null): boolean => files.get(path ?? "")?.before !== undefined;
  // The engine judges every file, and more strictly. What the agent stumbled on comes first.
  const blamed =
    said.reason === "other" || call.problem ? [] : all.filter(({ path }) => path === said.path && isKnown(path));
  const others = all.filter(({ path }) => path !== said.path && isKnown(path));
  const failures = [...(blamed.length > 0 ? blamed : [undiagnosed(call, said, isKnown(said.path))]), ...others];
  if (failures.length === all.length && failures.every((failure, at) => failure === all[at])) {
    return { state: tried, isEngines: true };
  }
  return {
    state: { ...withFailures(tried, failures), waiting: { for: "nothing", outcome: "failed" } },
    isEngines: false,
  };
}

/** A failure that rests on the agent's word alone. */
function undiagnosed({ actions, problem }: EditCall, said: AgentError, hasText: boolean): Failure {
  const index = actions.findIndex(({ path }) => path === said.path);
  const isPatch = actions[index]?.kind !== "EDIT_FILE";
  const codes: Record<AgentError["reason"], ErrorCode> = {
    not_found: isPatch ? "ERR_PATCH_APPLY_FAILED" : "ERR_EDIT_BEFORE_NOT_FOUND",
    no_anchor: "ERR_EDIT_ANCHOR_NOT_FOUND",
    repeated: "ERR_EDIT_AMBIGUOUS",
    stale: "ERR_EDIT_BASE_MISMATCH",
    no_file: "ERR_FILE_NOT_FOUND",
    exists: "ERR_FILE_EXISTS",
    malformed: isPatch ? "ERR_PATCH_NOT_UNIFIED" : "ERR_SCHEMA_VALIDATION",
    other: problem?.code ?? "ERR_AGENT_REFUSED",
  };
  const lacksText = !hasText && (said.reason === "not_found" || said.reason === "no_anchor");
  const why = problem?.message ?? (lacksText ? "The file's text at that moment is unknown, so the cause is too." : "");
  return {
    code: codes[said.reason],
    cause: said.reason === "repeated" || said.reason === "stale" ? said.reason : null,
    message: `The agent said: “${shorten(said.headline, 200).replace(/[.:]$/, "")}”. ${why}`.trimEnd(),
    path: said.path,
    action_index: index < 0 ? null : index,
    edit_index: null,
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
  const isJudged = [...files.values()].some(({ after }) => after !== undefined);
  return {
    state: { ...ended, preview: { changes, snapshots } },
    isEngines,
    ...(isJudged && { damage: [...guesses, ...judged.damage] }),
  };
}

/** What the agent really did, for each file whose text is known on both sides. */
function changesMade({ actions }: EditCall, files: CallFiles, failures: Failure[]): Change[] {
  return [...actionsByPath(actions)].flatMap(([path, own]): Change[] => {
    const { before, after } = files.get(path) ?? {};
    const [{ kind } = { kind: "EDIT_FILE" as const }] = own;
    if (after === undefined || after === before || (before === undefined && kind !== "CREATE_FILE")) return [];
    const misses = failures.filter((failure) => failure.path === path && failure.cause && failure.cause !== "repeated");
    const notes = misses.map(({ message }) => `The agent let this pass, though it is no exact match. ${message}`);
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
