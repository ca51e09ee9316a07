import * as z from "zod";
import { OUTCOMES } from "../protocol/outcomes";
import { formatAfter, type Upgrade } from "../system/upgrades";

export const TRACE_UPGRADES = [] as const satisfies Upgrade[];

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const usage = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  /** Parts of the two above, where the provider counts them. */
  cached_tokens: z.number().optional(),
  cache_write_tokens: z.number().optional(),
  reasoning_tokens: z.number().optional(),
});
const lineRange = z.object({ start: z.number(), end: z.number() });
const edit = z.object({ anchor: z.string(), before: z.string(), after: z.string(), occurrence: z.number().optional() });

const failure = z.object({
  code: z.string(),
  cause: z.string().nullable(),
  message: z.string(),
  path: z.string().nullable(),
  action_index: z.number().nullable(),
  edit_index: z.number().nullable(),
  /** The failing edit's anchor, so that a search finds it without opening the reply. */
  anchor: z.string().optional(),
  lines: lineRange.optional(),
  excerpt: z.object({ start_line: z.number(), text: z.string() }).optional(),
  nearest: z.object({ sent: z.string(), real: z.string() }).optional(),
  /** With `file_text: partial`: the parts of the file that the log shows. It may not tell where one starts. */
  passages: z.array(z.object({ start_line: z.number().nullable(), text: z.string() })).optional(),
  candidates: z.array(z.object({ line: z.number(), edit: edit.nullable() })).optional(),
  fix: z.object({ safe: z.boolean(), edit: edit.optional() }).optional(),
  /** The safe fix of a path: its spelling on disk. */
  path_fix: z.string().optional(),
  /** `old_version`, `repeat`, `failed_edit`, `other_file` or `unseen`, with a sentence and the trace that it speaks of. */
  origin: z.string().optional(),
  origin_message: z.string().optional(),
  origin_trace_id: z.string().optional(),
});

const attempt = z.object({
  protocol: z.number(),
  /** `initial`, `context`, `format_repair`, `local_repair`, `repair`, `fallback`, `mend`, `unmended`, `revision` or `write`. */
  kind: z.string(),
  /** Object hashes: the prompt as text, the raw reply, and the actions that were judged, as JSON. */
  prompt: hash.nullable(),
  reply: hash.nullable(),
  actions: hash.nullable(),
  /** Each target that was text: the object that holds it as it was then, and the lines that the model was shown. */
  targets: z.array(z.object({ path: z.string(), sha256: hash, shown: z.array(lineRange).nullable() })),
  started_at: z.string(),
  duration_ms: z.number(),
  usage: usage.nullable(),
  failures: z.array(failure),
});

const fileChange = z.object({
  path: z.string(),
  kind: z.string(),
  /** Where a moved file went. */
  to: z.string().optional(),
  /** Where the file is text, both hashes also name objects. */
  sha256_before: hash.nullable(),
  sha256_after: hash.nullable(),
  bytes_before: z.number().nullable(),
  bytes_after: z.number().nullable(),
  /** Null when raw text is not kept. A very large diff is cut here, and lies whole in `diff_object`. */
  diff: z.string().nullable(),
  diff_object: hash.optional(),
  notes: z.array(z.string()),
  warnings: z.array(z.string()),
});

/** The kind is `syntax`, `duplicate` or `ambiguous`; the line is in the file as the change leaves it. */
const damage = z.object({ kind: z.string(), path: z.string(), line: z.number(), message: z.string() });

const check = z.object({
  command: z.string(),
  passed: z.boolean(),
  exit_code: z.number().nullable(),
  timed_out: z.boolean(),
  /** The user stopped it, so it says nothing about the change. */
  cancelled: z.boolean().optional(),
  output: z.string(),
  /** The change's own files that were written again while it ran, by a formatter or an editor. */
  rewritten: z.array(z.string()),
});

const research = z.object({
  query: z.string(),
  answer_md: z.string().nullable(),
  confidence: z.number().nullable(),
  sources: z.array(z.object({ url: z.string(), title: z.string() })),
});

/** A trace. Foreign traces are given this shape when they are read, so that nothing else needs to know two. */
export const traceSchema = z.looseObject({
  format: z.literal(formatAfter(TRACE_UPGRADES)),
  trace_id: z.string(),
  session_id: z.string().nullable(),
  created_at: z.string(),
  /** What wrote it: `session`, `apply`, `import`, `library`, `mcp`, `research`, `papa-yu` or an agent's name. */
  source: z.string(),
  /** The replies came from a sample's script, not from a model. */
  scripted: z.boolean(),
  /** The user's own marks, such as `{"env": "ci"}`. A tag is a key with an empty value. */
  labels: z.record(z.string(), z.string()).optional(),
  /** Set on a result of an experiment, which only a query that names one of the two finds. */
  experiment: z.string().optional(),
  variant: z.string().optional(),
  /** In such a result: the trace's id or golden's path that was asked again, and a grade from 0 to 1 if it got a reply. */
  rerun: z
    .object({ case: z.string(), kind: z.string(), partial: z.boolean(), grade: z.number().nullable() })
    .optional(),
  /** The rules of our own prompt: their name, and the start of their hash. */
  prompt: z.object({ name: z.string(), digest: z.string() }).optional(),
  /** Only in the trace of a coding agent's call: what its log says. `error` is the agent's own words. */
  agent: z
    .object({
      version: z.string().nullable(),
      call_id: z.string(),
      error: z.string().nullable(),
      /** The call's files, and those of them that it writes whole. */
      paths: z.array(z.string()).optional(),
      whole: z.array(z.string()).optional(),
      /** A digest of what the call was judged on. An import judges it anew when that has changed. */
      basis: z.string().optional(),
    })
    .optional(),
  /** Only in an imported trace: how sure it is that the stored text is the file as the edit met it. */
  file_text: z.enum(["exact", "rebuilt", "partial", "unknown"]).optional(),
  mode: z.enum(["plan", "apply", "online"]).nullable(),
  goal: z.string(),
  summary: z.string(),
  model: z.string().nullable(),
  provider: z.string().nullable(),
  duration_ms: z.number().nullable(),
  usage: usage.nullable(),
  outcome: z.enum(OUTCOMES),
  undone_at: z.string().nullable(),
  error_code: z.string().nullable(),
  error_message: z.string().nullable(),
  error_codes: z.array(z.string()),
  recovered_by: z.enum(["local_repair", "repair", "fallback"]).nullable(),
  protocol_default: z.number().nullable(),
  protocol_attempts: z.array(z.string()),
  protocol_repair_attempt: z.number().nullable(),
  protocol_fallback_attempted: z.boolean(),
  protocol_fallback_reason: z.string().nullable(),
  protocol_fallback_stage: z.string().nullable(),
  repair_injected_sha256: z.boolean(),
  repair_injected_paths: z.array(z.string()),
  notes_injected: z.boolean(),
  notes_ids: z.array(z.string()).optional(),
  online_context_injected: z.boolean(),
  online_context_dropped: z.boolean(),
  /** The research trace whose answer this run was given. */
  online_trace_id: z.string().optional(),
  attempts: z.array(attempt),
  files: z.array(fileChange),
  /** What the change breaks, or would have. Absent where nobody judged it. */
  damage: z.array(damage).optional(),
  check: check.optional(),
  /** Only in a research trace. */
  research: research.optional(),
  events: z.array(z.looseObject({ at: z.string(), event: z.string() })),
  /** The last reply that parsed. */
  validated_json: z.unknown(),
  schema_version: z.number().nullable(),
  config_snapshot: z.record(z.string(), z.unknown()),
  context_stats: z.record(z.string(), z.number()).nullable(),
  cache_stats: z.record(z.string(), z.number()).nullable(),
  /** The object that holds the run's input log; null where the run can't be replayed. */
  input_log: hash.nullable(),
  /** The digest of that log, which a golden of this run shares. */
  input_digest: hash.nullable(),
  /** The object that holds what the model was told, so that another can be asked the same. */
  briefing: hash.optional(),
  /** While the outcome is `running`: the process at work, so that a reader can tell when it has died. */
  pid: z.number().optional(),
});

export type Trace = z.infer<typeof traceSchema>;
export type Outcome = Trace["outcome"];
export type TraceAttempt = z.infer<typeof attempt>;
export type TraceFailure = z.infer<typeof failure>;
export type TraceDamage = z.infer<typeof damage>;
export type TraceFile = z.infer<typeof fileChange>;
