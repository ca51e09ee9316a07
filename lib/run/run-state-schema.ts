// The one declaration of a run's shape. It gives the types in run-state.ts, checks a stored run, and is what an input
// log is cut from. Older files lack a new field, so make it optional, or add an upgrade to the format of a step.

import * as z from "zod";
import type { Change } from "../engine/change";
import type { Damage } from "../engine/damage";
import type { Failure } from "../engine/failure";
import type { Revision } from "../engine/plan/revise";
import type { Target } from "../engine/snapshot";
import { snapshotSchema } from "../engine/snapshot-schema";
import { kindsOf } from "../protocol/action-kinds";
import { isRecord } from "../protocol/is-record";
import { OUTCOMES } from "../protocol/outcomes";
import type { Action, ContextRequest, Reply } from "../protocol/reply";
import type { Problem } from "../protocol/result";
import { objectOf, objectWith, wordOf } from "../protocol/tied-schemas";
import type { Usage } from "../protocol/usage";
import type { ContextReport } from "./context/context-report";
import { contextSchema, lookupSchema } from "./context/context-schema";

type TurnResult = "planned" | "drafted" | "applied" | "undone" | "not_applied" | "no_changes";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const number = z.number();
const protocol = z.literal([1, 2, 3]);
const snapshots = byPath(snapshotSchema);
const problemFields = { code: wordOf<Problem["code"]>(), message: text };

export const problemSchema = z.object(problemFields);
export const usageSchema = objectWith<Usage>({ input_tokens: number, output_tokens: number });

/** The earlier runs of a session, as later prompts recall them. A `summary` is the plan, or the model's account of its change. */
export const turnsSchema = z.array(
  z.object({ request: text, summary: text, result: wordOf<TurnResult>(), diff: text }),
);

// The engine owns these, and judges them again before anything is written.
const actions = z.array(objectWith<Action>({ kind: wordOf(), path: text }));
const change = { kind: z.enum(kindsOf(3)), path: text, notes: texts, warnings: texts };
const changes: z.ZodType<Change[]> = z.array(
  z.discriminatedUnion("op", [
    z.looseObject({ ...change, op: z.literal("write"), text }),
    z.looseObject({ ...change, op: z.literal("move"), to: text, text: text.optional() }),
    z.looseObject({ ...change, op: z.enum(["delete_file", "make_folder", "delete_folder"]) }),
  ]),
);
const failures = z.array(objectWith<Failure>(problemFields));
const damage = z.array(objectWith<Damage>({ kind: wordOf(), path: text, line: number, message: text }));
const reply = objectWith<Reply>({ actions, summary: text }).nullable();
export const revisionsSchema = z.array(
  objectOf<Revision>({
    path: text,
    drop: flag.optional(),
    dropped_hunks: z.array(number).optional(),
    text: text.optional(),
  }),
);

/** Changes, and the files that they were worked out against. */
export const proposalSchema = z.object({ changes, snapshots });

/** What a reply adds to. Its snapshots are of the disk, and take in the reply's paths too. */
export const draftSchema = proposalSchema.extend({
  /** The changes that have given way, because the reply makes them anew. */
  restated: changes.optional(),
  /** Paths whose change has left the draft, because it overlaps one on disk. */
  lost: texts.optional(),
});

/** The whole draft, as changes of the disk. */
const preview = proposalSchema.extend({
  /** Where the draft was there before: what this run's reply did to its files. */
  turn: proposalSchema.optional(),
  /** The changes as they were proposed, and what the user did to them. */
  review: z.object({ proposed: changes, revisions: revisionsSchema }).optional(),
});

/** Everything but its inputs that decides where a run goes. */
export const runStartSchema = z.object({
  mode: z.enum(["plan", "apply"]),
  goal: text,
  /**
   * `ask`: a model writes the first reply. `reply`: it is at hand. `draft`: there is none, and a draft is previewed again.
   * `check`: only run the check, on the files as they are.
   */
  opening: z.enum(["ask", "reply", "draft", "check"]),
  protocol,
  /** False where nobody can be asked for another reply, so that a failure ends the run. */
  model_repair: flag,
  /** The user is settling the misses of the first reply one by one, so no model is asked about those that remain. */
  by_hand: flag.optional(),
  local_repair: flag,
  fallback_to_v1: flag,
  normalize_eol: flag,
  /** Overrules suspicions, for the first reply alone. */
  force: flag,
  /** Other agents send no anchor. */
  anchor_optional: flag,
  /** The model may answer NEEDS_ONLINE_RESEARCH. */
  research: flag,
  /** What to do about a change that breaks a file. Without this it is previewed, with a warning. */
  on_damage: z.enum(["mend", "refuse_syntax", "refuse"]).optional(),
  /** How often the model may ask for more context. Without this it may not. */
  max_context_rounds: z.int().min(0).optional(),
  /** An absolute path that means a file of the workspace is made relative, and does not end the run. */
  path_repair: flag.optional(),
});

const prompt = z.object({
  /** The whole prompt, which needs no earlier one. */
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: text })),
  /** For copy and paste: only what the user's chat has not seen. Null where that is all of it. */
  news: text.nullable(),
  /** The digests of its blocks, so that the next prompt can tell what is new. */
  digests: texts,
  report: objectWith<ContextReport>({ note_ids: texts }),
  /**
   * On the first prompt of a session's run: what its prompts are made of beside its context, so that it can be asked
   * again. `rules` has their name, and the start of their hash.
   */
  basis: z
    .object({ rules: z.object({ name: text, digest: text }), history: turnsSchema, remark: text.nullable() })
    .optional(),
});

export const checkSchema = z.object({
  command: text,
  passed: flag,
  exit_code: number.nullable(),
  timed_out: flag,
  cancelled: flag,
  output: text,
  /** The changed files that were written to again while the check ran, such as by a formatter. */
  rewritten: z.array(z.object({ path: text, text: text.nullable() })),
});

export const WRITE_OUTCOMES = {
  applied: z.object({ status: z.literal("applied"), check: checkSchema.nullable() }),
  /** `merged`: the draft on the files as they are now, if all of it still fits them. */
  stale: z.object({ status: z.literal("stale"), snapshots, kept: texts.optional(), merged: changes.optional() }),
  rolled_back: z.object({ status: z.literal("rolled_back"), check: checkSchema, kept: texts }),
  /** `unfinished`: the rollback failed too, so files may still hold the change. */
  failed: z.object({ status: z.literal("failed"), ...problemFields, unfinished: z.literal(true).optional() }),
};

const { applied, stale, rolled_back, failed } = WRITE_OUTCOMES;

/** The inputs that an input log holds as they are, or with a few fields left out. */
export const INPUTS = {
  reply: z.object({
    type: z.literal("reply"),
    text,
    usage: usageSchema.nullish(),
    warnings: texts.optional(),
    /** The warning among those that says that the model's server cut the prompt. */
    cut_prompt: text.optional(),
    shown_whole: byPath(text).optional(),
    /** Of a repair: the actions of the refused reply that it was told it need not send again. */
    kept_actions: z.array(z.int().min(0)).optional(),
  }),
  /** `snapshots` are the files as the model knows them: with the draft, if there is one. */
  files: z.object({
    type: z.literal("files"),
    snapshots,
    draft: draftSchema.optional(),
    relative_paths: byPath(text).optional(),
    warnings: texts.optional(),
  }),
  revise: z.object({ type: z.literal("revise"), revisions: revisionsSchema }),
  bare: z.object({ type: z.enum(["skip_mend", "accept", "interrupt"]) }),
};

/** What moves a run on. A model, a paste, a script and a golden all speak through these. */
export const runInputSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("context"), context: contextSchema, lookups: z.array(lookupSchema) }),
  z.object({ type: z.literal("prompt"), prompt }),
  z.object({ type: z.literal("format_fallback"), from: text, to: text }),
  z.object({ type: z.literal("no_reply"), ...problemFields, usage: usageSchema.nullish(), by_model: flag.optional() }),
  z.object({ type: z.literal("discard"), usage: usageSchema.nullish() }),
  z.object({
    type: z.literal("written"),
    result: z.discriminatedUnion("status", [applied, stale, rolled_back, failed]),
  }),
  z.object({ type: z.literal("checked"), check: checkSchema }),
  ...Object.values(INPUTS),
]);

/** The input that a run needs next. */
const waiting = z.discriminatedUnion("for", [
  z.object({ for: z.literal("context"), requests: z.array(objectWith<ContextRequest>({ type: wordOf() })) }),
  z.object({ for: z.literal("reply") }),
  z.object({ for: z.literal("files"), targets: z.array(objectWith<Target>({ path: text })) }),
  z.object({ for: z.enum(["decision", "write"]), changes }),
  z.object({ for: z.literal("check") }),
  z.object({ for: z.literal("nothing"), outcome: z.enum(OUTCOMES).exclude(["running", "previewed", "unknown"]) }),
]);

const attempt = z.object({
  kind: z.enum([
    "initial",
    "context",
    "format_repair",
    "local_repair",
    "repair",
    "fallback",
    // The model is asked to mend the damage that its change does.
    "mend",
    // The change that was to be mended, taken up again.
    "unmended",
    // The user's hand edits and unticked hunks.
    "revision",
    // The accepted preview, which no longer fitted the files or could not be written.
    "write",
  ]),
  protocol,
  started_at: number,
  ended_at: number,
  prompt: prompt.nullable(),
  reply: text.nullable(),
  usage: usageSchema.nullable(),
  /** What the engine was given. */
  actions: actions.nullable(),
  snapshots,
  force: flag,
  shown_whole: byPath(text).nullable(),
  failures,
});

/** A whole run, as plain JSON: one that waits for the user is stored, and goes on after a restart. */
export const runStateSchema = z.object({
  start: runStartSchema,
  waiting,
  /** The time of the latest input, in milliseconds since 1970. */
  now: number,
  /** Time spent so far, less the wait for the user's decision. */
  busy_ms: number,
  protocol,
  context: contextSchema,
  context_rounds: number,
  lookups: z.array(lookupSchema),
  attempts: z.array(attempt),
  inputs: z.array(runInputSchema),
  events: z.array(z.object({ at: number, event: text, fields: z.record(text, z.union([text, number, flag])) })),
  /** The last reply that parsed. */
  reply,
  preview: preview.nullable(),
  /** What the latest changes break, if anybody judged them. */
  damage: damage.optional(),
  /** While the model is asked for a mend: what to go back to if that does no better. */
  unmended: z.object({ preview, damage, reply, warnings: texts }).optional(),
  check: checkSchema.nullable(),
  /** Where a rollback saved bytes that it displaced. */
  kept: texts,
  warnings: texts,
  /** Those of its warnings, and of its changes', that stop a write which nobody looks at. */
  doubts: z.array(z.object({ kind: z.enum(["unseen", "cut_prompt", "left_out"]), message: text })).optional(),
  error: problemSchema.nullable(),
  error_codes: z.array(problemFields.code),
  recovered_by: z.enum(["local_repair", "repair", "fallback"]).nullable(),
  repair_attempt: z.literal([0, 1]).nullable(),
  fallback: z.object({ reason: problemFields.code, stage: z.enum(["apply", "validate"]) }).nullable(),
  injected_paths: texts,
});

/** A map whose keys are paths. `z.record` would drop a file that is called `__proto__`. */
export function byPath<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  const asMap = (input: unknown): unknown => (isRecord(input) ? new Map(Object.entries(input)) : input);
  const error = ({ input }: { input?: unknown }): string =>
    `Invalid input: expected object, received ${z.util.parsedType(input)}`;
  return z.preprocess(asMap, z.map(z.string(), value, { error })).transform((map) => Object.fromEntries(map));
}
