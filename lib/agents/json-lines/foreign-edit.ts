// Our own format for another agent's edit: one line of an import, or one call of the library.
import * as z from "zod";
import type { Action } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import { parseUsage, type Usage } from "../../protocol/usage";
import { type JsonObject, listIn, objectIn, timeIn } from "../../traces/loose-json";

export interface Replacement {
  before: string;
  after: string;
  /** With none, the whole file is searched. */
  anchor?: string;
  /** Picks one of several matches, from 1. */
  occurrence?: number;
  replace_all?: boolean;
}

/** One edit by another agent: most send only a path, the old text and the new. */
export interface ForeignEdit extends Replacement {
  path: string;
  /** The whole file, as it was when the edit was tried. */
  file: string;
  id?: string;
  goal?: string;
  model?: string;
  session?: string;
  /** An ISO time. */
  created_at?: string;
  timestamp?: string;
  /** As the provider gave it, or with `input_tokens`, `output_tokens`, `cached_tokens` and `cache_write_tokens`. */
  usage?: object;
  duration_ms?: number;
  prompt?: string;
  reply?: string;
  labels?: Record<string, string | number | boolean>;
  metadata?: Record<string, unknown>;
  tags?: string[];
}

export type ParsedEdit = z.infer<typeof foreignEdit> & {
  action: Action;
  /** The edit makes its file. */
  isNew: boolean;
  /** The fields that were given and not used. */
  ignored: string[];
};

const MAX_LABELS = 50;
const MAX_NAME_CHARS = 200;
const NOT_A_TIME = "must be an ISO time that exists, or a Unix time as a number";

const text = z.string({ error: ({ input }) => (input == null ? "is missing" : "must be a string") });
const name = z
  .union([z.string(), z.number()], "must be a string")
  .transform((value) => String(value).slice(0, MAX_NAME_CHARS));
/** Prompts and replies are often logged as lists of messages. */
const anyJson = z.unknown().transform((value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2)));
const time = z
  .unknown()
  .transform(timeIn)
  .pipe(z.number(NOT_A_TIME))
  .transform((at) => new Date(at).toISOString());
const count = z.number().nonnegative();
const usage = z.unknown().transform(parseUsage).pipe(z.custom<Usage>(Boolean));
const marks = z.union([z.record(z.string(), z.unknown()), z.array(z.unknown()), z.string()]);
/** Other programs use these names for other things, so a value of another shape is ignored, and loses no edit. */
const ifUsable = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);

const replacement = z.object({
  before: text,
  after: text,
  anchor: text.default(""),
  // Logs that went through a table have these in quotes.
  occurrence: ifUsable(z.union([z.number(), z.string().transform(Number)]).pipe(z.int().positive())),
  replace_all: ifUsable(z.union([z.boolean(), z.stringbool()])),
});

const foreignEdit = z.object({
  path: text.min(1, "is empty"),
  file: text.refine((file) => file.isWellFormed(), "holds half a character, so it is not the file's real text"),
  model: name.optional(),
  session: name.optional(),
  created_at: time.optional(),
  prompt: anyJson.optional(),
  reply: anyJson.optional(),
  id: ifUsable(z.union([z.string(), z.number()]).transform(String)),
  timestamp: ifUsable(time),
  goal: ifUsable(z.string()),
  usage: ifUsable(usage),
  duration_ms: ifUsable(count),
  labels: ifUsable(marks),
  metadata: ifUsable(marks),
  tags: ifUsable(marks),
});

const oneEdit = foreignEdit.extend(replacement.shape);
const manyEdits = foreignEdit.extend({ edits: z.array(z.preprocess(inOurSpelling, replacement), "must be a list") });
const patchEdit = foreignEdit.extend({ patch: text });

/** Reads one edit. `old_string` and `new_string` stand for `before` and `after`, and null means absent. */
export function parseForeignEdit(value: unknown): Result<ParsedEdit> {
  if (!objectIn(value))
    return refuse("ERR_BAD_INPUT", "An edit must be a JSON object with path, file, before and after.");
  const given = inOurSpelling(value);
  const schema = "before" in given ? oneEdit : "edits" in given ? manyEdits : "patch" in given ? patchEdit : oneEdit;
  // A file that is being made has no text yet.
  const makesFile =
    given.before === "" ||
    inOurSpelling(listIn(given.edits)[0]).before === "" ||
    /^(--- \/dev\/null|\*\*\* Add File:)/m.test(String(given.patch));
  const parsed = schema.safeParse(makesFile ? { file: "", ...given } : given);
  if (!parsed.success) {
    const faults = parsed.error.issues.map((issue) => `"${issue.path.join(".")}" ${issue.message}`);
    return refuse("ERR_BAD_INPUT", `${faults.join("; ")}.`);
  }
  const data = { ...parsed.data, isNew: makesFile && parsed.data.file === "" };
  if (!data.created_at && !data.timestamp && /^\d{4}-\d\d-\d\d/.test(String(given.timestamp))) {
    return refuse("ERR_BAD_INPUT", `"timestamp" ${NOT_A_TIME}.`);
  }

  const unusedIn = (fields: JsonObject, used: object = {}): string[] =>
    Object.keys(fields).filter((key) => !Object.hasOwn(used, key) || (used as JsonObject)[key] === undefined);
  const ignored = [...unusedIn(given, data), ...marksOf(data).ignored];
  if ("patch" in data)
    return succeed({ ...data, action: { kind: "PATCH_FILE", path: data.path, patch: data.patch }, ignored });
  const edits = "edits" in data ? data.edits : [data];
  for (const [index, each] of ("edits" in data ? listIn(given.edits) : []).entries()) {
    ignored.push(...unusedIn(inOurSpelling(each), edits[index]).map((key) => `edits[].${key}`));
  }
  const plain = edits.map(({ anchor, before, after, occurrence, replace_all }) => {
    return { anchor, before, after, ...(occurrence && { occurrence }), ...(replace_all && { replace_all }) };
  });
  return succeed({ ...data, action: { kind: "EDIT_FILE", path: data.path, edits: plain }, ignored });
}

function inOurSpelling(value: unknown): JsonObject {
  const given = Object.entries(objectIn(value) ?? {}).filter(([, field]) => field != null);
  const { old_string, new_string, ...rest } = Object.fromEntries(given);
  return {
    ...(old_string !== undefined && { before: old_string }),
    ...(new_string !== undefined && { after: new_string }),
    ...rest,
  };
}

/** `metadata`, `tags` and `labels` as a trace's labels. A list holds tags or `key=value`, and what is nested gets a dotted key. */
export function marksOf(edit: Pick<ParsedEdit, "labels" | "metadata" | "tags">): {
  labels: Record<string, string>;
  ignored: string[];
} {
  const labels = new Map<string, string>();
  const ignored: string[] = [];
  const add = (field: string, key: string, value: unknown, depth: number): void => {
    const nested = depth < 3 && objectIn(value);
    if (nested) {
      for (const [inner, each] of Object.entries(nested)) add(field, key ? `${key}.${inner}` : inner, each, depth + 1);
    } else if (typeof value !== "object" && key !== "" && labels.size < MAX_LABELS) {
      labels.set(key.slice(0, MAX_NAME_CHARS), String(value).slice(0, MAX_NAME_CHARS));
    } else if (value !== null) {
      ignored.push(key ? `${field}.${key}` : field);
    }
  };
  for (const field of ["metadata", "tags", "labels"] as const) {
    const given = edit[field] ?? [];
    for (const mark of Array.isArray(given) ? given : [given]) {
      const [key = "", ...value] = String(mark).split("=");
      if (typeof mark === "object") add(field, "", mark, 0);
      else add(field, key, value.join("="), 0);
    }
  }
  return { labels: Object.fromEntries(labels), ignored };
}
