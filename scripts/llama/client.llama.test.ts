import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { askModel } from "../../lib/model/ask-model";
import { listModels, testConnection } from "../../lib/model/probe-server";
import type { Question } from "../../lib/model/question";
import { parseReply } from "../../lib/protocol/parse-reply";
import { replyJsonSchema } from "../../lib/protocol/reply-json-schema";
import { ANSWER_SCHEMA } from "../../lib/research/condense";
import { MODEL_APIS } from "../../lib/settings/setting-table";
import { defaultSettings, type Settings } from "../../lib/settings/settings";
import { startLlamaServer } from "./llama-server";

const KEY = "test-key";
const CONTEXT_TOKENS = 16_384;
const REPLIES = 10;

type ActionSchema = { properties: { kind: { enum: string[] } } };

let server: Awaited<ReturnType<typeof startLlamaServer>>;
let settings: Settings;

beforeAll(async () => {
  server = await startLlamaServer(KEY, CONTEXT_TOKENS);
  settings = { ...defaultSettings(), llm_api_url: server.url, llm_api_key: KEY, llm_model: "tiny" };
});

afterAll(() => server?.stop());

function ask(
  content: string,
  schema: Question["schema"],
  changes: Partial<Settings> = {},
  onFormatFallback?: () => void,
) {
  return askModel({ ...settings, ...changes }, { messages: [{ role: "user", content }], schema, onFormatFallback });
}

/** The random model knows no JSON, so a reply that fits the schema shows that the server enforced it. */
async function replyUnder(schema: NonNullable<Question["schema"]>, round: number): Promise<string> {
  const onFormatFallback = vi.fn();
  // The seed is fixed; another temperature gives another reply.
  const result = await ask(`Reply ${round} in JSON.`, schema, { llm_temperature: 0.6 + round / 10 }, onFormatFallback);
  if (!result.ok) throw new Error(`${result.code}: ${result.message}`);
  expect(onFormatFallback).not.toHaveBeenCalled();
  expect(result.value.usage?.output_tokens).toBeGreaterThan(0);
  z.fromJSONSchema(schema.json).parse(JSON.parse(result.value.text));
  return result.value.text;
}

test.each([1, 2, 3] as const)("the strict schema of v%i is enforced, and its replies parse", async (protocol) => {
  for (let round = 0; round < REPLIES; round++) {
    const text = await replyUnder({ name: "reply", json: replyJsonSchema(protocol) }, round);
    expect(parseReply(text, protocol)).toMatchObject({ ok: true });
  }
});

// Left to itself, the random model seldom picks the rarer kinds. So here the schema allows one action of one shape,
// with no empty text, no number below 1 and no replace_all beside an occurrence: limits that the real schema must leave
// to the parser.
const bounded = JSON.stringify(replyJsonSchema(3))
  .replaceAll('{"type":"string"}', '{"type":"string","minLength":1}')
  .replace('"replace_all":{"type":"boolean"}', '"replace_all":{"type":"boolean","enum":[false]}')
  .replaceAll('{"type":"integer"}', '{"type":"integer","minimum":1}');
const schemaOfV3 = JSON.parse(bounded) as { properties: { actions: { items: { anyOf: ActionSchema[] } } } };
const branches = schemaOfV3.properties.actions.items.anyOf.map(
  (branch) => [branch.properties.kind.enum, branch] as const,
);

test.each(branches)("the server can write %s, and it parses", async (kinds, items) => {
  const actions = { type: "array", items, minItems: 1, maxItems: 1 };
  const json = { ...schemaOfV3, properties: { ...schemaOfV3.properties, actions } };
  const reply = parseReply(await replyUnder({ name: "reply", json }, 0), 3);
  expect(reply).toMatchObject({ ok: true, value: { actions: [{ kind: expect.toBeOneOf(kinds) }] } });
});

test("the research answer's schema is enforced", async () => {
  expect(JSON.parse(await replyUnder(ANSWER_SCHEMA, 0))).toHaveProperty("answer_md");
});

describe.each(MODEL_APIS)("through the API %s", (llm_api) => {
  const schema = { name: "reply", json: replyJsonSchema(3) };

  test("a reply comes whole, with its tokens, and the model is listed", async () => {
    expect(await ask("Hello.", null, { llm_api })).toMatchObject({
      value: { usage: { output_tokens: expect.any(Number) } },
    });
    expect(await listModels({ ...settings, llm_api })).toEqual({ ok: true, value: ["tiny"] });
  });

  test("the connection test passes with the key, and fails with another", async () => {
    // llama.cpp enforces a schema only in chat completions, and the test must notice that.
    const warnings = llm_api === "chat" ? [] : [expect.stringContaining("ERR_JSON_PARSE")];
    expect(await testConnection({ ...settings, llm_api })).toMatchObject({ ok: true, value: { warnings } });
    expect(await testConnection({ ...settings, llm_api, llm_api_key: "wrong" })).toMatchObject({
      code: "ERR_LLM_AUTH",
    });
  });

  test("a prompt longer than the context is an overflow", async () => {
    expect(await ask("x".repeat(CONTEXT_TOKENS + 1), null, { llm_api })).toMatchObject({
      code: "ERR_LLM_CONTEXT_OVERFLOW",
    });
  });

  test("a reply longer than its limit is cut off", async () => {
    expect(await ask("Reply in JSON.", schema, { llm_api, llm_max_tokens: 1 })).toMatchObject({
      code: "ERR_LLM_TRUNCATED",
    });
  });
});
