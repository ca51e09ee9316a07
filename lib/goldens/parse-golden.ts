import * as z from "zod";
import { decodeDocument } from "../protocol/decode-document";
import { MAX_JSON_DEPTH } from "../protocol/limits";
import { messageOf, type Refusal, type Result, refuse, succeed } from "../protocol/result";
import { inputLogSchema } from "../run/input-log-schema";
import { upgradeDocument } from "../system/upgrades";
import { type JsonObject, nestsDeeperThan, objectIn, textIn } from "../traces/loose-json";
import { INPUT_LOG_UPGRADES } from "../traces/upgrade-input-log";
import { expectationSchema, GOLDEN_FORMAT, GOLDEN_UPGRADES, type Golden } from "./golden-format";
import { textOfLines, unpackInputs } from "./packed-log";

/** A reply may nest as deeply as the protocol allows, two levels down. */
const MAX_NESTING = MAX_JSON_DEPTH + 2;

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
  const text = decodeDocument(bytes);
  if (!text.ok) return text;
  let value: unknown;
  try {
    value = JSON.parse(text.value);
  } catch (error) {
    if (text.value.trim() === "") return refuse("ERR_UNREADABLE", "The file is empty.");
    return refuse("ERR_UNREADABLE", `The file is not valid JSON: ${messageOf(error)}.`);
  }
  const upgraded = upgradeDocument(objectIn(value) ?? {}, GOLDEN_UPGRADES, "The golden");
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
  const upgraded = upgradeDocument(
    { format, digest, unjudged, start, inputs: inputs.value },
    INPUT_LOG_UPGRADES,
    "Its replay",
  );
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
