// The lines of journal.ts. One that does not fit is passed over, as if it were lost.
import * as z from "zod";

const fileSchema = z.object({
  type: z.literal("file"),
  root: z.string(),
  path: z.string(),
  stamp: z.number(),
  /** It parses, or it did until the session broke it and the model has not been told yet. */
  parsed: z.boolean(),
  /** An edit left it so, and no end of a turn has looked at it since. */
  isEdited: z.boolean(),
});
export const entrySchema = z.discriminatedUnion("type", [
  fileSchema,
  z.object({ type: z.literal("turn_start"), at: z.number(), root: z.string(), commit: z.string() }),
  z.object({ type: z.enum(["command_start", "command_end", "turn_end"]), at: z.number() }),
]);

export type JournalEntry = z.infer<typeof entrySchema>;
export type FileEntry = z.infer<typeof fileSchema>;
