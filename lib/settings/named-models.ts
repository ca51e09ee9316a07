// Models that an experiment can ask by name. Each has its own server and key, so no key goes to another's server.
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { homeFolder } from "./home";
import { type Prices, pricesSchema } from "./prices";
import { SETTINGS } from "./setting-table";
import type { Settings } from "./settings";
import { KEY, NAME, TEMPERATURE, type ValueKind, WEB_ADDRESS } from "./value-kinds";

/** It holds a key, so it must never reach a page, a trace or a log whole. */
interface NamedModel {
  name: string;
  url: string;
  api: Settings["llm_api"];
  model: string;
  key: string | null;
  prices: Prices | null;
  /** Without these the server chooses. What suits the main model may not suit this one. */
  temperature?: number;
  effort?: Settings["llm_effort"];
}

/** Safe to send to the browser: a key is only said to be set. */
export type NamedModelView = Omit<NamedModel, "key"> & { has_key: boolean };

/** A form's fields as they were typed. A key that is left out stays, as long as the server does; an empty one goes. */
export type TypedModel = Record<"name" | "url" | "api" | "model" | "input_price" | "output_price", string> &
  Partial<Record<"key" | "cache_read_price" | "cache_write_price" | "temperature" | "effort", string>>;

const MODELS_FORMAT = storedFormat<{ models: NamedModel[] }>({
  upgrades: [],
  schema() {
    const valid = <T>(kind: ValueKind<T>): z.ZodType<T> =>
      z.custom<T>((value) => typeof value === "string" && kind.parse(value) === value);
    const sampling = { temperature: z.number().optional(), effort: valid(SETTINGS.llm_effort.kind).optional() };
    const prices = pricesSchema.nullable();
    const server = { url: valid(WEB_ADDRESS), api: valid(SETTINGS.llm_api.kind), key: valid(KEY).nullable() };
    return z.object({
      models: z.array(z.object({ name: z.string(), model: z.string(), ...server, ...sampling, prices })),
    });
  },
});

export function listNamedModels(home: string = homeFolder()): Result<NamedModelView[]> {
  const models = readModels(home);
  return models.ok ? succeed(models.value.map(({ key, ...rest }) => ({ ...rest, has_key: key !== null }))) : models;
}

/** The settings that reach a model: the one saved under this name, else the one so called at the current URL. */
export function settingsForModel(
  settings: Settings,
  name: string,
  home: string,
): Result<{ settings: Settings; prices: Prices | null }> {
  const models = readModels(home);
  if (!models.ok) return models;
  const named = models.value.find((model) => model.name === name);
  if (named) {
    const server = { llm_api_url: named.url, llm_api: named.api, llm_api_key: named.key, llm_model: named.model };
    const sampling = { llm_temperature: named.temperature ?? null, llm_effort: named.effort ?? null };
    return succeed({ settings: { ...settings, ...server, ...sampling }, prices: named.prices });
  }
  if (settings.llm_api_url !== null) return succeed({ settings: { ...settings, llm_model: name }, prices: null });
  return refuse(
    "ERR_LLM_NOT_CONFIGURED",
    `No model is saved as "${name}", and no model server is set. Add one in Settings, or set PAPAYU_LLM_API_URL.`,
  );
}

/** Adds a model, or changes the one that was called `formerName`. */
export function saveNamedModel(typed: TypedModel, formerName: string | null, home = homeFolder()): Result<void> {
  const models = readModels(home);
  if (!models.ok) return models;
  const former = models.value.find(({ name }) => name === formerName);
  const saved = modelOf(typed, former);
  if (!saved.ok) return saved;
  if (models.value.some((other) => other !== former && other.name.toLowerCase() === saved.value.name.toLowerCase())) {
    return refuse("ERR_BAD_SETTING", `A model is saved as "${saved.value.name}" already. Choose another name.`);
  }
  const all = former ? models.value.with(models.value.indexOf(former), saved.value) : [...models.value, saved.value];
  return writeStoredJson(fileOf(home), MODELS_FORMAT, { models: all });
}

export function removeNamedModel(name: string, home: string = homeFolder()): Result<void> {
  const models = readModels(home);
  if (!models.ok) return models;
  return writeStoredJson(fileOf(home), MODELS_FORMAT, { models: models.value.filter((model) => model.name !== name) });
}

// No message quotes what was typed, since a key may have been pasted into any field.
function modelOf(typed: TypedModel, former: NamedModel | undefined): Result<NamedModel> {
  const wrong = (field: string, expected: string): Result<never> =>
    refuse("ERR_BAD_SETTING", `The ${field} must be ${expected}.`);
  const name = NAME.parse(typed.name.trim());
  if (name === undefined) return wrong("name", NAME.expected);
  const url = WEB_ADDRESS.parse(typed.url.trim());
  if (url === undefined) return wrong("URL", WEB_ADDRESS.expected);
  const api = SETTINGS.llm_api.kind.parse(typed.api);
  if (api === undefined) return wrong("API", SETTINGS.llm_api.kind.expected);

  const typedKey = typed.key?.trim();
  if (typedKey && !KEY.parse(typedKey)) return wrong("key", KEY.expected);
  const keepsServer = former !== undefined && new URL(former.url).origin === new URL(url).origin;
  const key = typedKey === undefined && keepsServer ? former.key : typedKey || null;

  const [typedTemperature = "", typedEffort = ""] = [typed.temperature?.trim(), typed.effort];
  const temperature = TEMPERATURE.parse(typedTemperature);
  if (typedTemperature !== "" && temperature === undefined) return wrong("temperature", TEMPERATURE.expected);
  const effort = SETTINGS.llm_effort.kind.parse(typedEffort);
  if (typedEffort !== "" && effort === undefined) return wrong("effort", SETTINGS.llm_effort.kind.expected);

  const typedPrices = [typed.input_price, typed.output_price, typed.cache_read_price, typed.cache_write_price];
  const amounts = typedPrices.map((price = "") => (price.trim() === "" ? undefined : parsePrice(price.trim())));
  const [input, output, cache_read, cache_write] = amounts;
  const prices = input === undefined || output === undefined ? null : { input, output, cache_read, cache_write };
  if (amounts.some((amount) => (prices ? Number.isNaN(amount) : amount !== undefined))) {
    return wrong("prices", "numbers, such as 2.5 and 10. Give those of input and output at least, or none");
  }
  return succeed({ name, url, api, model: typed.model.trim() || name, key, prices, temperature, effort });
}

function parsePrice(text: string): number {
  return /^\d{0,9}\.?\d{1,9}$/.test(text) ? Number(text) : Number.NaN;
}

function fileOf(home: string): string {
  return path.join(home, "models.json");
}

function readModels(home: string): Result<NamedModel[]> {
  const file = readStoredJson(fileOf(home), MODELS_FORMAT);
  return file.ok ? succeed(file.value?.models ?? []) : file;
}
