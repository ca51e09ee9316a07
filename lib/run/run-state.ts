// Only types are taken from the schemas, so that applying an edit does not wait for them to be built.
import type * as z from "zod";
import type { Failure } from "../engine/failure";
import type { Problem } from "../protocol/result";
import type { ContextReport } from "./context/context-report";
import type { draftSchema, proposalSchema, runStateSchema } from "./run-state-schema";

export type RunState = z.infer<typeof runStateSchema>;
export type RunInput = RunState["inputs"][number];
export type RunOutcome = Extract<Waiting, { for: "nothing" }>["outcome"];
export type CheckOutcome = NonNullable<RunState["check"]>;
export type WriteOutcome = Extract<RunInput, { type: "written" }>["result"];
export type Proposal = z.infer<typeof proposalSchema>;
export type Draft = z.infer<typeof draftSchema>;
export type Preview = NonNullable<RunState["preview"]>;
export type RunStart = RunState["start"];
export type Mode = RunStart["mode"];
export type Waiting = RunState["waiting"];
export type Attempt = RunState["attempts"][number];
export type AttemptKind = Attempt["kind"];
export type RunEvent = RunState["events"][number];
export type Recovery = NonNullable<RunState["recovered_by"]>;
export type Doubt = NonNullable<RunState["doubts"]>[number];
export type Prompt = NonNullable<Attempt["prompt"]>;
export type Message = Prompt["messages"][number];
export type PromptBasis = NonNullable<Prompt["basis"]>;
export type PromptMark = PromptBasis["rules"];
export type Turn = PromptBasis["history"][number];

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

/** What the run's latest prompt held. */
export function latestReport({ attempts }: RunState): ContextReport | undefined {
  return attempts.findLast(({ prompt }) => prompt)?.prompt?.report;
}

/** The protocols that the run has used, such as `["v3", "v2"]`. */
export function protocolsTried({ start, protocol }: RunState): string[] {
  return [...new Set([start.protocol, protocol])].map((version) => `v${version}`);
}

// The functions below change a run, so they are only given the copy that `advance` makes.

export function emit(run: RunState, event: string, fields: RunEvent["fields"] = {}): void {
  run.events.push({ at: run.now, event, fields });
}

export function warn(run: RunState, warnings: string[]): void {
  run.warnings = [...new Set([...run.warnings, ...warnings])];
}

export function beginAttempt(run: RunState, kind: AttemptKind, given: Partial<Attempt> = {}): void {
  run.attempts.push({
    kind,
    protocol: run.protocol,
    started_at: run.now,
    ended_at: run.now,
    prompt: null,
    reply: null,
    usage: null,
    actions: null,
    snapshots: {},
    force: false,
    shown_whole: null,
    failures: [],
    ...given,
  });
}

/** Begins an attempt that judges other actions, or other files, on the terms of the one before it. */
export function beginDerivedAttempt(run: RunState, kind: AttemptKind, given: Partial<Attempt>): void {
  const { protocol, actions, snapshots, force, shown_whole } = lastAttempt(run);
  beginAttempt(run, kind, { protocol, actions, snapshots, force, shown_whole, ...given });
}

export function askForReply(run: RunState, kind: AttemptKind): void {
  beginAttempt(run, kind);
  run.waiting = { for: "reply" };
}

export function noteCode(run: RunState, { code }: Problem): void {
  if (!run.error_codes.includes(code)) run.error_codes = [...run.error_codes, code];
}

export function recordFailures(run: RunState, failures: Failure[]): void {
  lastAttempt(run).failures = failures;
  for (const failure of failures) {
    const { code, cause, path } = failure;
    noteCode(run, failure);
    emit(run, "VALIDATION_FAILED", { code, ...(cause && { cause }), ...(path && { path }) });
  }
}

export function end(run: RunState, outcome: RunOutcome): void {
  run.waiting = { for: "nothing", outcome };
}

/** Ends the run with the first failure of its last attempt. */
export function endAsFailed(run: RunState): void {
  const [first] = lastAttempt(run).failures;
  run.error = first ? { code: first.code, message: first.message } : null;
  run.recovered_by = null;
  end(run, "failed");
}
