import * as z from "zod";
import { totalUsage } from "../protocol/usage";
import { runInputSchema, usageSchema } from "../run/run-state-schema";
import { pricesSchema } from "../settings/prices";
import type { Settings } from "../settings/settings";

const replier = z.discriminatedUnion("type", [
  /** `given` is the name that the user gave; the rest is what it stood for when the experiment began. */
  z.object({
    type: z.literal("model"),
    given: z.string(),
    model: z.string().nullable(),
    provider: z.string().nullable(),
    /** They stand in once no named model is this one. */
    prices: pricesSchema.nullable(),
    /** Null leaves it to the server, and absent to today's settings. */
    temperature: z.number().nullable().optional(),
    effort: z.custom<Settings["llm_effort"]>((effort) => effort === null || typeof effort === "string").optional(),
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
      /** The index of the first case of the same request, such as an agent's turn or a message with its follow-ups. */
      request: z.int(),
      /** Why it can no longer be read, if so. Its runs that were not yet made are left out. */
      lost: z.string().optional(),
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
  /** The fault of the network or the account that stopped it. Resuming goes on from there. */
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
  /** Every call that was answered, in all tries at this run, and how many of those have estimated tokens. */
  calls: z.number(),
  estimated_calls: z.number().optional(),
  tokens: usageSchema.nullable(),
  duration_ms: z.number(),
});

/** One run of an experiment: indexes into its cases and variants, and which of the repeats it is. */
const slotSchema = z.object({ case: z.int(), variant: z.int(), repeat: z.int() });

export const resultSchema = scoreSchema.extend({ ...slotSchema.shape, trace_id: z.string().nullable() });

/** A call that was answered, also if the answer was of no use or broke off. `slot` is the key of its run. */
export const paidReplySchema = z.object({
  slot: z.string(),
  input: runInputSchema,
  duration_ms: z.number(),
  /** It broke off before the server had counted its tokens. */
  estimated: z.boolean().optional(),
});

export type PaidReply = z.infer<typeof paidReplySchema>;
export type Experiment = z.infer<typeof experimentSchema>;
export type Variant = z.infer<typeof variant>;
export type CaseOrigin = z.infer<typeof origin>;
export type Score = z.infer<typeof scoreSchema>;
export type Spent = Pick<Score, "calls" | "estimated_calls" | "tokens">;
export type Slot = z.infer<typeof slotSchema>;
export type RunResult = z.infer<typeof resultSchema>;

export function keyOf(slot: Slot): string {
  return `${slot.case}.${slot.variant}.${slot.repeat}`;
}

export function variantOfKey(key: string): number {
  return Number(key.split(".")[1]);
}

export function spentOn(calls: PaidReply[]): Spent {
  return {
    calls: calls.length,
    estimated_calls: calls.filter(({ estimated }) => estimated).length,
    tokens: totalUsage(calls.map(({ input }) => ("usage" in input ? input.usage : null))),
  };
}
