import { expect, test } from "vitest";
import { defaultSettings } from "../settings/settings";
import { recallDialect } from "./dialect";
import { hasModel, providerOf } from "./endpoint";
import { retryDelayMs } from "./http";
import { PRESETS, presetFor } from "./presets";

test("a provider is named by its host alone", () => {
  const settings = { ...defaultSettings(), llm_api_url: "http://127.0.0.1:9/v1?key=secret", llm_model: "m" };
  expect([hasModel(settings), providerOf(settings)]).toEqual([true, "127.0.0.1:9"]);
  expect(hasModel({ ...settings, llm_model: null })).toBe(false);
  expect([hasModel(defaultSettings()), providerOf(defaultSettings())]).toEqual([false, null]);
});

test("each preset is known by its URL, and only OpenAI starts with max_completion_tokens", () => {
  expect(PRESETS.map(({ url }) => presetFor(url))).toEqual(PRESETS);
  const swapped = PRESETS.filter(
    ({ url }) => recallDialect({ ...defaultSettings(), llm_api_url: url }).tokenField !== "max_tokens",
  );
  expect(swapped.map(({ name }) => name)).toEqual(["OpenAI"]);
});

test.each([
  ["2", 0, 2000],
  ["0.5", 2, 500],
  ["Thu, 01 Jan 2026 00:00:07 GMT", 0, 7000],
  ["Wed, 31 Dec 2025 00:00:00 GMT", 0, 0],
  ["45", 0, 45_000],
  ["121", 0, null],
  ["soon", 0, 500],
  [null, 2, 2000],
])("Retry-After %j at retry %i waits %j ms", (header, retry, delay) => {
  expect(retryDelayMs(header, retry, Date.UTC(2026, 0, 1))).toBe(delay);
});
