// An input log is a run's start and inputs, less what decides nothing. Its schema is cut from the run's own.
import * as z from "zod";
import { snapshotSchema } from "../engine/snapshot-schema";
import { type ErrorCode, isErrorCode } from "../protocol/error-codes";
import { byPath, checkSchema, draftSchema, INPUTS, runStartSchema, WRITE_OUTCOMES } from "./run-state-schema";

export const INPUT_LOG_FORMAT = 2;

const code = z.custom<ErrorCode>((value) => typeof value === "string" && isErrorCode(value), "Not a known error code");

/** A text's hash and size follow from it, so a log holds neither, and can't be wrong about them. */
const textSnapshot = z.object({
  real_path: z.string(),
  link: z.object({ path: z.string(), target: z.string() }).optional(),
  generated: z.boolean().optional(),
  read_only: z.string().optional(),
  entry: z.object({ type: z.literal("text"), hard_links: z.int().min(0), text: z.string() }),
});

const snapshots = byPath(z.union([textSnapshot, snapshotSchema]));

const check = checkSchema.omit({ command: true, output: true });

const writeResult = z.discriminatedUnion("status", [
  WRITE_OUTCOMES.applied.extend({ check: check.nullable() }),
  WRITE_OUTCOMES.stale.omit({ kept: true }).extend({ snapshots }),
  WRITE_OUTCOMES.rolled_back.omit({ kept: true }).extend({ check }),
  WRITE_OUTCOMES.failed.pick({ status: true }).extend({ code }),
]);

const loggedInput = z.discriminatedUnion("type", [
  z.object({ type: z.literal("context"), files: z.array(z.object({ path: z.string(), text: z.string() })) }),
  INPUTS.reply.omit({ usage: true, warnings: true, cut_prompt: true }),
  z.object({ type: z.literal("no_reply"), code }),
  INPUTS.files.omit({ warnings: true }).extend({ snapshots, draft: draftSchema.extend({ snapshots }).optional() }),
  INPUTS.revise,
  z.object({ type: z.literal("written"), result: writeResult }),
  z.object({ type: z.literal("checked"), check }),
  z.object({ type: z.literal("discard") }),
  INPUTS.bare,
]);

/** All that is needed to make a run again, and no more: no time, id, prompt, command, output or absolute path. */
export const inputLogSchema = z.object({
  format: z.literal(INPUT_LOG_FORMAT),
  /** Of a log that has been upgraded: its digest as it was stored, which is the one that its trace has. */
  digest: z.string().optional(),
  /** Kinds of damage that the run did not look for, and so its replay must not. */
  unjudged: z.array(z.string()).optional(),
  start: runStartSchema,
  inputs: z.array(loggedInput),
});

export type InputLog = z.infer<typeof inputLogSchema>;
export type LoggedInput = InputLog["inputs"][number];
export type LoggedSnapshots = z.infer<typeof snapshots>;
export type LoggedCheck = z.infer<typeof check>;
export type LoggedWrite = z.infer<typeof writeResult>;
