import * as z from "zod";
import type { Snapshot } from "./snapshot";

const size = z.int().min(0);
const path = z.string();
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const file = { sha256, size, hard_links: z.int().min(0) };

const folderItem = z.discriminatedUnion("type", [
  z.object({ type: z.literal("file"), path, size, sha256 }),
  z.object({ type: z.literal("link"), path, target: z.string() }),
  z.object({ type: z.enum(["folder", "special", "protected"]), path }),
]);

const entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["absent", "special", "outside", "protected"]) }),
  z.object({ type: z.literal("blocked"), by: path }),
  z.object({ type: z.literal("text"), ...file, text: z.string() }),
  z.object({ type: z.literal("binary"), ...file }),
  z.object({ type: z.literal("too_large"), size }),
  z.object({ type: z.literal("large"), ...file }),
  z.object({
    type: z.literal("folder"),
    items: z.array(folderItem),
    over_limit: z.boolean(),
    moves_to: path.optional(),
  }),
  z.object({ type: z.literal("unreadable"), reason: z.string() }),
]);

/** Checks a snapshot that was stored, as in a golden or a waiting run. */
export const snapshotSchema: z.ZodType<Snapshot> = z.object({
  real_path: path,
  link: z.object({ path, target: z.string() }).optional(),
  generated: z.boolean().optional(),
  read_only: z.string().optional(),
  respelled: path.optional(),
  has_diff_prefix: z.boolean().optional(),
  entry,
});
