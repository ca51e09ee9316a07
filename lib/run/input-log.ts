import * as z from "zod";
import { targetsOf } from "../engine/plan-changes";
import { entryOfText, type Snapshot, type Snapshots } from "../engine/snapshot";
import { snapshotSchema } from "../engine/snapshot-schema";
import { type ErrorCode, explainCode, isErrorCode } from "../protocol/error-codes";
import { sha256 } from "../protocol/sha256";
import { emptyContext } from "./context/context";
import type { CheckOutcome, RunInput, RunState, WriteOutcome } from "./run-state";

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
  z.object({ type: z.literal("files"), snapshots }),
  z.object({ type: z.literal("revise"), revisions: z.array(revision) }),
  z.object({ type: z.literal("written"), result: writeResult }),
  z.object({ type: z.literal("checked"), check }),
  z.object({ type: z.enum(["accept", "discard", "interrupt"]) }),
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
  }),
  inputs: z.array(loggedInput),
});

export type InputLog = z.infer<typeof inputLogSchema>;
export type LoggedInput = InputLog["inputs"][number];
export type LoggedSnapshots = z.infer<typeof snapshots>;
type LoggedCheck = z.infer<typeof check>;
type LoggedWrite = z.infer<typeof writeResult>;

/** A run's inputs so far. Of its context, only the files that its actions target are kept. */
export function inputLogOf(run: RunState): InputLog {
  const targets = new Set(run.attempts.flatMap(({ actions }) => targetsOf(actions ?? []).map(({ path }) => path)));
  return { start: run.start, inputs: run.inputs.flatMap((input) => logged(input, targets) ?? []) };
}

/** Ties a golden to the runs that it stands for. The order of keys does not count. */
export function inputDigest(log: object): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    value !== null && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([first], [second]) => (first < second ? -1 : 1)))
      : value;
  return sha256(JSON.stringify(log, sortKeys));
}

function logged(input: RunInput, targets: Set<string>): LoggedInput | null {
  switch (input.type) {
    case "context": {
      const files = input.context.files.filter(({ path }) => targets.has(path));
      return { type: "context", files: files.map(({ path, text }) => ({ path, text })) };
    }
    case "reply": {
      const shown = Object.entries(input.shown_whole ?? {}).filter(([path]) => targets.has(path));
      return { type: "reply", text: input.text, ...(input.shown_whole && { shown_whole: Object.fromEntries(shown) }) };
    }
    case "no_reply":
      return { type: "no_reply", code: input.code };
    case "files":
      return { type: "files", snapshots: loggedSnapshots(input.snapshots) };
    case "written":
      return { type: "written", result: loggedWrite(input.result) };
    case "checked":
      return { type: "checked", check: loggedCheck(input.check) };
    case "prompt":
    case "format_fallback":
      return null;
    default:
      return input;
  }
}

function loggedWrite(result: WriteOutcome): LoggedWrite {
  if (result.status === "applied") return { status: "applied", check: result.check && loggedCheck(result.check) };
  if (result.status === "rolled_back") return { status: "rolled_back", check: loggedCheck(result.check) };
  if (result.status === "stale") return { status: "stale", snapshots: loggedSnapshots(result.snapshots) };
  return { status: "failed", code: result.code };
}

function loggedSnapshots(seen: Snapshots): LoggedSnapshots {
  return Object.fromEntries(Object.entries(seen).map(([path, snapshot]) => [path, loggedSnapshot(snapshot)]));
}

function loggedSnapshot({ entry, link, ...place }: Snapshot): LoggedSnapshots[string] {
  const where = { ...place, ...(link && { link: withoutAbsoluteTarget(link) }) };
  if (entry.type === "text")
    return { ...where, entry: { type: "text", hard_links: entry.hard_links, text: entry.text } };
  if (entry.type !== "folder") return { ...where, entry };
  const items = entry.items.map((item) => (item.type === "link" ? withoutAbsoluteTarget(item) : item));
  return { ...where, entry: { ...entry, items } };
}

/** A run only compares what links say, so a digest serves as well, and tells nothing of the user's machine. */
function withoutAbsoluteTarget<Link extends { target: string }>(link: Link): Link {
  return /^([\\/]|[a-z]:[\\/])/i.test(link.target) ? { ...link, target: `sha256:${sha256(link.target)}` } : link;
}

function loggedCheck({ passed, exit_code, timed_out, cancelled, rewritten }: CheckOutcome): LoggedCheck {
  return { passed, exit_code, timed_out, cancelled, rewritten };
}

/** A logged input as a run takes it. */
export function inputOf(input: LoggedInput): RunInput {
  switch (input.type) {
    case "context":
      // A context only feeds prompts, and a replay builds none.
      return { type: "context", context: emptyContext(), lookups: [] };
    case "no_reply":
      return { ...input, message: explainCode(input.code)?.meaning ?? "" };
    case "files":
      return { type: "files", snapshots: snapshotsOf(input.snapshots) };
    case "written":
      return { type: "written", result: writeOutcomeOf(input.result) };
    case "checked":
      return { type: "checked", check: checkOutcomeOf(input.check) };
    default:
      return input;
  }
}

function writeOutcomeOf(result: LoggedWrite): WriteOutcome {
  switch (result.status) {
    case "applied":
      return { status: "applied", check: result.check && checkOutcomeOf(result.check) };
    case "rolled_back":
      return { status: "rolled_back", check: checkOutcomeOf(result.check), kept: [] };
    case "stale":
      return { status: "stale", snapshots: snapshotsOf(result.snapshots) };
    case "failed":
      return { ...result, message: explainCode(result.code)?.meaning ?? "" };
  }
}

function checkOutcomeOf(result: LoggedCheck): CheckOutcome {
  return { ...result, command: "", output: "" };
}

function snapshotsOf(stored: LoggedSnapshots): Snapshots {
  return Object.fromEntries(
    Object.entries(stored).map(([path, snapshot]) => {
      const { entry } = snapshot;
      if (entry.type !== "text") return [path, { ...snapshot, entry }];
      const fresh = entryOfText(entry.text);
      return [path, { ...snapshot, entry: fresh.type === "text" ? { ...fresh, hard_links: entry.hard_links } : fresh }];
    }),
  );
}
