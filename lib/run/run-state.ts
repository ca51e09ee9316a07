import type { Change } from "../engine/change";
import type { Damage } from "../engine/damage";
import type { Failure } from "../engine/failure";
import type { Revision } from "../engine/plan/revise";
import type { Snapshots, Target } from "../engine/snapshot";
import type { ErrorCode } from "../protocol/error-codes";
import type { Action, ContextRequest, ProtocolVersion, Reply } from "../protocol/reply";
import type { Problem } from "../protocol/result";
import type { Usage } from "../protocol/usage";
import type { Context, Lookup } from "./context/context";
import type { Prompt } from "./prompts/prompt";

export type Mode = "plan" | "apply";

/** Everything but its inputs that decides where a run goes. */
export interface RunStart {
  mode: Mode;
  goal: string;
  /** `ask`: a model writes the first reply. `reply`: it is at hand. `check`: only run the check, on the files as they are. */
  opening: "ask" | "reply" | "check";
  protocol: ProtocolVersion;
  /** False where nobody can be asked for another reply, so that a failure ends the run. */
  model_repair: boolean;
  local_repair: boolean;
  fallback_to_v1: boolean;
  normalize_eol: boolean;
  /** Overrules suspicions, for the first reply alone. */
  force: boolean;
  /** Other agents send no anchor. */
  anchor_optional: boolean;
  /** The model may answer NEEDS_ONLINE_RESEARCH. */
  research: boolean;
  /** What to do about a change that breaks a file. Without this it is previewed, with a warning. */
  on_damage?: "mend" | "refuse";
  /** Each revision starts from the proposal, and keeps its context. Without this it starts from the last revision. */
  revises_proposal?: boolean;
  /** A patch that was refused as stale, and comes back under another hash, is not placed by its line numbers. */
  distrusts_positions?: boolean;
  /** How often the model may ask for more context. Without it, twice. */
  max_context_rounds?: number;
  /** An absolute path that means a file of the workspace is made relative, and does not end the run. */
  path_repair?: boolean;
}

export type { Usage };

export interface CheckOutcome {
  command: string;
  passed: boolean;
  exit_code: number | null;
  timed_out: boolean;
  cancelled: boolean;
  output: string;
  rewritten: { path: string; text: string | null }[];
}

export type WriteOutcome =
  | { status: "applied"; check: CheckOutcome | null }
  | { status: "stale"; snapshots: Snapshots; kept?: string[] }
  | { status: "rolled_back"; check: CheckOutcome; kept: string[] }
  /** `unfinished`: the rollback failed too, so files may still hold the change. */
  | ({ status: "failed"; unfinished?: true } & Problem);

/** What moves a run on. A model, a paste, a script and a golden all speak through these. */
export type RunInput =
  | { type: "context"; context: Context; lookups: Lookup[] }
  | { type: "prompt"; prompt: Prompt }
  | { type: "format_fallback"; from: string; to: string }
  | { type: "reply"; text: string; usage?: Usage | null; warnings?: string[]; shown_whole?: Record<string, string> }
  | ({ type: "no_reply" } & Problem)
  | { type: "files"; snapshots: Snapshots; relative_paths?: Record<string, string> }
  | { type: "skip_mend" }
  | { type: "accept" }
  | { type: "revise"; revisions: Revision[]; warnings?: string[] }
  | { type: "written"; result: WriteOutcome }
  | { type: "checked"; check: CheckOutcome }
  | { type: "discard" }
  | { type: "interrupt" };

export type RunOutcome = "planned" | "applied" | "no_changes" | "failed" | "rolled_back" | "discarded" | "interrupted";

/** The input that a run needs next. */
export type Waiting =
  | { for: "context"; requests: ContextRequest[] }
  | { for: "reply" }
  | { for: "files"; targets: Target[] }
  | { for: "decision" | "write"; changes: Change[] }
  | { for: "check" }
  | { for: "nothing"; outcome: RunOutcome };

export type AttemptKind =
  | "initial"
  | "context"
  | "format_repair"
  | "local_repair"
  | "repair"
  | "fallback"
  /** The model is asked to mend the damage that its change does. */
  | "mend"
  /** The change that was to be mended, taken up again. */
  | "unmended"
  /** The user's hand edits and unticked hunks. */
  | "revision"
  /** The accepted preview, which no longer fitted the files or could not be written. */
  | "write";

export interface Attempt {
  kind: AttemptKind;
  protocol: ProtocolVersion;
  started_at: number;
  ended_at: number;
  prompt: Prompt | null;
  reply: string | null;
  usage: Usage | null;
  /** What the engine was given. */
  actions: Action[] | null;
  snapshots: Snapshots;
  force: boolean;
  shown_whole: Record<string, string> | null;
  failures: Failure[];
  /** Of a revision: the changes as they were proposed, and what the user did to them. */
  review?: { proposed: Change[]; revisions: Revision[] };
}

export interface RunEvent {
  at: number;
  event: string;
  fields: Record<string, string | number | boolean>;
}

export type Recovery = "local_repair" | "repair" | "fallback";

/** A whole run, as plain JSON: one that waits for the user is stored, and goes on after a restart. */
export interface RunState {
  start: RunStart;
  waiting: Waiting;
  /** The time of the latest input, in milliseconds since 1970. */
  now: number;
  /** Time spent so far, less the wait for the user's decision. */
  busy_ms: number;
  protocol: ProtocolVersion;
  context: Context;
  context_rounds: number;
  lookups: Lookup[];
  attempts: Attempt[];
  inputs: RunInput[];
  events: RunEvent[];
  /** The last reply that parsed. */
  reply: Reply | null;
  /** The changes of the latest preview, and the files that they were worked out against. */
  preview: { changes: Change[]; snapshots: Snapshots } | null;
  /** What the latest changes break, if anybody judged them. */
  damage?: Damage[];
  /** While the model is asked for a mend: what to go back to if that does no better. */
  unmended?: { changes: Change[]; damage: Damage[]; reply: Reply | null; warnings: string[] };
  check: CheckOutcome | null;
  /** Where a rollback saved bytes that it displaced. */
  kept: string[];
  warnings: string[];
  error: Problem | null;
  error_codes: ErrorCode[];
  recovered_by: Recovery | null;
  repair_attempt: 0 | 1 | null;
  fallback: { reason: ErrorCode; stage: "apply" | "validate" } | null;
  injected_paths: string[];
}

/** The outcome that a trace shows: a run that is still under way has one too. */
export function outcomeOf({ waiting }: RunState): RunOutcome | "running" | "previewed" {
  if (waiting.for === "nothing") return waiting.outcome;
  return waiting.for === "decision" ? "previewed" : "running";
}

export function lastAttempt(state: RunState): Attempt {
  const attempt = state.attempts.at(-1);
  if (!attempt) throw new Error("The run has made no attempt yet.");
  return attempt;
}

/** The protocols that the run has used, such as `["v3", "v2"]`. */
export function protocolsTried({ start, protocol }: RunState): string[] {
  return [...new Set([start.protocol, protocol])].map((version) => `v${version}`);
}
