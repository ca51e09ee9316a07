import type { ServerResponse } from "node:http";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { MAX_REPLY_BYTES } from "../protocol/limits";
import { replyJsonSchema } from "../protocol/reply-json-schema";
import { defaultSettings, type Settings } from "../settings/settings";
import { askModel } from "./ask-model";
import { testConnection } from "./probe-server";
import type { Progress, Question } from "./question";
import { chunk, event, type StandInModel, startStandInModel } from "./testing/stand-in-model";

const KEY = "sk-proj-Zq81mXw7Lr02TtVb55";
const SCHEMA = { name: "reply", json: { type: "object" } };
const DONE = "data: [DONE]\n\n";

let server: StandInModel;
let model = 0;

beforeEach(async () => {
  server = await startStandInModel();
  // What a server refused is remembered by URL and model, and a port can come round again.
  model++;
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await server.close();
});

function settingsWith(changes: Partial<Settings> = {}): Settings {
  return { ...defaultSettings(), llm_api_url: server.url, llm_api_key: KEY, llm_model: `m${model}`, ...changes };
}

function ask(changes: Partial<Settings> = {}, question: Partial<Question> = {}) {
  const messages = [{ role: "user" as const, content: "Reply in JSON." }];
  return askModel(settingsWith(changes), { messages, schema: SCHEMA, ...question });
}

const failure = (status: number, message: string, more = {}) => ({
  status,
  body: { error: { message, ...more } },
  headers: { "retry-after": "0" },
});
const stream = (...events: string[]) => ({
  status: 200,
  body: events.join(""),
  headers: { "content-type": "text/event-stream" },
});
const plain = (message: object, finish_reason: string | null = "stop", usage?: object) => ({
  status: 200,
  body: { choices: [{ message, finish_reason }], usage },
});
const openStream = (write: (response: ServerResponse) => unknown) => ({
  handle: (response: ServerResponse) => write(response.writeHead(200, { "content-type": "text/event-stream" })),
});
const answered = (text: string) => ({ ok: true, value: { text } });
const refused = (code: string, words = "") => ({ ok: false, code, message: expect.stringContaining(words) });
const sent = (field: string) => server.requests.map(({ body }) => body[field]);

describe("the request", () => {
  test("holds the strict schema, the limit and the key, and nothing else", async () => {
    server.reply("{}");
    await ask();
    expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
    expect(server.requests[0]?.body).toEqual({
      model: `m${model}`,
      messages: [{ role: "user", content: "Reply in JSON." }],
      max_tokens: 64_000,
      response_format: { type: "json_schema", json_schema: { name: "reply", strict: true, schema: SCHEMA.json } },
      stream: true,
      stream_options: { include_usage: true },
    });
  });

  test.each(["", "/", "/chat/completions", "/chat/completions/"])(
    "goes to one place for a URL ending in %j",
    async (end) => {
      server.reply("{}");
      await ask({ llm_api_url: `${server.url}${end}?api-version=1` });
      expect(server.requests[0]?.path).toBe("/v1/chat/completions?api-version=1");
    },
  );

  test("has no response_format with strict JSON off, and takes another model's name", async () => {
    server.reply("{}");
    await ask({ llm_strict_json: false, llm_temperature: 0, llm_model: "small" });
    expect(server.requests[0]?.body).toMatchObject({ model: "small", temperature: 0 });
    expect(sent("response_format")).toEqual([undefined]);
  });

  test("takes nothing from OPENAI_ variables", async () => {
    for (const name of ["API_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "ambient");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-secret: ambient");
    vi.stubEnv("OPENAI_BASE_URL", server.url);
    server.reply("{}");
    expect(await ask({ llm_api_url: null })).toMatchObject(refused("ERR_LLM_NOT_CONFIGURED", "PAPAYU_LLM_API_URL"));
    expect(await ask({ llm_api_key: null })).toMatchObject(answered("{}"));
    expect(server.requests).toHaveLength(1);
    expect(server.requests[0]?.headers.authorization).toBeUndefined();
    expect(JSON.stringify(server.requests)).not.toContain("ambient");
  });

  test("is not made without a model's name", async () => {
    expect(await ask({ llm_model: null })).toMatchObject(refused("ERR_LLM_NOT_CONFIGURED", "PAPAYU_LLM_MODEL"));
    expect(server.requests).toEqual([]);
  });
});

describe("a reply", () => {
  test("is streamed, with progress and usage", async () => {
    const text = "Привет, 世界 🙂 ".repeat(40);
    const progress: Progress[] = [];
    server.reply(text);
    const result = await ask({}, { onProgress: (step) => progress.push(step) });
    expect(result).toEqual({ ok: true, value: { text, usage: { input_tokens: 4, output_tokens: 140 }, warnings: [] } });
    expect(progress.at(-1)?.text).toBe(text);
  });

  test("survives CRLF, a wrong content type, and a packet for each byte", async () => {
    const bytes = Buffer.from((chunk({ content: "да🙂" }) + chunk({}, "stop")).replaceAll("\n", "\r\n").trimEnd());
    server.reply({
      async handle(response) {
        for (const byte of bytes) await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
        response.end();
      },
    });
    expect(await ask()).toMatchObject(answered("да🙂"));
  });

  test("may come as plain JSON, or in parts", async () => {
    server.reply(plain({ content: "one" }), plain({ content: [{ type: "thinking" }, { type: "text", text: "two" }] }));
    expect([await ask(), await ask()]).toMatchObject([answered("one"), answered("two")]);
  });

  test("leaves reasoning out of its text, and counts it", async () => {
    const onProgress = vi.fn();
    server.reply(
      stream(chunk({ reasoning_content: "abc" }), chunk({ reasoning: "de" }), chunk({ content: "{}" }, "stop")),
    );
    expect(await ask({}, { onProgress })).toMatchObject(answered("{}"));
    expect(onProgress).toHaveBeenLastCalledWith({ text: "{}", reasoning_chars: 5, reasoning: "abcde" });
  });

  test.each([
    ["ERR_LLM_TRUNCATED", "at its limit", plain({ content: "{" }, "length")],
    ["ERR_LLM_TRUNCATED", "before the reply had ended", stream(chunk({ content: "{}" }), DONE)],
    ["ERR_LLM_TRUNCATED", "before the reply had ended", stream(chunk({ content: "{}" }), 'data: {"choi')],
    [
      "ERR_LLM_TRUNCATED",
      "before the reply had ended",
      openStream((r) => r.write(chunk({ content: "{}" }), () => r.destroy())),
    ],
    ["ERR_LLM_REFUSED", "I can't", plain({ content: null, refusal: "I can't" })],
    ["ERR_LLM_REFUSED", "content_filter", stream(chunk({ content: "{}" }, "content_filter"))],
    ["ERR_LLM_BAD_RESPONSE", "empty answer", plain({ content: " \n" })],
    ["ERR_LLM_BAD_RESPONSE", "reasoned", plain({ content: "", reasoning: "hm" })],
    ["ERR_LLM_BAD_RESPONSE", "tool_calls", plain({ content: "{}" }, "tool_calls")],
    ["ERR_LLM_BAD_RESPONSE", "an HTML page", { status: 200, body: "<!doctype html><p>Sign in" }],
    ["ERR_LLM_BAD_RESPONSE", "an empty body", { status: 200, body: "" }],
    ["ERR_LLM_BAD_RESPONSE", "no chat completion", { status: 200, body: { models: [] } }],
    [
      "ERR_LLM_BAD_RESPONSE",
      "oops",
      stream(chunk({ content: "{" }), "data: oops\n\n", chunk({ content: "}" }, "stop")),
    ],
    ["ERR_LLM_BAD_RESPONSE", "Unexpected endpoint", { status: 200, body: { error: "Unexpected endpoint" } }],
    [
      "ERR_LLM_BAD_RESPONSE",
      "crashed",
      stream(chunk({ content: "{}" }), 'event: error\ndata: {"message":"crashed"}\n\n'),
    ],
    [
      "ERR_LLM_BAD_RESPONSE",
      "lost",
      stream(event({ choices: [{ delta: { content: "{}" }, finish_reason: "stop", error: { message: "lost" } }] })),
    ],
    [
      "ERR_LLM_QUOTA",
      "No credit",
      stream(chunk({ content: "{" }), event({ error: { code: 402, message: "No credit" } })),
    ],
    ["ERR_LLM_AUTH", "not valid", { status: 200, body: [{ error: { code: 400, message: "API key not valid." } }] }],
  ])("with HTTP 200 is %s: %s", async (code, words, answer) => {
    server.reply(answer);
    expect(await ask()).toMatchObject(refused(code, words));
  });

  test.each([
    ["text", chunk({ content: "x".repeat(MAX_REPLY_BYTES / 8) })],
    ["reasoning", chunk({ reasoning: "x".repeat(MAX_REPLY_BYTES / 8) })],
    ["bytes with no event", "x".repeat(MAX_REPLY_BYTES / 8)],
  ])("of endless %s is stopped", async (_, piece) => {
    const pour = (response: ServerResponse): unknown => response.write(piece, (error) => error || pour(response));
    server.reply(openStream(pour));
    expect(await ask()).toMatchObject(refused("ERR_CONTENT_TOO_LARGE", "8 MiB"));
  });

  test("warns when the server counted far less than the prompt", async () => {
    const messages = [{ role: "user" as const, content: "const total = price * count;\n".repeat(2000) }];
    const counted = (prompt_tokens: number) =>
      plain({ content: "{}" }, "stop", { prompt_tokens, completion_tokens: 1 });
    server.reply(counted(4096), counted(13_000), counted(0));
    const warned = (...warnings: unknown[]) => ({ value: { warnings } });
    expect(await ask({}, { messages })).toMatchObject(warned(expect.stringContaining("OLLAMA_CONTEXT_LENGTH")));
    expect(await ask({}, { messages })).toMatchObject(warned());
    expect(await ask({}, { messages })).toMatchObject(warned());
  });
});

describe("a refused field", () => {
  test("response_format steps down twice, and that is remembered for the model", async () => {
    const onFormatFallback = vi.fn();
    const complaint = { status: 422, body: { detail: [{ loc: ["body", "response_format"], msg: "Extra input" }] } };
    server.reply(failure(400, "This response_format type is unavailable now"), complaint, "{}", "{}", "{}");
    expect(await ask({}, { onFormatFallback })).toMatchObject(answered("{}"));
    await ask({}, { onFormatFallback });
    await ask({ llm_model: `other${model}` });
    const formats = server.requests.map(({ body }) => body.response_format?.type);
    expect(formats).toEqual(["json_schema", "json_object", undefined, undefined, "json_schema"]);
    expect(onFormatFallback.mock.calls).toEqual([
      ["json_schema", "json_object"],
      ["json_object", "none"],
    ]);
  });

  test("is not remembered unless the next request works", async () => {
    server.reply(...Array(3).fill(failure(400, "bad response_format")), "{}");
    expect(await ask()).toMatchObject(refused("ERR_LLM_BAD_RESPONSE", "bad response_format"));
    await ask();
    expect(server.requests[3]?.body.response_format?.type).toBe("json_schema");
  });

  test("max_tokens is swapped once", async () => {
    const unsupported = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    server.reply(unsupported, unsupported, unsupported, "{}", "{}");
    expect([await ask(), await ask(), await ask()]).toMatchObject([{ ok: false }, { ok: true }, { ok: true }]);
    expect(sent("max_completion_tokens")).toEqual([undefined, 64_000, undefined, 64_000, 64_000]);
    expect(sent("max_tokens")).toEqual([64_000, undefined, 64_000, undefined, undefined]);
  });

  test.each([
    "max_tokens is too large: 16384. This model supports at most 4096 completion tokens.",
    "This model's maximum context length is 8192 tokens. However, you requested 16484 tokens (100 in the messages, 16384 in the completion).",
  ])("a limit beyond the model's room is left out of that request: %s", async (message) => {
    server.reply(failure(400, message), "{}", "{}");
    expect(await ask()).toMatchObject(answered("{}"));
    await ask();
    expect(sent("max_tokens")).toEqual([64_000, undefined, 64_000]);
  });

  test("temperature is dropped, with a warning", async () => {
    server.reply(failure(400, "Unsupported value", { param: "temperature" }), "{}");
    expect(await ask({ llm_temperature: 0.2 })).toMatchObject({
      value: { warnings: [expect.stringContaining("refuses a temperature")] },
    });
    expect(sent("temperature")).toEqual([0.2, undefined]);
  });

  test("stream_options and stream are dropped", async () => {
    const unknown = { status: 400, body: [{ error: { code: 400, message: 'Unknown name "stream_options"' } }] };
    server.reply(unknown, failure(400, "Your organization must be verified to stream this model."), "{}");
    expect(await ask()).toMatchObject(answered("{}"));
    expect(sent("stream_options")).toEqual([{ include_usage: true }, undefined, undefined]);
    expect(sent("stream")).toEqual([true, true, undefined]);
  });
});

describe("an error", () => {
  test.each([
    ["ERR_LLM_AUTH", 1, failure(401, "no")],
    ["ERR_LLM_AUTH", 1, failure(403, "no")],
    ["ERR_LLM_QUOTA", 1, failure(402, "no")],
    ["ERR_LLM_QUOTA", 1, failure(429, "no", { type: "insufficient_quota" })],
    ["ERR_LLM_QUOTA", 1, failure(429, "no", { code: "insufficient_quota" })],
    ["ERR_LLM_RATE_LIMIT", 4, failure(429, "slow down")],
    ["ERR_LLM_RATE_LIMIT", 1, { ...failure(429, "slow down"), headers: { "retry-after": "3600" } }],
    ["ERR_LLM_UNREACHABLE", 4, { ...failure(502, ""), body: "<html>Bad gateway</html>" }],
    ["ERR_LLM_BAD_RESPONSE", 4, failure(500, "boom")],
    ["ERR_LLM_BAD_RESPONSE", 1, failure(404, "no such model")],
    ["ERR_LLM_CONTEXT_OVERFLOW", 1, failure(400, "Too long", { code: "context_length_exceeded" })],
    ["ERR_LLM_CONTEXT_OVERFLOW", 1, failure(413, "Too large")],
    ["ERR_LLM_REFUSED", 1, failure(400, "Filtered", { code: "content_filter" })],
  ])("is %s after %i request(s)", async (code, requests, answer) => {
    server.reply(...Array(5).fill(answer));
    expect(await ask()).toMatchObject(refused(code));
    expect(server.requests).toHaveLength(requests);
  });

  test("that passes is retried, and leaves no text behind", async () => {
    const midStream = stream(chunk({ content: "half" }), event({ error: { code: 502, message: "Provider lost" } }));
    server.reply(
      { handle: (response) => response.destroy() },
      failure(503, "loading"),
      { ...midStream, headers: { "retry-after": "0" } },
      "{}",
    );
    expect(await ask()).toMatchObject(answered("{}"));
  });

  test("from a server that has stopped names it, without the query", async () => {
    await server.close();
    const result = await ask({ llm_api_url: `${server.url}?key=in-the-query` });
    expect(result).toMatchObject(refused("ERR_LLM_UNREACHABLE", `${server.url}/chat/completions: ECONNREFUSED`));
  });

  test.each([
    failure(401, `Incorrect API key provided: ${KEY}.`),
    failure(401, "Incorrect API key provided: sk-proj-Zq81********Vb55."),
    failure(400, `${"word ".repeat(77)}${KEY}`),
    failure(400, `Bad key ${KEY.slice(0, 16)}...`),
    { status: 200, body: { echo: { authorization: `Bearer ${KEY}` } } },
    { status: 302, headers: { location: `/login/${KEY}` } },
    plain({ refusal: KEY }),
  ])("never shows the key (%#)", async (answer) => {
    server.reply(answer);
    const result = await ask();
    expect(result).toMatchObject({ ok: false, message: expect.stringContaining("[key]") });
    expect(JSON.stringify(result)).not.toMatch(/Zq81|Vb55/);
  });
});

describe("a redirect", () => {
  test("is followed on the same origin, but not for ever", async () => {
    const moved = { status: 308, headers: { location: "/v2/chat/completions" } };
    server.reply(moved, "{}", ...Array(9).fill(moved));
    expect(await ask()).toMatchObject(answered("{}"));
    expect(server.requests[1]).toMatchObject({
      path: "/v2/chat/completions",
      headers: { authorization: `Bearer ${KEY}` },
    });
    expect(await ask()).toMatchObject(refused("ERR_LLM_BAD_RESPONSE", "redirects"));
  });

  test("to another origin sends nothing there", async () => {
    const other = await startStandInModel();
    server.reply({ status: 307, headers: { location: `${other.url}/chat/completions` } });
    expect(await ask()).toMatchObject(refused("ERR_LLM_BAD_RESPONSE", other.url));
    expect(other.requests).toEqual([]);
    await other.close();
  });
});

describe("silence", () => {
  afterEach(() => vi.useRealTimers());

  test("before the headers times out", async () => {
    server.reply({ handle: () => undefined });
    expect(await ask({ llm_timeout_sec: 0.2 })).toMatchObject(refused("ERR_LLM_TIMEOUT", "PAPAYU_LLM_TIMEOUT_SEC"));
  });

  test("is not broken by comments or empty deltas", async () => {
    server.reply(
      openStream((response) => {
        const timer = setInterval(() => response.write(`: alive\n\n${chunk({ content: "" })}`), 10);
        response.on("close", () => clearInterval(timer));
      }),
    );
    expect(await ask({ llm_timeout_sec: 0.2 })).toMatchObject(refused("ERR_LLM_TIMEOUT"));
  });

  test("is counted from the last output, not from the start", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const steps = [
      chunk({ content: "{" }),
      chunk({ reasoning: "hm" }),
      chunk({ content: "}" }),
      chunk({}, "stop") + DONE,
    ];
    let writeNext = (): unknown => undefined;
    server.reply(
      openStream((response) => {
        writeNext = () => response.write(steps.shift());
        response.write(chunk({ reasoning: "so" }));
      }),
    );
    const onProgress = () => {
      vi.advanceTimersByTime(80_000);
      writeNext();
    };
    expect(await ask({ llm_timeout_sec: 90 }, { onProgress })).toMatchObject(answered("{}"));
  });
});

describe("cancelling", () => {
  test("closes the connection in mid-stream", async () => {
    const controller = new AbortController();
    const closed = new Promise((resolve) => {
      server.reply(openStream((response) => response.on("close", resolve).write(chunk({ content: "{" }))));
    });
    const result = await ask(
      { llm_timeout_sec: 3600 },
      { signal: controller.signal, onProgress: () => controller.abort() },
    );
    expect(result.ok).toBe(false);
    await closed;
  });

  test("ends the retries", async () => {
    const controller = new AbortController();
    server.reply({
      handle: (response) =>
        response.writeHead(429, { "retry-after": "20" }).end(() => setTimeout(() => controller.abort(), 50)),
    });
    expect((await ask({}, { signal: controller.signal })).ok).toBe(false);
    expect(server.requests).toHaveLength(1);
  });
});

test("the connection test sends a session's schema, and tells what was stepped down or unusable", async () => {
  server.reply(failure(400, "no response_format"), '{"actions":[]}', "Hello!", failure(401, "no"));
  expect(await testConnection(settingsWith())).toMatchObject({
    value: { warnings: [expect.stringContaining("json_schema")] },
  });
  expect(sent("response_format")[0]).toMatchObject({ json_schema: { schema: replyJsonSchema(3) } });
  expect(await testConnection(settingsWith())).toMatchObject({
    value: { warnings: [expect.stringContaining("ERR_JSON_PARSE")] },
  });
  expect(await testConnection(settingsWith())).toMatchObject(refused("ERR_LLM_AUTH"));
});
