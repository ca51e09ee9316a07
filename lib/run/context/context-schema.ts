// The one declaration of a context. It gives the types in context.ts, and checks a stored one. Older files lack a new
// field, so make it optional.
import * as z from "zod";
import { wordOf } from "../../protocol/tied-schemas";
import type { FileOrigin } from "./context-report";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const number = z.number();
const range = z.object({ start: number, end: number });
const ranges = z.array(range);

export const contextFileSchema = z.object({
  path: text,
  sha256: text,
  /** The whole file; the budget decides how much of it a prompt shows. */
  text,
  origin: wordOf<FileOrigin>(),
  /** Lines that someone asked for: the model, a stack trace or a failure. The latest come first. */
  ranges,
  /** For a found file that is too large to go whole: the lines to show, beside its outline. */
  passages: ranges.optional(),
  /**
   * `sent`: the user named the file, so all of it goes. `withheld`: in `text`, a note stands for each line that holds a
   * secret, while `sha256` is that of the real file. With neither, those lines are taken out when a prompt is made.
   */
  secrets: z.enum(["sent", "withheld"]).optional(),
});

/** The lines around a search's hits in one file, as a FILE block. The rest of that file is not kept. */
const excerpt = z.object({
  path: text,
  sha256: text,
  text,
  shown: ranges,
  total_lines: number,
  secret_lines: z.array(range.extend({ reason: text })).optional(),
});

/** The answer to a search, or with a `kind`, to another request that is answered with a text. */
const search = z.object({
  kind: z.enum(["folder", "diff"]).optional(),
  title: text,
  /** How many matches there are, and where. */
  text,
  excerpts: z.array(excerpt).optional(),
});

/** Something that the next prompt owes the model. With no range, a file is wanted whole. */
const ask = z.discriminatedUnion("type", [
  z.object({ type: z.literal("file"), path: text, range: range.nullable() }),
  z.object({ type: z.literal("search"), title: text }),
  z.object({ type: z.enum(["logs", "env"]) }),
]);

/** Everything gathered for a run's prompts, before the budget is applied. */
export const contextSchema = z.object({
  /** The paths that matter most come first. `total` counts the workspace's files. */
  map: z
    .object({ paths: texts, truncated: flag, symbols: z.record(text, texts).optional(), total: number.optional() })
    .nullable(),
  files: z.array(contextFileSchema),
  /** Files that were named or requested, but may not be sent. */
  withheld: z.array(z.object({ path: text, reason: text })),
  searches: z.array(search),
  logs: text.nullable(),
  environment: text.nullable(),
  memory: text,
  notes: z.array(z.object({ id: text, text })),
  research: z.object({ trace_id: text, text }).nullable(),
  /** What has been asked for since the last prompt. */
  asked: z.array(ask).optional(),
});

/** One thing that was looked up for a context. A hit was already held, and so was not read again. */
export const lookupSchema = z.object({
  kind: z.enum(["read", "search", "logs", "env", "diff", "check"]),
  key: text,
  hit: flag,
});
