import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parseReply } from "../protocol/parse-reply";
import { defaultSettings } from "../settings/settings";
import { askModel } from "./ask-model";
import { startStandInModel } from "./testing/stand-in-model";

/** Asks a stand-in that answers with exchanges recorded from llama.cpp, in order, and then repeats the last. */
async function replay(...names: string[]) {
  const server = await startStandInModel();
  onTestFinished(server.close);
  const recordings = names.map((name) =>
    JSON.parse(readFileSync(new URL(`fixtures/llama-wire/${name}.json`, import.meta.url), "utf8")),
  );
  for (const { response } of [...recordings, ...Array(3).fill(recordings.at(-1))]) {
    server.reply({
      status: response.status,
      headers: { ...response.headers, "retry-after": "0" },
      body: response.bodyText,
    });
  }
  const { messages, max_tokens } = recordings[0].request.body;
  const settings = {
    ...defaultSettings(),
    llm_api_url: server.url,
    llm_model: names[0] ?? "",
    llm_max_tokens: max_tokens,
  };
  return askModel(settings, { messages, schema: { name: "reply", json: { type: "object" } } });
}

test.each([
  ["01-plain", { input_tokens: 42, output_tokens: 3, cached_tokens: 6 }],
  ["02-stream", null],
  ["03-stream-usage", { input_tokens: 42, output_tokens: 3, cached_tokens: 41 }],
])("%s is read", async (name, usage) => {
  expect(await replay(name)).toEqual({ ok: true, value: { text: "#l", usage, warnings: [] } });
});

test.each(["05-schema-per-kind", "21-stream-schema"])("%s is whole JSON", async (name) => {
  const result = await replay(name);
  expect(result.ok && JSON.parse(result.value.text)).toHaveProperty("actions");
});

test("26-forced-reply parses as a reply", async () => {
  const result = await replay("26-forced-reply");
  const actions = [{ kind: "CREATE_FILE", path: "hello.txt", content: "hi\n" }];
  expect(result.ok && parseReply(result.value.text, 3)).toMatchObject({ value: { actions } });
});

test("18-bad-response-format steps down", async () => {
  expect(await replay("18-bad-response-format", "01-plain")).toMatchObject({ value: { text: "#l" } });
});

test.each([
  ["10-length-schema", "ERR_LLM_TRUNCATED", "PAPAYU_LLM_MAX_TOKENS"],
  ["12-context-overflow", "ERR_LLM_CONTEXT_OVERFLOW", "9019 tokens"],
  ["13-context-overflow-stream", "ERR_LLM_CONTEXT_OVERFLOW", "9019 tokens"],
  ["14-context-full-mid-reply", "ERR_LLM_TRUNCATED", "larger context"],
  ["15-bad-key", "ERR_LLM_AUTH", "PAPAYU_LLM_API_KEY"],
  ["23-stream-broken-grammar", "ERR_LLM_BAD_RESPONSE", "Failed to parse input"],
])("%s is %s", async (name, code, words) => {
  expect(await replay(name)).toMatchObject({ ok: false, code, message: expect.stringContaining(words) });
});
