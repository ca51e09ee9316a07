// What a stored run is checked against. A field that a type gains is one line here, and the compiler asks for it.
// Make it optional, since older files lack it, or else add an upgrade to the format of a session's step.
import * as z from "zod";
import type { Change } from "../engine/change";
import type { Damage } from "../engine/damage";
import type { Failure } from "../engine/failure";
import type { Revision } from "../engine/plan/revise";
import type { Target } from "../engine/snapshot";
import { snapshotSchema } from "../engine/snapshot-schema";
import type { Action, ContextRequest, Reply } from "../protocol/reply";
import type { Problem } from "../protocol/result";
import { objectOf, objectWith, unionOf, wordOf } from "../protocol/tied-schemas";
import type { Ask, Context, ContextFile, Lookup, Search } from "./context/context";
import type { ContextReport } from "./context/fit-context";
import type { Turn } from "./prompts/history-text";
import type { Message, Prompt, PromptBasis } from "./prompts/prompt";
import type {
  Attempt,
  CheckOutcome,
  RunEvent,
  RunInput,
  RunStart,
  RunState,
  Usage,
  Waiting,
  WriteOutcome,
} from "./run-state";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const number = z.number();
const protocol = z.literal([1, 2, 3]);
const snapshots = z.record(text, snapshotSchema);
const hashesByPath = z.record(text, text);
const problemFields = { code: wordOf<Problem["code"]>(), message: text };

export const problemSchema = objectOf<Problem>(problemFields);
export const usageSchema = objectWith<Usage>({ input_tokens: number, output_tokens: number });
export const lineRangesSchema = z.array(z.object({ start: number, end: number }));
export const researchSchema = z.object({ trace_id: text, text }).nullable();

// The engine owns these, and judges them again before anything is written.
const actions = z.array(objectWith<Action>({ kind: wordOf(), path: text }));
const changes = z.array(objectWith<Change>({ op: wordOf(), path: text, notes: texts, warnings: texts }));
const revisions = z.array(objectWith<Revision>({ path: text }));
const failures = z.array(objectWith<Failure>(problemFields));
const damage = z.array(objectOf<Damage>({ kind: wordOf(), path: text, line: number, message: text }));
const reply = objectWith<Reply>({ actions, summary: text }).nullable();

const start = objectOf<RunStart>({
  mode: z.enum(["plan", "apply"]),
  goal: text,
  opening: z.enum(["ask", "reply", "check"]),
  protocol,
  model_repair: flag,
  local_repair: flag,
  fallback_to_v1: flag,
  normalize_eol: flag,
  force: flag,
  anchor_optional: flag,
  research: flag,
  on_damage: z.enum(["mend", "refuse"]).optional(),
  revises_proposal: flag.optional(),
  distrusts_positions: flag.optional(),
  max_context_rounds: number.optional(),
  path_repair: flag.optional(),
});

export const contextSchema = objectOf<Context>({
  map: z
    .object({ paths: texts, truncated: flag, symbols: z.record(text, texts).optional(), total: number.optional() })
    .nullable(),
  files: z.array(
    objectOf<ContextFile>({
      path: text,
      sha256: text,
      text,
      origin: wordOf(),
      ranges: lineRangesSchema,
      passages: lineRangesSchema.optional(),
    }),
  ),
  withheld: z.array(z.object({ path: text, reason: text })),
  searches: z.array(objectWith<Search>({ title: text, text })),
  logs: text.nullable(),
  environment: text.nullable(),
  memory: text,
  notes: z.array(z.object({ id: text, text })),
  research: researchSchema,
  asked: z.array(objectWith<Ask>({ type: wordOf() })).optional(),
});

const lookups = z.array(objectOf<Lookup>({ kind: wordOf(), key: text, hit: flag }));

export const turnsSchema = z.array(objectOf<Turn>({ request: text, summary: text, result: wordOf(), diff: text }));

const prompt = objectOf<Prompt>({
  messages: z.array(objectWith<Message>({ role: wordOf(), content: text })),
  news: text.nullable(),
  digests: texts,
  report: objectWith<ContextReport>({ note_ids: texts }),
  basis: objectOf<PromptBasis>({
    rules: z.object({ name: text, digest: text }),
    history: turnsSchema,
    remark: text.nullable(),
  }).optional(),
});

const check = objectOf<CheckOutcome>({
  command: text,
  passed: flag,
  exit_code: number.nullable(),
  timed_out: flag,
  cancelled: flag,
  output: text,
  rewritten: z.array(z.object({ path: text, text: text.nullable() })),
});

const writeOutcome = unionOf<WriteOutcome, "status">("status", {
  applied: { check: check.nullable() },
  stale: { snapshots, kept: texts.optional() },
  rolled_back: { check, kept: texts },
  failed: { ...problemFields, unfinished: z.literal(true).optional() },
});

export const runInputSchema = unionOf<RunInput, "type">("type", {
  context: { context: contextSchema, lookups },
  prompt: { prompt },
  format_fallback: { from: text, to: text },
  reply: { text, usage: usageSchema.nullish(), warnings: texts.optional(), shown_whole: hashesByPath.optional() },
  no_reply: problemFields,
  files: { snapshots, relative_paths: z.record(text, text).optional() },
  skip_mend: {},
  accept: {},
  revise: { revisions, warnings: texts.optional() },
  written: { result: writeOutcome },
  checked: { check },
  discard: {},
  interrupt: {},
});

const waiting = unionOf<Waiting, "for">("for", {
  context: { requests: z.array(objectWith<ContextRequest>({ type: wordOf() })) },
  reply: {},
  files: { targets: z.array(objectWith<Target>({ path: text })) },
  decision: { changes },
  write: { changes },
  check: {},
  nothing: { outcome: wordOf() },
});

const attempt = objectOf<Attempt>({
  kind: wordOf(),
  protocol,
  started_at: number,
  ended_at: number,
  prompt: prompt.nullable(),
  reply: text.nullable(),
  usage: usageSchema.nullable(),
  actions: actions.nullable(),
  snapshots,
  force: flag,
  shown_whole: hashesByPath.nullable(),
  failures,
  review: z.object({ proposed: changes, revisions }).optional(),
});

const event = objectOf<RunEvent>({ at: number, event: text, fields: z.record(text, z.union([text, number, flag])) });

export const runStateSchema = objectOf<RunState>({
  start,
  waiting,
  now: number,
  busy_ms: number,
  protocol,
  context: contextSchema,
  context_rounds: number,
  lookups,
  attempts: z.array(attempt),
  inputs: z.array(runInputSchema),
  events: z.array(event),
  reply,
  damage: damage.optional(),
  unmended: z.object({ changes, damage, reply, warnings: texts }).optional(),
  preview: z.object({ changes, snapshots }).nullable(),
  check: check.nullable(),
  kept: texts,
  warnings: texts,
  error: problemSchema.nullable(),
  error_codes: z.array(problemFields.code),
  recovered_by: z.enum(["local_repair", "repair", "fallback"]).nullable(),
  repair_attempt: z.literal([0, 1]).nullable(),
  fallback: z.object({ reason: problemFields.code, stage: z.enum(["apply", "validate"]) }).nullable(),
  injected_paths: texts,
});
