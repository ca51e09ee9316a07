import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { APIS } from "./apis/table";
import { endpointUrl, NO_SERVER } from "./endpoint";
import { readFailure, refusalOf, unreachable } from "./exchange";
import { networkReason, parseJson, readCapped, requestJson } from "./http";

const TIMEOUT_MS = 20_000;
const MAX_BODY_CHARS = 16 * 1024 * 1024;

const modelsSchema = z.array(z.object({ id: z.string() }));
const listSchema = z.union([z.object({ data: modelsSchema }).transform(({ data }) => data), modelsSchema]);

/** The names of the models that the configured server offers, sorted. It proves no key: llama.cpp's list needs none. */
export async function listModels(settings: Settings, cancel?: AbortSignal): Promise<Result<string[]>> {
  const url = endpointUrl(settings.llm_api_url ?? "", "/models");
  if (!url) return NO_SERVER;
  // Anthropic gives twenty at a time unless it is asked for more.
  if (settings.llm_api === "anthropic") url.searchParams.set("limit", "1000");
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(cancel ? [cancel] : [])]);
  try {
    const response = await requestJson(url, APIS[settings.llm_api].headers(settings.llm_api_key, url), null, signal);
    if (!response.ok) return refusalOf(await readFailure(settings, url, response), settings);
    const models = listSchema.safeParse(parseJson((await readCapped(response, MAX_BODY_CHARS)) ?? "")).data;
    if (models?.length) return succeed([...new Set(models.map(({ id }) => id))].sort());
    return refuse("ERR_LLM_BAD_RESPONSE", "The server lists no models. Check the URL, or type the model's name.");
  } catch (error) {
    return refusalOf(unreachable(settings, url, networkReason(error)), settings);
  }
}
