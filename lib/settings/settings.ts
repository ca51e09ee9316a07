import path from "node:path";
import * as z from "zod";
import { isRecord } from "../protocol/is-record";
import { type Result, refuse, succeed } from "../protocol/result";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { type Environment, homeFolder } from "./home";
import { KEY_NAMES, SETTING_NAMES, SETTINGS, type SettingName, URL_OF_KEY, variableOf } from "./setting-table";

/** Every setting's value; unset is null. It holds the keys, so it must never reach a page, a trace or a log whole. */
export type Settings = { [Name in SettingName]: (typeof SETTINGS)[Name]["default"] };

type Value = Settings[SettingName];
type Labels = Record<string, string>;

/** Values to save, typed or as their text. Null or an empty text removes the saved value; undefined leaves it. */
export type SettingsPatch = { [Name in SettingName]?: Settings[Name] | string | null };

/** A setting's value, and where that comes from. */
export interface SettingView {
  source: "environment" | "saved" | "default";
  value: Value;
  /** For a key, whose value no page is given. */
  is_set?: boolean;
  /** For a saved key that is not in use because the URL has changed: the origin that it was saved for. */
  withheld_for?: string;
  /** Why the value at `source` can't be used; `value` is then null. */
  problem?: string;
}

type Saved = Record<"values" | "key_origins", Record<string, unknown>>;

// Each value is checked as it is used, so that a bad one spoils only itself.
const SETTINGS_FORMAT = storedFormat<Saved>({
  upgrades: [],
  schema: () => z.object({ values: z.looseObject({}), key_origins: z.looseObject({}) }),
});

export function defaultSettings(): Settings {
  return mapSettings((name) => structuredClone(SETTINGS[name].default)) as Settings;
}

/** The environment, else the saved settings, else the defaults. Nothing in a workspace is read. */
export function loadSettings(env: Environment = process.env): Result<Settings> {
  const resolved = resolveAll(env);
  if (!resolved.ok) return resolved;
  const problem = Object.values(resolved.value).find((one) => one.problem)?.problem;
  return problem
    ? refuse("ERR_BAD_SETTING", problem)
    : succeed(mapSettings((name) => resolved.value[name].value) as Settings);
}

/**
 * Each setting with its value and where that comes from; a bad value spoils only its own entry.
 * Safe to send to the browser: a key is only said to be set.
 */
export function describeSettings(env: Environment = process.env): Result<Record<SettingName, SettingView>> {
  const resolved = resolveAll(env);
  if (!resolved.ok) return resolved;
  for (const name of KEY_NAMES) {
    const view = resolved.value[name];
    resolved.value[name] = { ...view, is_set: view.value !== null, value: null };
  }
  return resolved;
}

/** The settings with more labels, as `--label` gives them. */
export function withLabels(settings: Settings, labels: string[]): Settings {
  return { ...settings, labels: [...settings.labels, ...labels] };
}

/** The `labels` field of a new trace, if it has any. Of two labels with one key the later wins, and its `own` come last. */
export function labelsField({ labels }: Settings, own: Labels = {}): { labels?: Labels } {
  const pairs = labels.map((label) => [label.slice(0, label.indexOf("=")), label.slice(label.indexOf("=") + 1)]);
  const all = { ...Object.fromEntries(pairs), ...own };
  return Object.keys(all).length > 0 ? { labels: all } : {};
}

/** Saves all of a patch or none of it. A key is tied to the patch's URL, else to the URL in force. */
export function saveSettings(patch: SettingsPatch, env: Environment = process.env): Result<void> {
  const saved = readSaved(env);
  if (!saved.ok) return saved;
  const { values, key_origins } = saved.value;
  const given = Object.entries(patch).filter(([, raw]) => raw !== undefined);
  for (const [name, raw] of given) {
    if (!isSavable(name)) return refuse("ERR_BAD_SETTING", `"${name}" is not a setting that can be saved.`);
    const value = parseValue(name, raw, variableOf(name));
    if (!value.ok) return value;
    delete values[name];
    delete key_origins[name];
    if (value.value !== null) values[name] = value.value;
  }
  for (const name of KEY_NAMES) {
    if (patch[name] === undefined || values[name] === undefined) continue;
    const urlName = URL_OF_KEY[name];
    const url = resolveOne(urlName, patch[urlName] ? {} : env, saved.value);
    if (url.problem) return refuse("ERR_BAD_SETTING", url.problem);
    key_origins[name] = originOf(url.value);
    if (key_origins[name] === null) {
      return refuse("ERR_BAD_SETTING", `Set ${variableOf(urlName)} first: a key is saved for one server.`);
    }
  }
  return writeStoredJson(settingsFile(env), SETTINGS_FORMAT, { values, key_origins });
}

// A check is chosen for one workspace. A saved one would run in every folder that is ever opened.
function isSavable(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name) && name !== "check_command";
}

function settingsFile(env: Environment): string {
  return path.join(homeFolder(env), "settings.json");
}

function readSaved(env: Environment): Result<Saved> {
  const file = readStoredJson(settingsFile(env), SETTINGS_FORMAT);
  return file.ok ? succeed(file.value ?? { values: {}, key_origins: {} }) : file;
}

function resolveAll(env: Environment): Result<Record<SettingName, SettingView>> {
  const saved = readSaved(env);
  if (!saved.ok) return saved;
  const all = mapSettings((name) => resolveOne(name, env, saved.value));
  for (const name of KEY_NAMES) {
    const savedFor = String(saved.value.key_origins[name] ?? "no server");
    if (all[name].source === "saved" && savedFor !== originOf(all[URL_OF_KEY[name]].value)) {
      all[name] = { value: null, source: "default", withheld_for: savedFor };
    }
  }
  return succeed(all);
}

function resolveOne(name: SettingName, env: Environment, saved: Saved): SettingView {
  const variable = variableOf(name);
  const layers = [
    ["environment", env[variable], variable],
    ["saved", isSavable(name) ? saved.values[name] : null, `${variable}, as saved in settings.json,`],
  ] as const;
  for (const [source, raw, label] of layers) {
    const value = parseValue(name, raw, label);
    if (!value.ok) return { value: null, source, problem: value.message };
    if (value.value !== null) return { value: value.value, source };
  }
  return { value: SETTINGS[name].default, source: "default" };
}

function parseValue(name: SettingName, raw: unknown, label: string): Result<Value> {
  const text = isRecord(raw) ? "\0" : String(raw ?? "").trim();
  if (text === "") return succeed(null);
  const { kind } = SETTINGS[name];
  const value = kind.parse(text);
  if (value !== undefined) return succeed(value);
  // A key, or a URL with a password in it, must not be quoted.
  const quoted = /_(key|url)$/.test(name) ? "" : `, not ${JSON.stringify(text.slice(0, 60))}`;
  return refuse("ERR_BAD_SETTING", `${label} must be ${kind.expected}${quoted}.`);
}

function originOf(url: Value): string | null {
  return typeof url === "string" ? new URL(url).origin : null;
}

function mapSettings<T>(make: (name: SettingName) => T): Record<SettingName, T> {
  return Object.fromEntries(SETTING_NAMES.map((name) => [name, make(name)])) as Record<SettingName, T>;
}
