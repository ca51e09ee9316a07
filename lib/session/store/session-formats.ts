import * as z from "zod";
import { objectOf, objectWith, unionOf, wordOf } from "../../protocol/tied-schemas";
import type { Answer } from "../../research/condense";
import { pageSchema } from "../../research/page";
import { lineRangesSchema, researchSchema } from "../../run/context/context-schema";
import { type Doubt, outcomeOf, type RunState } from "../../run/run-state";
import { problemSchema, runStateSchema, usageSchema } from "../../run/run-state-schema";
import { storedFormat } from "../../system/stored-json";
import type { Run } from "../../traces/trace-of-run";
import { upgradeRunState } from "../../traces/upgrade-input-log";
import type { ContextWishes } from "../context/gather-context";
import type { SessionRecord, Step } from "./session";
import { STEP_TEXTS } from "./step-texts";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();

export const SESSION_FORMAT = storedFormat({
  upgrades: [],
  schema: () =>
    objectOf<SessionRecord>({
      id: text,
      title: text,
      created_at: text,
      updated_at: text,
      step_ids: texts,
      seen: texts,
      reference: text.nullable(),
      check: text.optional(),
    }),
});

/** Formats 2 and 3 differ only in their packing: 2 has a table of long texts, and 3 keeps the longest in files. */
export const STEP_FORMAT = storedFormat({
  upgrades: [(step) => step, (step) => step, stepWithDraft],
  schema: stepSchema,
  packing: STEP_TEXTS,
});

/** Before there were drafts, a preview that was discarded in any way was gone. */
function stepWithDraft(stored: Record<string, unknown>): Record<string, unknown> {
  if (stored.type !== "run") return stored;
  const run = stored.run as Run;
  return {
    ...stored,
    ends_draft: run.state.preview !== null && outcomeOf(run.state) === "discarded",
    run: { ...run, state: upgradeRunState(run.state) },
  };
}

/** A run that was stored before doubts were listed has only their wording of that time. */
export function doubtsInWords({ warnings, preview }: RunState): Doubt[] {
  return [...warnings, ...(preview?.changes ?? []).flatMap((change) => change.warnings)].flatMap((message): Doubt[] => {
    if (message.startsWith("The server read")) return [{ kind: "cut_prompt", message }];
    if (message.startsWith("This reply leaves out")) return [{ kind: "left_out", message }];
    return /model (has not seen|saw only)/.test(message) ? [{ kind: "unseen", message }] : [];
  });
}

function stepSchema(): z.ZodType<Step> {
  const base = { id: text, pid: z.number().nullable(), script: text.nullable() };
  const wishes = objectOf<ContextWishes>({
    goal: text,
    picks: texts,
    dropped: texts.optional(),
    earlier: z.array(
      objectOf<ContextWishes["earlier"][number]>({
        path: text,
        origin: wordOf(),
        ranges: lineRangesSchema,
        secrets: z.enum(["sent", "withheld"]).optional(),
      }),
    ),
    research: researchSchema,
  });
  const run = objectOf<Run>({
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
  });
  return unionOf<Step, "type">("type", {
    run: {
      ...base,
      message: text,
      wishes,
      remark: text.nullable(),
      follows: text.optional(),
      is_question: flag.optional(),
      context_chars: z.number().optional(),
      context_room: z.number().optional(),
      skips_check: flag,
      is_repair: flag,
      draft_from: text.optional(),
      ends_draft: flag.optional(),
      is_hidden: flag.optional(),
      whole_files: texts.optional(),
      attachment: text.optional(),
      follows_research: flag,
      memory: z.enum(["stored", "dismissed"]).nullable(),
      run,
    },
    research: {
      ...base,
      created_at: text,
      duration_ms: z.number(),
      query: text,
      for_run: text.nullable(),
      is_automatic: flag,
      status: wordOf(),
      pages: z.array(pageSchema),
      cache_hit: flag,
      model: text.nullable(),
      reply: text.nullable(),
      usage: usageSchema.nullable(),
      answer: objectWith<Answer>({
        answer_md: text,
        sources: z.array(z.object({ url: text, title: text })),
      }).nullable(),
      error: problemSchema.nullable(),
      is_kept: flag,
      note_id: text.optional(),
    },
  });
}
