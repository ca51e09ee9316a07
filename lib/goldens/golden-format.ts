import * as z from "zod";
import { decodeJson } from "../protocol/decode-document";
import { MAX_JSON_DEPTH } from "../protocol/limits";
import type { ProtocolVersion } from "../protocol/reply";
import { type Refusal, type Result, refuse, succeed } from "../protocol/result";
import { type InputLog, inputLogSchema } from "../run/input-log-schema";
import { byPath } from "../run/run-state-schema";
import { formatAfter, type Upgrade, upgradeDocument } from "../system/upgrades";
import { type JsonObject, nestsDeeperThan, objectIn, textIn } from "../traces/loose-json";
import { INPUT_LOG_UPGRADES } from "../traces/upgrade-input-log";
import { textOfLines, unpackInputs } from "./packed-log";

/** A reply may nest as deeply as the protocol allows, two levels down. */
const MAX_NESTING = MAX_JSON_DEPTH + 2;

const GOLDEN_UPGRADES = [] as const satisfies Upgrade[];
export const GOLDEN_FORMAT = formatAfter(GOLDEN_UPGRADES);
export const GOLDENS_FOLDER = "docs/golden_traces";
export const MAX_GOLDEN_BYTES = 32 * 1024 * 1024;

/** Null where no file is. */
const hashes = byPath(z.string().nullable());

/** Codes and hashes are plain strings here, so that a wrong one is shown against the right one. */
export const expectationSchema = z.object({
  outcome: z.string(),
  error_code: z.string().nullable(),
  error_codes: z.array(z.string()),
  causes: z.array(z.string()),
  recovered_by: z.string().nullable(),
  protocol_attempts: z.array(z.string()),
  repair_injected_sha256: z.boolean(),
  /** Each path that the run's actions target, as the run left it. */
  files: hashes,
  /** What the last preview would have made of its paths, where it was not applied. */
  previewed: hashes.optional(),
});

export type Expectation = z.infer<typeof expectationSchema>;
export type Hashes = Expectation["files"];

/** All but the last two fields are what papa-yu's four keys say, in goldens of either kind. */
export interface Golden {
  protocol: ProtocolVersion;
  mode: string | null;
  model: string | null;
  /** The replies came from a sample's script, not from a model. */
  scripted: boolean;
  reply: unknown;
  validation_outcome: "ok" | "err";
  /** In papa-yu's own fixtures this may be a sentence, with or without a code in it. */
  error_code: string | null;
  /** The change that the run made or previewed, as a unified diff. It is there to be read, and is never compared. */
  diff: string;
  /** Null in a static fixture. */
  replay: { log: InputLog; expect: Expectation } | null;
  /** The file's JSON, for rewriting it with all else kept. */
  document: Record<string, unknown>;
}

/** A golden's text as it is saved. */
export function goldenText(document: object): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

const fixtureSchema = z.object({
  format: z.literal(GOLDEN_FORMAT).optional(),
  protocol: z.object({ schema_version: z.literal([1, 2, 3]) }),
  result: z.object({ validation_outcome: z.enum(["ok", "err"]), error_code: z.string().nullish() }),
});

const replaySchema = inputLogSchema.extend({ expect: expectationSchema });

/** Reads a golden's bytes, ours or a fixture of papa-yu's. It may come from a stranger; this never throws. */
export function parseGolden(bytes: Uint8Array): Result<Golden> {
  const document = parseDocument(bytes);
  if (!document.ok) return document;
  const fixture = fixtureSchema.safeParse(document.value);
  if (!fixture.success) return wrongField(fixture.error, []);
  const replay = parseReplay(document.value);
  if (!replay.ok) return replay;

  const request = objectIn(document.value.request) ?? {};
  const result = objectIn(document.value.result) ?? {};
  return succeed({
    protocol: fixture.data.protocol.schema_version,
    mode: textIn(request.mode),
    model: textIn(request.model),
    scripted: request.scripted === true,
    reply: result.validated_json ?? null,
    validation_outcome: fixture.data.result.validation_outcome,
    error_code: fixture.data.result.error_code ?? null,
    diff: textOfLines(result.diff) ?? "",
    replay: replay.value,
    document: document.value,
  });
}

function parseDocument(bytes: Uint8Array): Result<JsonObject> {
  const decoded = decodeJson(bytes);
  if (!decoded.ok) return decoded;
  const upgraded = upgradeDocument(objectIn(decoded.value.value) ?? {}, GOLDEN_UPGRADES, "The golden");
  if (!upgraded.ok) return upgraded;
  const document = upgraded.value;
  if (!("protocol" in document || "replay" in document)) {
    return refuse("ERR_UNREADABLE", "The file is JSON, but not a golden.");
  }
  if (!nestsDeeperThan(document, MAX_NESTING)) return succeed(document);
  return refuse("ERR_UNREADABLE", `The file's JSON is nested more than ${MAX_NESTING} levels deep.`);
}

function parseReplay(document: JsonObject): Result<Golden["replay"]> {
  if (document.replay === undefined) return succeed(null);
  const packed = objectIn(document.replay);
  if (!packed) return refuse("ERR_UNREADABLE", "The golden's field replay is not an object.");
  const inputs = unpackInputs(packed);
  if (!inputs.ok) return inputs;
  const { format, digest, unjudged, start } = packed;
  const stored = { format, digest, unjudged, start, inputs: inputs.value };
  const upgraded = upgradeDocument(stored, INPUT_LOG_UPGRADES, "Its replay");
  if (!upgraded.ok) return upgraded;
  const replay = replaySchema.safeParse({ ...upgraded.value, expect: packed.expect });
  if (!replay.success) return wrongField(replay.error, ["replay"]);
  const { expect, ...log } = replay.data;
  return succeed({ log, expect });
}

function wrongField({ issues: [issue] }: z.ZodError, parent: string[]): Refusal {
  const field = [...parent, ...(issue?.path ?? [])].join(".");
  return refuse("ERR_UNREADABLE", `The golden's field ${field} is wrong: ${issue?.message}.`);
}
