import * as z from "zod";
import { snapshotSchema } from "../engine/snapshot-schema";
import { type ErrorCode, isErrorCode } from "../protocol/error-codes";

const code = z.custom<ErrorCode>((value) => typeof value === "string" && isErrorCode(value), "Not a known error code");

/** A map whose keys are paths. `z.record` would drop a file that is called `__proto__`. */
export function byPath<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z.unknown().transform((input, context) => {
    if (typeof input !== "object" || input === null || Array.isArray(input)) {
      context.addIssue({ code: "invalid_type", expected: "object", input });
      return z.NEVER;
    }
    const entries: [string, Value][] = [];
    for (const [path, item] of Object.entries(input)) {
      const parsed = value.safeParse(item);
      if (parsed.success) entries.push([path, parsed.data]);
      for (const { message, path: below } of parsed.error?.issues ?? []) {
        context.addIssue({ code: "custom", message, path: [path, ...below] });
      }
    }
    return Object.fromEntries(entries);
  });
}

/** A text's hash and size follow from it, so a log holds neither, and can't be wrong about them. */
const textSnapshot = z.object({
  real_path: z.string(),
  link: z.object({ path: z.string(), target: z.string() }).optional(),
  generated: z.boolean().optional(),
  read_only: z.string().optional(),
  entry: z.object({ type: z.literal("text"), hard_links: z.int().min(0), text: z.string() }),
});

const snapshots = byPath(z.union([textSnapshot, snapshotSchema]));

const check = z.object({
  passed: z.boolean(),
  exit_code: z.number().nullable(),
  timed_out: z.boolean(),
  cancelled: z.boolean(),
  rewritten: z.array(z.object({ path: z.string(), text: z.string().nullable() })),
});

const writeResult = z.discriminatedUnion("status", [
  z.object({ status: z.literal("applied"), check: check.nullable() }),
  z.object({ status: z.literal("stale"), snapshots }),
  z.object({ status: z.literal("rolled_back"), check }),
  z.object({ status: z.literal("failed"), code }),
]);

const revision = z.object({
  path: z.string(),
  drop: z.boolean().optional(),
  dropped_hunks: z.array(z.number()).optional(),
  text: z.string().optional(),
});

const loggedInput = z.discriminatedUnion("type", [
  z.object({ type: z.literal("context"), files: z.array(z.object({ path: z.string(), text: z.string() })) }),
  z.object({ type: z.literal("reply"), text: z.string(), shown_whole: byPath(z.string()).optional() }),
  z.object({ type: z.literal("no_reply"), code }),
  z.object({ type: z.literal("files"), snapshots, relative_paths: byPath(z.string()).optional() }),
  z.object({ type: z.literal("revise"), revisions: z.array(revision) }),
  z.object({ type: z.literal("written"), result: writeResult }),
  z.object({ type: z.literal("checked"), check }),
  z.object({ type: z.enum(["skip_mend", "accept", "discard", "interrupt"]) }),
]);

/** All that is needed to make a run again, and no more: no time, id, prompt, command, output or absolute path. */
export const inputLogSchema = z.object({
  start: z.object({
    mode: z.enum(["plan", "apply"]),
    goal: z.string(),
    opening: z.enum(["ask", "reply", "check"]),
    protocol: z.literal([1, 2, 3]),
    model_repair: z.boolean(),
    local_repair: z.boolean(),
    fallback_to_v1: z.boolean(),
    normalize_eol: z.boolean(),
    force: z.boolean(),
    anchor_optional: z.boolean(),
    research: z.boolean(),
    on_damage: z.enum(["mend", "refuse"]).optional(),
    revises_proposal: z.boolean().optional(),
    distrusts_positions: z.boolean().optional(),
    max_context_rounds: z.int().min(0).optional(),
    path_repair: z.boolean().optional(),
  }),
  inputs: z.array(loggedInput),
});

export type InputLog = z.infer<typeof inputLogSchema>;
export type LoggedInput = InputLog["inputs"][number];
export type LoggedSnapshots = z.infer<typeof snapshots>;
export type LoggedCheck = z.infer<typeof check>;
export type LoggedWrite = z.infer<typeof writeResult>;
