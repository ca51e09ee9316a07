// The outcome of a call's trace is what the agent reported. The code, the cause and the damage are ours.
import { findDamage } from "../../damage/find-damage";
import { type Change, finalPathOf, newTextOf } from "../../engine/change";
import { type Damage, findGarbled, markDamage } from "../../engine/damage";
import type { Failure } from "../../engine/failure";
import { replacementsOf } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { editsOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import { advance } from "../../run/advance";
import { lastAttempt, type RunState } from "../../run/run-state";
import type { KeepText } from "../../traces/stored-input-log";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { type AgentError, outcomeOfCall, readAgentError } from "./agent-error";
import { dryRun, protectedTrace, traceOfDryRun } from "./dry-run";
import { byFile, type CallFile, type CallFiles, type EditCall, pathsOf, type SeenCall } from "./edit-call";
import { explainRefusal, inAgentsTerms } from "./explain-refusal";
import { replayActions } from "./replay-actions";

const MAX_ERROR_CHARS = 4000;
const LET_PASS = "The agent let this pass, though it is no exact match.";

/** A run as it stands in the trace. Where it is not the engine's own course, it can't be replayed. */
interface Course {
  state: RunState;
  isEngines: boolean;
  damage?: Damage[];
}

/** Judges an agent's call on its files as they were, whether its log or its hook gave it. */
export function traceOfCall(workspace: Workspace, seen: SeenCall, keep: KeepText): Trace {
  const { call, files } = seen;
  const { actions, version = null, call_id, error } = call;
  const whole = wholeFilesOf(actions);
  const agent = { version, call_id, error: error && shorten(error, MAX_ERROR_CHARS), paths: pathsOf(actions), whole };
  const withheld = protectedTrace(workspace, seen, call.agent.name, outcomeOfCall(call));
  if (withheld) return { ...withheld, agent: { ...agent, error: null } };

  const said = readAgentError(call);
  const asked = { ...call, actions: actions.map((action) => forEngine(action, files.get(action.path), said)) };
  const tried = dryRun(asked, assumeNewFiles(call, files), { force: true });
  const { state, isEngines, damage } = said
    ? refusedCourse(tried, call, said, files)
    : appliedCourse(tried, call, files);
  const trace = traceOfDryRun(seen, call.agent.name, isEngines ? state : { ...state, inputs: [], events: [] }, keep);
  return {
    ...trace,
    // The agent spoke no protocol of ours. The engine only needed one to judge the call.
    protocol_default: null,
    protocol_attempts: [],
    validated_json: trace.validated_json && { actions },
    agent,
    file_text: trace.attempts[0]?.failures[0]?.passages ? "partial" : fileTextOfCall(seen, said?.path),
    attempts: trace.attempts.map(({ targets, ...attempt }) => ({
      ...attempt,
      protocol: 0,
      targets: targets.map((target) => ({ ...target, shown: files.get(target.path)?.shown ?? null })),
    })),
    ...(damage && { damage }),
    ...(!isEngines && { input_log: null, input_digest: null }),
  };
}

function wholeFilesOf(actions: Action[]): string[] {
  return actions.flatMap(({ kind, path }) => (kind === "CREATE_FILE" ? path : []));
}

/** Of a refused call, only the file that the error is about counts. */
function fileTextOfCall({ call: { actions }, files }: SeenCall, blamed?: string | null): Trace["file_text"] {
  const paths = blamed ? [blamed] : actions.map(({ path }) => path);
  const edited = paths.filter((path) => !wholeFilesOf(actions).includes(path));
  const judged = (edited.length > 0 ? edited : paths).map((path) => files.get(path));
  if (judged.length === 0 || judged.some((file) => file?.before === undefined)) return "unknown";
  return judged.every((file) => file?.isExact) ? "exact" : "rebuilt";
}

/** A file that is written whole, or moved to, needs no text: if nothing is known of it, it is taken to be new. */
function assumeNewFiles({ actions }: EditCall, files: CallFiles): CallFiles {
  const filled = new Map(files);
  for (const path of [...wholeFilesOf(actions), ...byFile(actions).flatMap(({ to }) => to ?? [])]) {
    if (files.get(path)?.before === undefined) filled.set(path, { before: null, isExact: false });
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
  const edits = replacementsOf(action).map((edit) => (edit.anchor === said.anchor ? edit : { ...edit, anchor: "" }));
  return { kind: "EDIT_FILE", path: action.path, edits };
}

function refusedCourse(tried: RunState, call: EditCall, said: AgentError, files: CallFiles): Course {
  if (said.reason === "discarded")
    return { state: { ...endedAs("discarded", tried), preview: null }, isEngines: false };
  const judged = lastAttempt(tried).failures;
  const failures = explainRefusal(call, said, files, judged);
  const worded = failures.map((failure) => {
    const isPatch = call.actions[failure.action_index ?? -1]?.kind === "PATCH_FILE";
    return { ...failure, message: inAgentsTerms(failure.message, call.agent, isPatch) };
  });
  const isEngines = failures.length === judged.length && failures.every((failure, at) => failure === judged[at]);
  return { state: endedAs("failed", tried, worded), isEngines };
}

function endedAs(outcome: "applied" | "failed" | "discarded", state: RunState, failures: Failure[] = []): RunState {
  const [first] = failures;
  return {
    ...state,
    waiting: { for: "nothing", outcome },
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
  const written = { type: "written", result: { status: "applied", check: null } } as const;
  const ended = isEngines
    ? advance(advance(tried, { type: "accept" }, call.at), written, call.at)
    : endedAs("applied", tried);
  // An edit's own two texts show what it garbles, where its file is unknown.
  const garbled = call.actions.flatMap((action): Damage[] => {
    const { path } = action;
    const edits = files.get(path)?.before === undefined ? replacementsOf(action) : [];
    if (edits.every(({ before, after }) => findGarbled(path, before, after).length === 0)) return [];
    return [{ kind: "garbled", path, line: 1, message: `The edit writes U+FFFD over real text in ${path}.` }];
  });
  const isJudged = garbled.length > 0 || [...files.values()].some(({ after }) => after !== undefined);
  const damage = isJudged ? [...guesses, ...judged.damage, ...garbled] : undefined;
  return { state: { ...ended, preview: { changes, snapshots } }, isEngines, damage };
}

/** What the agent really did, for each file whose text is known on both sides. */
function changesMade({ agent, actions }: EditCall, files: CallFiles, failures: Failure[]): Change[] {
  return byFile(actions).flatMap(({ path, actions: own, to }): Change[] => {
    const { before, after } = files.get(path) ?? {};
    const [{ kind } = { kind: "EDIT_FILE" as const }] = own;
    if (after === undefined || after === before || (before === undefined && kind !== "CREATE_FILE")) return [];
    const misses = failures.filter((failure) => failure.path === path && failure.cause && failure.cause !== "repeated");
    const notes = misses.map(({ message }) => `${LET_PASS} ${inAgentsTerms(message, agent, kind === "PATCH_FILE")}`);
    const base = { path, notes, warnings: [] };
    if (after === null) return [{ ...base, kind, op: "delete_file" }];
    if (to !== undefined) return [{ ...base, kind: "MOVE_FILE", op: "move", to, text: after }];
    return [{ ...base, kind: kind === "CREATE_FILE" && before ? "UPDATE_FILE" : kind, op: "write", text: after }];
  });
}

function guessesOf({ agent, actions }: EditCall, files: CallFiles): Damage[] {
  return byFile(actions).flatMap(({ path: source, actions: own, to: path = source }) => {
    const before = files.get(source)?.before;
    const guesses = before ? (replayActions(agent, own, before)?.guesses ?? []) : [];
    return guesses.map(({ line, matches }): Damage => {
      const message = `The text matched in ${matches} places, and the agent took the first, at line ${line} of ${path}.`;
      return { kind: "ambiguous", path, line, message };
    });
  });
}
