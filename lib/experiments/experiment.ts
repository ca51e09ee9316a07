import * as z from "zod";

const prices = z.object({ input: z.number(), output: z.number() });

const replier = z.discriminatedUnion("type", [
  /** `given` is the name that the user gave; the rest is what it stood for when the experiment began. */
  z.object({
    type: z.literal("model"),
    given: z.string(),
    model: z.string().nullable(),
    provider: z.string().nullable(),
    prices: prices.nullable(),
  }),
  z.object({ type: z.literal("command"), command: z.string() }),
  z.object({ type: z.literal("script") }),
]);

const variant = z.object({
  name: z.string(),
  replier,
  prompt: z.object({ name: z.string(), text: z.string() }),
  protocol: z.literal([1, 2, 3]),
});

/** Where a case is read from: a trace's id, or a golden's path. */
const origin = z.object({ kind: z.enum(["trace", "golden"]), id: z.string() });

export const experimentSchema = z.object({
  /** Random. It makes the ids of its traces. */
  id: z.string(),
  name: z.string(),
  created_at: z.string(),
  /** The folder in which its commands run. */
  cwd: z.string(),
  /** How its cases were chosen. */
  query: z.string().nullable(),
  goldens: z.string().nullable(),
  cases: z.array(
    origin.extend({
      title: z.string(),
      /** Its context was not stored, so it runs on the files that it edited and no others. */
      partial: z.boolean(),
      /** An earlier case has the same request, as the edits of one agent's turn do. */
      shares_request: z.boolean().optional(),
    }),
  ),
  skipped: z.array(origin.extend({ reason: z.string() })),
  /** The first is the one that the others are compared with. */
  variants: z.array(variant),
  repeat: z.int().min(1),
  judge: z.string().nullable(),
});

/** How one run went. A score that can't be known is null. */
const scoreSchema = z.object({
  /** Set where no reply came, or the case could not be read. Such a run is in no rate. */
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  first_try: z.boolean(),
  applied: z.boolean(),
  no_damage: z.boolean(),
  same_bytes: z.boolean().nullable(),
  judged: z.boolean().nullable(),
  /** The first line that the judge printed, or why it gave no verdict. */
  judge_said: z.string().nullable(),
  /** The code and cause of its first miss. */
  miss: z.string().nullable(),
  calls: z.number(),
  tokens: z.object({ input_tokens: z.number(), output_tokens: z.number() }).nullable(),
  duration_ms: z.number(),
});

/** One run of an experiment: indexes into its cases and variants, and which of the repeats it is. */
const slotSchema = z.object({ case: z.int(), variant: z.int(), repeat: z.int() });

export const resultSchema = scoreSchema.extend({ ...slotSchema.shape, trace_id: z.string().nullable() });

export type Experiment = z.infer<typeof experimentSchema>;
export type Variant = z.infer<typeof variant>;
export type CaseOrigin = z.infer<typeof origin>;
export type Score = z.infer<typeof scoreSchema>;
export type Slot = z.infer<typeof slotSchema>;
export type RunResult = z.infer<typeof resultSchema>;

export function keyOf(slot: Slot): string {
  return `${slot.case}.${slot.variant}.${slot.repeat}`;
}

export function runCountOf({ cases, variants, repeat }: Experiment): number {
  return cases.length * variants.length * repeat;
}

export function isScored({ judge }: Experiment, { error, judged }: Score): boolean {
  return error === null && (judge === null || judged !== null);
}

/** The runs that have no score yet, case by case, so that an experiment that stops early can still be compared. */
export function openSlots(experiment: Experiment, results: RunResult[]): Slot[] {
  const { cases, variants, repeat } = experiment;
  const scored = new Set(results.filter((result) => isScored(experiment, result)).map(keyOf));
  const all = cases.flatMap((_, at) =>
    Array.from({ length: repeat * variants.length }, (_, nth) => ({
      case: at,
      variant: nth % variants.length,
      repeat: Math.floor(nth / variants.length),
    })),
  );
  return all.filter((slot) => !scored.has(keyOf(slot)));
}

/** The edit applied, did no damage, and was not turned down by a judge. */
export function passes(score: Score): boolean {
  return score.applied && score.no_damage && score.judged !== false;
}

/** What a verdict compares. A repair costs a call, but matters far less than whether the edit applies at all. */
export function gradeOf(score: Score): number {
  if (!passes(score)) return 0;
  return score.first_try ? 1 : 0.75;
}
