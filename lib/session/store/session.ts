// The one declaration of a session and its steps. It gives their types, and checks what was stored.
import * as z from "zod";
import { objectOf, objectWith } from "../../protocol/tied-schemas";
import type { Answer } from "../../research/condense";
import { pageSchema } from "../../research/page";
import { contextFileSchema, contextSchema } from "../../run/context/context-schema";
import { problemSchema, runStateSchema, usageSchema } from "../../run/run-state-schema";
import type { Run } from "../../traces/trace-of-run";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();

export const sessionRecordSchema = z.object({
  id: text,
  title: text,
  created_at: text,
  updated_at: text,
  step_ids: texts,
  /** The digests of the last prompt that the user pasted into their chat. */
  seen: texts,
  /** The research step whose answer goes into the next request. */
  reference: text.nullable(),
  /** The `--check` that it was given, which goes before the workspace's. An empty one means no check. */
  check: text.optional(),
});

const stepBase = z.object({
  /** Also the id of its trace. */
  id: text,
  /** The process that is at work on it; null while it is at rest. */
  pid: z.number().nullable(),
  /** The sample script that supplies its replies. */
  script: text.nullable(),
});

const wishes = z.object({
  goal: text,
  picks: texts,
  /** Found files that the user does not want sent. */
  dropped: texts.optional(),
  /** The files that the session's last run held. */
  earlier: z.array(contextFileSchema.pick({ path: true, origin: true, ranges: true, secrets: true })),
  research: contextSchema.shape.research,
});

const runStep = stepBase.extend({
  type: z.literal("run"),
  /** What the user typed or pressed. */
  message: text,
  /** What its first context is gathered from. */
  wishes,
  /** For the model: why the request is made again. */
  remark: text.nullable(),
  /** The earlier run whose request this one carries out, revises, repairs or asks about. */
  follows: text.optional(),
  /** Its message reads as a question, so its reply is an answer rather than a plan. */
  is_question: flag.optional(),
  /** The most context to send, once the user has chosen to send less. Later steps inherit it. */
  context_chars: z.number().optional(),
  /** The least that the budget is, once the user has chosen to send cut files whole. Later steps inherit it. */
  context_room: z.number().optional(),
  skips_check: flag,
  /** The user asked for it as a repair of the run before. */
  is_repair: flag,
  /** The earlier step whose draft this one adds to, or previews again. */
  draft_from: text.optional(),
  /** The user discarded the draft that it held. */
  ends_draft: flag.optional(),
  /** It is only there to hold the user's typing in a draft whose own run has ended, so it is not shown. */
  is_hidden: flag.optional(),
  /** The files that the user has asked to be sent whole, after the budget cut them. */
  whole_files: texts.optional(),
  /** Output that was piped to the request, as a prompt holds it. The runs that go on with the request inherit it. */
  attachment: text.optional(),
  /** Research is started unasked only once for a request. */
  follows_research: flag,
  /** What became of the reply's `memory_patch`. */
  memory: z.enum(["stored", "dismissed"]).nullable(),
  run: objectOf<Run>({
    id: text,
    session_id: text.nullable(),
    created_at: text,
    source: text,
    model: text.nullable(),
    provider: text.nullable(),
    scripted: flag,
    labels: z.record(text, text).optional(),
    config: z.record(text, z.unknown()),
    state: runStateSchema,
  }),
});

const researchStep = stepBase.extend({
  type: z.literal("research"),
  created_at: text,
  duration_ms: z.number(),
  query: text,
  /** The run whose request is proposed again with the answer. */
  for_run: text.nullable(),
  is_automatic: flag,
  status: z.enum(["searching", "condensing", "answered", "failed", "discarded", "interrupted"]),
  pages: z.array(pageSchema),
  cache_hit: flag,
  model: text.nullable(),
  reply: text.nullable(),
  usage: usageSchema.nullable(),
  answer: objectWith<Answer>({ answer_md: text, sources: z.array(z.object({ url: text, title: text })) }).nullable(),
  error: problemSchema.nullable(),
  is_kept: flag,
  /** The note that it was kept as, which may have been deleted since. */
  note_id: text.optional(),
});

export const stepSchema = z.discriminatedUnion("type", [runStep, researchStep]);

export type SessionRecord = z.infer<typeof sessionRecordSchema>;
export type Session = SessionRecord & { steps: Step[] };
export type Step = z.infer<typeof stepSchema>;
export type RunStep = z.infer<typeof runStep>;
export type ResearchStep = z.infer<typeof researchStep>;
export type ContextWishes = z.infer<typeof wishes>;
export type WantedFile = ContextWishes["earlier"][number];
