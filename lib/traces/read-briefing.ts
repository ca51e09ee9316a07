// What a run's model was told, kept so that another can be asked the same. Files are objects, shared between runs.
import * as z from "zod";
import type { Result } from "../protocol/result";
import { contextSchema } from "../run/context/context-schema";
import { turnsSchema } from "../run/run-state-schema";
import type { Workspace } from "../workspace/workspace";
import { readWithTexts } from "./read-input-log";
import { BRIEFING_UPGRADES, type StoredBriefing } from "./trace-of-run";

const briefingSchema: z.ZodType<StoredBriefing> = z.object({
  context: contextSchema,
  later: contextSchema,
  history: turnsSchema,
  remark: z.string().nullable(),
});

export function readBriefing(workspace: Workspace, hash: string): Result<StoredBriefing> {
  return readWithTexts(workspace, hash, briefingSchema, "context", BRIEFING_UPGRADES);
}
