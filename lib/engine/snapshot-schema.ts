// What lies at a path. Goldens and waiting runs store it, so it has a schema, which also gives its types.
import * as z from "zod";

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
  z.object({ type: z.literal("absent") }),
  // A file stands at `by`, where the path needs a folder.
  z.object({ type: z.literal("blocked"), by: path }),
  // Valid UTF-8 with no NUL. `text` is the whole file, with its BOM and line endings.
  z.object({ type: z.literal("text"), ...file, text: z.string() }),
  // Anything else that is small enough to change: binary data, or text in another encoding.
  z.object({ type: z.literal("binary"), ...file }),
  z.object({ type: z.literal("too_large"), size }),
  // Too large to change, but hashed, because it is to be moved.
  z.object({ type: z.literal("large"), ...file }),
  z.object({
    type: z.literal("folder"),
    /** Listed only for a folder that is to be deleted or moved. */
    items: z.array(folderItem),
    /** That listing gave up. */
    over_limit: z.boolean(),
    /** If it is set, all that would move has a snapshot too, at its old path and at its new one. */
    moves_to: path.optional(),
  }),
  z.object({ type: z.enum(["special", "outside", "protected"]) }),
  z.object({ type: z.literal("unreadable"), reason: z.string() }),
]);

export const snapshotSchema = z.object({
  /** The path with every link resolved, relative to the workspace. Two names for one file share it. */
  real_path: path,
  /** Set when the path's last segment is itself a link: where that link lies, and what it says. */
  link: z.object({ path, target: z.string() }).optional(),
  /** Git-ignored or generated: never sent unless the user names it, and an edit carries a warning. */
  generated: z.boolean().optional(),
  /** Why it may not be changed, as a clause: "the folder src is read-only". */
  read_only: z.string().optional(),
  /** For a path where nothing is: its spelling on disk, where a part exists in another Unicode form. That path has a snapshot too. */
  respelled: path.optional(),
  /** For a path where nothing is: its first folder, `a` or `b`, does not exist, but the next part does in the root. */
  has_diff_prefix: z.boolean().optional(),
  entry,
});
