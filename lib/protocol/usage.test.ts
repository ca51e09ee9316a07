import { expect, test } from "vitest";
import { parseUsage, totalUsage } from "./usage";

const WHOLE = { input_tokens: 1000, output_tokens: 50, cached_tokens: 900, cache_write_tokens: 90 };
const THOUGHT = { input_tokens: 1000, output_tokens: 50, cached_tokens: 900, reasoning_tokens: 30 };
const CACHE = { cache_read_input_tokens: 900, cache_creation_input_tokens: 90 };
const DETAILS = { cached_tokens: 900, cache_write_tokens: 90 };

test.each([
  ["our own", WHOLE, WHOLE],
  ["Anthropic", { input_tokens: 10, output_tokens: 50, ...CACHE }, WHOLE],
  ["a gateway to Anthropic", { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050, ...CACHE }, WHOLE],
  ["chat completions", { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: DETAILS }, WHOLE],
  ["Responses", { input_tokens: 1000, output_tokens: 50, input_tokens_details: DETAILS }, WHOLE],
  [
    "Gemini through chat completions",
    { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1050, prompt_tokens_details: { cached_tokens: 900 } },
    THOUGHT,
  ],
  [
    "Gemini",
    { promptTokenCount: 1000, candidatesTokenCount: 20, totalTokenCount: 1050, cachedContentTokenCount: 900 },
    THOUGHT,
  ],
  ["something else", { input_tokens: "many", output_tokens: -1 }, null],
])("the usage of %s", (_, given, usage) => {
  expect(parseUsage(given)).toEqual(usage);
});

test("a sum keeps each part", () => {
  expect(totalUsage([WHOLE, null, THOUGHT])).toEqual({
    ...{ input_tokens: 2000, output_tokens: 100 },
    ...{ cached_tokens: 1800, cache_write_tokens: 90, reasoning_tokens: 30 },
  });
  expect(totalUsage([null])).toBeNull();
});
