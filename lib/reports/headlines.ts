// The figures at the head of the Overview and of the report, and which of them apply.
import type { Resolution } from "../query/keys";
import type { Rate } from "../trace-index/query/trace-set";
import type { PeriodFigures, RunPart } from "./figures";
import type { Overview } from "./overview";

export interface Headline {
  /** A tile's name, and what it counts in a few words. */
  label: string;
  hint: string;
  /** The same, for a line of the report. */
  sentence: string;
  /** What the denominator counts. */
  of?: string;
  /** Left out where neither way is good or bad. */
  better?: "higher" | "lower";
  rateIn: (figures: PeriodFigures) => Rate;
}

/** One of the parts that APPLY runs fall into. */
export interface RunHeadline extends Headline {
  part: Exclude<RunPart, "failed">;
}

const RUNS: [part: RunHeadline["part"], label: string, hint: string, that: string][] = [
  ["first_try", "First try", "its edits fit", "that worked first try"],
  ["repaired", "Repaired", "its edits were mended", "that were repaired"],
  ["fell_back", "Fell back", "and that saved it", "that a fallback saved"],
  ["missed", "Failed", "nothing was written", "that failed"],
  ["check_failed", "Check failed", "it fit, and was rolled back", "that fit, but failed their check"],
  ["no_changes", "No changes", "made no edit", "that changed nothing"],
  ["unknown", "Unknown", "no end is recorded", "whose end is unknown"],
];

const RESOLUTIONS: [Resolution, label: string, hint: string, that: string][] = [
  ["retried", "Retried", "a later edit landed", "that a later edit got past"],
  ["rewritten", "Rewritten", "the file was written whole", "after which the file was written whole"],
  ["shell", "By the shell", "a command wrote the file", "after which a command wrote the file"],
  ["open", "Open", "the file was never written", "that stayed open"],
];

const MENDED: Headline = {
  label: "Damage mended",
  hint: "by a later edit",
  sentence: "Damage that a later edit mended",
  of: "whose fate is known",
  better: "higher",
  rateIn: ({ mended }) => mended,
};

const SAFE_FIX: Headline = {
  label: "Safe fix",
  hint: "would have saved the run",
  sentence: "Failed runs that have a safe fix",
  of: "failed runs",
  rateIn: ({ safe_fix }) => safe_fix,
};

const REPAIRS: Headline[] = [
  {
    label: "Repair success",
    hint: "where the end is known",
    sentence: "Repairs by the model that worked",
    of: "repairs",
    better: "higher",
    rateIn: ({ repair_success }) => repair_success,
  },
  {
    label: "Fallback tried",
    hint: "whether it helped or not",
    sentence: "APPLY runs that tried a fallback",
    of: "APPLY runs",
    better: "lower",
    rateIn: ({ fallback }) => fallback,
  },
  {
    label: "Hash injection",
    hint: "a fresh hash was sent",
    sentence: "Repairs that were given a fresh hash",
    of: "repairs",
    better: "lower",
    rateIn: ({ hash_injection }) => hash_injection,
  },
];

/** How the runs went, what became of their misses, and what saved them. A figure that no trace can have is left out. */
export function headlinesOf({ current, applies }: Overview): {
  runs: RunHeadline[];
  sequels: Headline[];
  recovery: Headline[];
} {
  const expected = ["first_try", "missed", ...(applies.repairs ? ["repaired", "fell_back", "no_changes"] : [])];
  // An agent's retry is a trace of its own, so one that landed need not have been a first try.
  const parts = applies.protocols ? RUNS : RUNS.with(0, ["first_try", "Landed", "it was written", "that landed"]);
  const runs = parts.map(
    ([part, label, hint, that]): RunHeadline => ({
      part,
      label,
      hint,
      sentence: `${applies.protocols ? "APPLY runs" : "Edits"} ${that}`,
      better: part === "unknown" ? undefined : part === "first_try" ? "higher" : "lower",
      rateIn: (figures) => (part === "missed" || part === "check_failed" ? figures[part] : figures.results[part]),
    }),
  );
  const resolutions = RESOLUTIONS.map(
    ([resolution, label, hint, that]): Headline => ({
      label,
      hint,
      sentence: `Misses ${that}`,
      of: "misses",
      better: resolution === "retried" ? "higher" : "lower",
      rateIn: (figures) => figures.resolutions[resolution],
    }),
  );
  const hasCases = ({ rateIn }: Headline): boolean => rateIn(current).of.count > 0;
  return {
    runs: runs.filter(({ part, rateIn }) => expected.includes(part) || rateIn(current).count > 0),
    sequels: [...resolutions, MENDED].filter(hasCases),
    recovery: applies.repairs ? [SAFE_FIX, ...REPAIRS] : [SAFE_FIX].filter(hasCases),
  };
}
