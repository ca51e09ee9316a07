// Models that an experiment can ask by name. Each has its own server and key, so no key goes to another's server.

import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { homeFolder } from "./home";
import { namedList } from "./named-list";
import { type Prices, pricesSchema } from "./prices";
import { KEY, NAME, SETTINGS, TEMPERATURE, TEXT, type ValueKind, WEB_ADDRESS } from "./setting-table";
import type { Settings } from "./settings";

/** A stored text that is such a value. */
function valid<T>(kind: ValueKind<T>): z.ZodType<T> {
  return z.custom<T>((value) => typeof value === "string" && kind.parse(value) === value);
}

/** It holds a key, so it must never reach a page, a trace or a log whole. */
const modelSchema = z.object({
  name: z.string(),
  url: valid(WEB_ADDRESS),
  api: valid(SETTINGS.llm_api.kind),
  model: z.string(),
  key: valid(KEY).nullable(),
  prices: pricesSchema.nullable(),
  /** Without these the server chooses. What suits the main model may not suit this one. */
  temperature: z.number().optional(),
  effort: valid(SETTINGS.llm_effort.kind).optional(),
});

export const MODELS = namedList("model", () => modelSchema);

/** Safe to send to the browser: a key is only said to be set. */
export type NamedModelView = Omit<z.infer<typeof modelSchema>, "key"> & { has_key: boolean };

const PRICE: ValueKind<number> = {
  expected: "a number, such as 2.5",
  parse: (text) => (/^\d{0,9}\.?\d{1,9}$/.test(text) ? Number(text) : undefined),
};

/** The fields of a model's form. Only the first three are required. */
const FIELDS = {
  name: NAME,
  url: WEB_ADDRESS,
  api: SETTINGS.llm_api.kind,
  model: TEXT,
  key: KEY,
  temperature: TEMPERATURE,
  effort: SETTINGS.llm_effort.kind,
  input_price: PRICE,
  output_price: PRICE,
  cache_read_price: PRICE,
  cache_write_price: PRICE,
};

type Fields = { [Field in keyof typeof FIELDS]?: ReturnType<(typeof FIELDS)[Field]["parse"]> };

/** The fields as they were typed. A key that is left out stays, as long as the server does; an empty one goes. */
export type TypedModel = Partial<Record<keyof Fields, string>>;

export function listNamedModels(home: string = homeFolder()): Result<NamedModelView[]> {
  const models = MODELS.read(home);
  return models.ok ? succeed(models.value.map(({ key, ...rest }) => ({ ...rest, has_key: key !== null }))) : models;
}

/** The settings that reach a model: the one saved under this name, else the one so called at the current URL. */
export function settingsForModel(
  settings: Settings,
  name: string,
  home: string,
): Result<{ settings: Settings; prices: Prices | null }> {
  const models = MODELS.read(home);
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

/** Adds a model, or changes the one that was called `formerName`. No message quotes a field: it may hold a key. */
export function saveNamedModel(typed: TypedModel, formerName: string | null, home = homeFolder()): Result<void> {
  const fields: Fields = {};
  for (const [field, { parse, expected }] of Object.entries(FIELDS)) {
    const text = String(typed[field as keyof Fields] ?? "").trim();
    if (text === "") continue;
    const label = field.replaceAll("_", " ").replace(/^(url|api)$/, (short) => short.toUpperCase());
    if (parse(text) === undefined) return refuse("ERR_BAD_SETTING", `The ${label} must be ${expected}.`);
    Object.assign(fields, { [field]: parse(text) });
  }
  const { name, url, api, temperature, effort, input_price: input, output_price: output } = fields;
  if (!name || !url || !api) return refuse("ERR_BAD_SETTING", "A model needs a name, a URL and an API.");
  const cachePrices = { cache_read: fields.cache_read_price, cache_write: fields.cache_write_price };
  const prices = input === undefined || output === undefined ? null : { input, output, ...cachePrices };
  if (!prices && Object.keys(fields).some((field) => field.endsWith("_price"))) {
    return refuse("ERR_BAD_SETTING", "Give the prices of input and output at least, or none.");
  }

  const models = MODELS.read(home);
  if (!models.ok) return models;
  const former = models.value.find((model) => model.name === formerName);
  const keepsKey = typed.key === undefined && former && new URL(former.url).origin === new URL(url).origin;
  const key = keepsKey ? former.key : (fields.key ?? null);
  const model = { name, url, api, model: fields.model ?? name, key, prices, temperature, effort };
  return MODELS.save(model, formerName, home);
}
