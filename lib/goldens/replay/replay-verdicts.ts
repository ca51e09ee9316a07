import type { Trace } from "../../traces/trace-format";

/** How a trace's result under today's engine can stand to its recorded one, with a label and a meaning for each. */
export const REPLAY_VERDICTS = {
  broken: { label: "Broken", meaning: "A reply that passed now fails, or needs a repair." },
  different_bytes: { label: "Different bytes", meaning: "It still passes, but would write something else." },
  fixed: { label: "Fixed", meaning: "A reply that failed now passes, or needs less repair." },
  same: { label: "Same", meaning: "It passes or fails as it did, with the same bytes." },
  not_replayable: { label: "Not replayable", meaning: "The trace does not hold its files and replies." },
} as const;

export type ReplayVerdict = keyof typeof REPLAY_VERDICTS;

/** Those that need attention come first. */
export const VERDICTS_IN_ORDER = Object.keys(REPLAY_VERDICTS) as ReplayVerdict[];

export interface Replayed {
  trace_id: string;
  /** For a list. Null if the trace can't be read. */
  recorded: (Pick<Trace, "outcome" | "created_at" | "scripted"> & { title: string }) | null;
  verdict: ReplayVerdict;
  /** What has changed, or why it can't be replayed. */
  note: string | null;
}

/** One value for each verdict. */
export function perVerdict<Value>(valueFor: (verdict: ReplayVerdict) => Value): Record<ReplayVerdict, Value> {
  const entries = VERDICTS_IN_ORDER.map((verdict) => [verdict, valueFor(verdict)]);
  return Object.fromEntries(entries);
}

export function byVerdict(replayed: Replayed[]): Record<ReplayVerdict, Replayed[]> {
  return perVerdict((verdict) => replayed.filter((each) => each.verdict === verdict));
}
