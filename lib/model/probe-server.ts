// What Settings asks of a model server, before any session does.

import * as z from "zod";
import { parseReply } from "../protocol/parse-reply";
import { replyJsonSchema } from "../protocol/reply-json-schema";
import { type Result, refuse, succeed } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { quietly } from "../system/system-error";
import { askModel } from "./ask-model";
import { endpointUrl, NO_SERVER } from "./endpoint";
import { APIS, readFault, unreachable } from "./exchange";
import { readCapped, requestJson } from "./http";

const LIST_SECONDS = 20;
const MAX_BODY_CHARS = 16 * 1024 * 1024;

const REQUEST =
  'This tests the connection. Reply in JSON, with no actions: {"actions": [], "summary": "NO_CHANGES: connected"}';

export interface Connection {
  duration_ms: number;
  warnings: string[];
}

/** Proves the URL, the key, the model's name and the schema that sessions send, by one small completion. */
export async function testConnection(settings: Settings, signal?: AbortSignal): Promise<Result<Connection>> {
  const started = performance.now();
  const protocol = settings.protocol_version ?? settings.protocol_default;
  const warnings: string[] = [];
  const answer = await askModel(settings, {
    messages: [{ role: "user", content: REQUEST }],
    schema: { name: `edit_reply_v${protocol}`, json: replyJsonSchema(protocol) },
    signal,
    onFormatFallback: (from) => warnings.push(`The server refuses the ${from} format, so it is not sent.`),
  });
  if (!answer.ok) return answer;
  const reply = parseReply(answer.value.text, protocol);
  if (!reply.ok) warnings.push(`But its reply is not one that a session could use (${reply.code}).`);
  return succeed({
    duration_ms: Math.round(performance.now() - started),
    warnings: [...warnings, ...answer.value.warnings],
  });
}

const modelsSchema = z.array(z.object({ id: z.string() }));
const listSchema = z.union([z.object({ data: modelsSchema }).transform(({ data }) => data), modelsSchema]);

/** The names of the models that the configured server offers, sorted. It proves no key: llama.cpp's list needs none. */
export async function listModels(settings: Settings, cancel?: AbortSignal): Promise<Result<string[]>> {
  if (!settings.llm_api_url) return NO_SERVER;
  const url = endpointUrl(settings.llm_api_url, "/models");
  // Anthropic gives twenty at a time unless it is asked for more.
  if (settings.llm_api === "anthropic") url.searchParams.set("limit", "1000");
  // It must be held in a variable: `AbortSignal.any` alone lets it be collected, and then it never fires.
  const deadline = AbortSignal.timeout(LIST_SECONDS * 1000);
  const signal = cancel ? AbortSignal.any([deadline, cancel]) : deadline;
  try {
    const response = await requestJson(url, APIS[settings.llm_api].headers(settings.llm_api_key, url), null, signal);
    if (!response.ok) return (await readFault(settings, response)).problem;
    const body = (await readCapped(response, MAX_BODY_CHARS)) ?? "";
    const models = quietly(() => listSchema.parse(JSON.parse(body)));
    if (models?.length) return succeed([...new Set(models.map(({ id }) => id))].sort());
    return refuse("ERR_LLM_BAD_RESPONSE", "The server lists no models. Check the URL, or type the model's name.");
  } catch (error) {
    if (deadline.aborted) return refuse("ERR_LLM_TIMEOUT", `The server listed no models in ${LIST_SECONDS} s.`);
    return unreachable(settings, url, error).problem;
  }
}
