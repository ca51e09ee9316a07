// What a stored context is checked against. Older files lack a new field, so make it optional.
import * as z from "zod";
import { objectOf, objectWith, wordOf } from "../../protocol/tied-schemas";
import type { Ask, Context, ContextFile, Lookup, Search } from "./context";

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const number = z.number();

export const lineRangesSchema = z.array(z.object({ start: number, end: number }));
export const researchSchema = z.object({ trace_id: text, text }).nullable();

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
      secrets: z.enum(["sent", "withheld"]).optional(),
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

export const lookupsSchema = z.array(objectOf<Lookup>({ kind: wordOf(), key: text, hit: flag }));
