// Only types are taken from the schemas, so that applying an edit does not wait for them to be built.
import type * as z from "zod";
import type { Usage } from "../protocol/usage";
import type { ContextReport } from "./context/context-report";
import type {
  checkSchema,
  draftSchema,
  outcomeSchema,
  proposalSchema,
  runInputSchema,
  runStateSchema,
  writeOutcomeSchema,
} from "./run-state-schema";

export type RunState = z.infer<typeof runStateSchema>;
export type RunInput = z.infer<typeof runInputSchema>;
export type RunOutcome = z.infer<typeof outcomeSchema>;
export type CheckOutcome = z.infer<typeof checkSchema>;
export type WriteOutcome = z.infer<typeof writeOutcomeSchema>;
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
export type { Usage };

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
