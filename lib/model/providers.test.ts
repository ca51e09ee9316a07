// Stand-ins that answer as the providers' docs and their users' reports say.
import dns from "node:dns";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSocketServer, Socket } from "node:net";
import v8 from "node:v8";
import vm from "node:vm";
import zlib from "node:zlib";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { requestPages } from "../research/request-pages";
import { defaultSettings } from "../settings/settings";
import { factsOf } from "../trace-index/facts";
import { blankTrace } from "../traces/blank-trace";
import { askModel } from "./ask-model";
import { listModels } from "./probe-server";
import { errorOfBody, retryAfterIn } from "./server-error";
import { sendRaw, serveOnLoopback } from "./testing/loopback-server";
import { chunk, event } from "./testing/stand-in-model";

const KEY = "sk-Zq81mXw7Lr02TtVb55";
const SCHEMA = { name: "reply", json: { type: "object" } };
const MESSAGES = [
  { role: "system", content: "Rules." },
  { role: "user", content: "Reply in JSON." },
];
let models = 0;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** A server that gives these answers in turn, and then repeats the last. */
async function serve(...answers) {
  const requests = [];
  const server = await serveOnLoopback((request, response) => {
    sendRaw(response, answers[Math.min(requests.push(request), answers.length) - 1]);
  });
  onTestFinished(server.close);
  const base = {
    ...defaultSettings(),
    llm_api_url: `${server.origin}/v1`,
    llm_api_key: KEY,
    llm_model: `p${models++}`,
  };
  const ask = (changes = {}, question = {}) =>
    askModel({ ...base, ...changes }, { messages: MESSAGES, schema: SCHEMA, ...question });
  return { ...server, base, requests, ask, sent: (field) => requests.map(({ body }) => body[field]) };
}

const stream = (...events) => ({ status: 200, body: events.join(""), headers: { "retry-after": "0" } });
const typed = (type, rest = {}) => `event: ${type}\n${event({ type, ...rest })}`;
const failure = (status, message, more = {}) => ({ status, body: { error: { message, ...more } } });
const refused = (code, words = "") => ({ code, message: expect.stringContaining(words) });
const ANSWERED = { value: { text: "{}" } };
const CHAT = stream(chunk({ content: "{}" }, "stop"));

const message = (stop_reason = "end_turn") =>
  stream(
    typed("message_start", {
      message: {
        usage: { input_tokens: 5, cache_read_input_tokens: 90, cache_creation_input_tokens: 5, output_tokens: 1 },
      },
    }),
    typed("ping"),
    typed("content_block_start", { content_block: { type: "thinking", thinking: "" } }),
    typed("content_block_delta", { delta: { type: "thinking_delta", thinking: "Hm." } }),
    typed("content_block_delta", { delta: { type: "signature_delta", signature: "x" } }),
    typed("content_block_delta", { delta: { type: "text_delta", text: "{}" } }),
    typed("message_delta", {
      delta: { stop_reason },
      usage: { output_tokens: 30, output_tokens_details: { thinking_tokens: 20 } },
    }),
    typed("message_stop"),
  );

const USAGE = { input_tokens: 100, output_tokens: 30, cached_tokens: 90, reasoning_tokens: 20 };
const RESPONSE_USAGE = {
  input_tokens: 100,
  output_tokens: 30,
  input_tokens_details: { cached_tokens: 90 },
  output_tokens_details: { reasoning_tokens: 20 },
};
const TEXT_DELTA = typed("response.output_text.delta", { delta: "{}" });
const RESPONSE = stream(
  typed("response.reasoning_summary_text.delta", { delta: "Hm." }),
  TEXT_DELTA,
  typed("response.completed", { response: { status: "completed", error: null, usage: RESPONSE_USAGE } }),
);

describe("Anthropic's Messages", () => {
  const anthropic = { llm_api: "anthropic" };

  test("gets the schema, thinking and caching, and gives reasoning and all of the input's tokens", async () => {
    const server = await serve(message());
    const onProgress = vi.fn();
    expect(await server.ask({ ...anthropic, llm_effort: "high" }, { onProgress })).toEqual({
      ok: true,
      value: { text: "{}", usage: { ...USAGE, cache_write_tokens: 5 }, warnings: [] },
    });
    expect(onProgress).toHaveBeenLastCalledWith({ text: "{}", reasoning: "Hm.", reasoning_chars: 3 });
    const [{ path, headers, body }] = server.requests;
    expect([path, headers["x-api-key"], headers["anthropic-version"], headers.authorization]).toEqual([
      "/v1/messages",
      KEY,
      "2023-06-01",
      undefined,
    ]);
    expect(body).toEqual({
      model: server.base.llm_model,
      max_tokens: 64_000,
      system: "Rules.",
      messages: [MESSAGES[1]],
      cache_control: { type: "ephemeral" },
      output_config: { effort: "high", format: { type: "json_schema", schema: SCHEMA.json } },
      thinking: { type: "adaptive", display: "summarized" },
      stream: true,
    });
  });

  test("an older model is asked without what it refuses", async () => {
    const server = await serve(
      failure(400, "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens for this model"),
      failure(400, "adaptive thinking is not supported on this model"),
      failure(400, "This model does not support the effort parameter."),
      failure(400, "The compiled grammar is too large, which would cause performance issues."),
      stream(typed("error", { error: { type: "overloaded_error", message: "Overloaded" } })),
      { status: 200, body: { type: "message", content: [{ type: "text", text: "{}" }], stop_reason: "end_turn" } },
    );
    expect(await server.ask({ ...anthropic, llm_effort: "max" })).toMatchObject({
      value: { text: "{}", warnings: [expect.stringContaining('effort "max"')] },
    });
    const { body } = server.requests[5];
    expect([body.max_tokens, body.thinking, body.output_config]).toEqual([32_000, undefined, undefined]);
  });

  test.each([
    ["ERR_LLM_TRUNCATED", message("max_tokens")],
    ["ERR_LLM_TRUNCATED", message(null)],
    ["ERR_LLM_REFUSED", message("refusal")],
    ["ERR_LLM_BAD_RESPONSE", message("pause_turn")],
    ["ERR_LLM_BAD_RESPONSE", stream(typed("content_block_delta", { delta: { type: "text_delta", text: 1 } }))],
    ["ERR_LLM_CONTEXT_OVERFLOW", failure(400, "prompt is too long: 210000 tokens > 200000 maximum")],
    ["ERR_LLM_AUTH", failure(401, `invalid x-api-key ${KEY}`, { type: "authentication_error" })],
  ])("gives %s (%#)", async (code, answer) => {
    const result = await (await serve(answer)).ask(anthropic);
    expect(result).toMatchObject({ code });
    expect(JSON.stringify(result)).not.toContain(KEY);
  });
});

describe("OpenAI's Responses", () => {
  const responses = { llm_api: "responses" };

  test("gets the schema and stores nothing, and gives reasoning and tokens", async () => {
    const server = await serve(RESPONSE);
    const url = `${server.origin}/v1/chat/completions`;
    expect(await server.ask({ ...responses, llm_api_url: url, llm_effort: "low" })).toEqual({
      ok: true,
      value: { text: "{}", usage: USAGE, warnings: [] },
    });
    expect(server.requests[0].path).toBe("/v1/responses");
    expect(server.requests[0].body).toEqual({
      model: server.base.llm_model,
      instructions: "Rules.",
      input: [MESSAGES[1]],
      max_output_tokens: 64_000,
      reasoning: { effort: "low", summary: "auto" },
      prompt_cache_key: expect.stringMatching(/^\w{32}$/),
      text: { format: { type: "json_schema", name: "reply", strict: true, schema: SCHEMA.json } },
      store: false,
      stream: true,
    });
  });

  test("a model that does not reason is asked without a summary, and may answer plainly", async () => {
    const output = [{ type: "reasoning" }, { type: "message", content: [{ type: "output_text", text: "{}" }] }];
    const server = await serve(failure(400, "Unsupported parameter", { param: "reasoning.summary" }), {
      status: 200,
      body: { status: "completed", output },
    });
    expect(await server.ask(responses)).toMatchObject(ANSWERED);
    expect(server.sent("reasoning")).toEqual([{ summary: "auto" }, undefined]);
  });

  const cutOff = typed("response.incomplete", { response: { incomplete_details: { reason: "max_output_tokens" } } });
  test.each([
    ["ERR_LLM_TRUNCATED", "before the reply had ended", stream(TEXT_DELTA)],
    ["ERR_LLM_TRUNCATED", "at its limit", stream(TEXT_DELTA, cutOff)],
    [
      "ERR_LLM_TRUNCATED",
      "PAPAYU_LLM_EFFORT",
      stream(typed("response.output_item.added", { item: { type: "reasoning" } }), cutOff),
    ],
    [
      "ERR_LLM_REFUSED",
      "No.",
      stream(typed("response.refusal.delta", { delta: "No." }), typed("response.completed", { response: {} })),
    ],
    [
      "ERR_LLM_CONTEXT_OVERFLOW",
      "Too long",
      stream(
        typed("response.failed", { response: { error: { code: "context_length_exceeded", message: "Too long" } } }),
      ),
    ],
    ["ERR_LLM_QUOTA", "Spent", stream(typed("error", { code: "insufficient_quota", message: "Spent" }))],
  ])("gives %s: %s", async (code, words, answer) => {
    expect(await (await serve(answer)).ask(responses)).toMatchObject(refused(code, words));
  });

  test.each([
    "This model is only supported in v1/responses and not in v1/chat/completions.",
    "Use the Responses endpoint for this model.",
    "The chatCompletion operation does not work with the specified model.",
  ])("is turned to when a model speaks nothing else: %s", async (reason) => {
    const server = await serve(failure(404, reason), RESPONSE);
    expect(await server.ask()).toMatchObject({
      value: { text: "{}", warnings: [expect.stringContaining("PAPAYU_LLM_API")] },
    });
    await server.ask();
    expect(server.requests.map(({ path }) => path)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
  });
});

describe("chat completions", () => {
  const tooLarge = (requested) =>
    failure(429, `Request too large for m on tokens per min (TPM): Limit 30000, Requested ${requested}.`);
  const viaRouter = (status, error) =>
    failure(status, "Provider returned error", { metadata: { raw: JSON.stringify({ error }) } });

  test.each([
    ["ERR_LLM_CONTEXT_OVERFLOW", "Limit 30000", tooLarge(45_000)],
    ["ERR_LLM_CONTEXT_OVERFLOW", "prompt is too long", viaRouter(400, { message: "prompt is too long" })],
    ["ERR_LLM_CONTEXT_OVERFLOW", "45,000", failure(429, "Over the tokens a minute. Limit: 30,000. Requested: 45,000.")],
    ["ERR_LLM_CONTEXT_OVERFLOW", "131072", failure(400, "This model's maximum prompt length is 131072.")],
    ["ERR_LLM_CONTEXT_OVERFLOW", "272000", failure(400, "Input tokens exceed the configured limit of 272000.")],
    ["ERR_LLM_CONTEXT_OVERFLOW", "8192", failure(400, "Your request exceeded model token limit: 8192")],
    ["ERR_LLM_CONTEXT_OVERFLOW", "4096", failure(422, "`inputs` must have less than 4096 tokens. Given: 5000")],
    ["ERR_LLM_QUOTA", "Spent", viaRouter(429, { message: "Spent", code: "insufficient_quota" })],
    ["ERR_LLM_QUOTA", "afford 12", failure(402, "You can only afford 12.")],
    ["ERR_LLM_RATE_LIMIT", "2h", failure(429, "Please try again in 2h5m.")],
  ])("%s is final, and shows the real reason: %s", async (code, words, answer) => {
    const server = await serve(answer);
    expect(await server.ask()).toMatchObject(refused(code, words));
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    [3919, failure(402, "You requested up to 64000 tokens, but can only afford 3919.")],
    [12_500, failure(402, "Your credit can afford only 12,500 tokens.")],
    [29_993, tooLarge(64_005)],
    [undefined, failure(400, "max_tokens must be between 1 and 8192")],
    [undefined, failure(400, "Over the context length: 100 tokens of input and 64000 tokens for the completion.")],
    [undefined, failure(400, "max_tokens=64000 cannot be greater than max_model_len=max_total_tokens=8192.")],
    [
      undefined,
      failure(400, "This model's maximum context length is 8192 tokens. However, you requested 64000 output tokens."),
    ],
  ])("the reply's limit becomes %s (%#)", async (limit, answer) => {
    const server = await serve(answer, CHAT);
    expect(await server.ask()).toMatchObject(ANSWERED);
    expect(server.sent("max_tokens")).toEqual([64_000, limit]);
  });

  test.each([
    [
      "json_object",
      { status: 400, body: [{ error: { message: "It produces a constraint that has too many states for serving." } }] },
    ],
    [
      "json_object",
      failure(400, "Invalid schema for response_format 'reply': In context=(), 'anyOf' is not permitted."),
    ],
    ["json_object", viaRouter(400, { message: "The compiled grammar is too large" })],
    [undefined, stream(chunk({ reasoning_content: '{"actions":[]}' }, "stop"))],
  ])("the format steps down to %s (%#)", async (format, answer) => {
    const server = await serve(answer, CHAT);
    expect(await server.ask()).toMatchObject(ANSWERED);
    expect(server.sent("response_format").map((sent) => sent?.type)).toEqual(["json_schema", format]);
  });

  test("an error with a word for its code, or a wait in its text, is retried", async () => {
    const server = await serve(
      stream(event({ error: { code: "server_error", message: "Lost" } })),
      failure(429, "Limit 30000, Used 29000, Requested 2000. Please retry in 20ms."),
      stream(event({ error: { code: "upstream_error", message: "Lost" } })),
      CHAT,
    );
    expect(await server.ask()).toMatchObject(ANSWERED);
    const waitIn = (error) => retryAfterIn(errorOfBody(JSON.stringify([{ error }]), 429));
    const waits = [
      { message: "Please retry in 17.5s." },
      { message: "Try again in 1m30s" },
      { message: "Retry after 6 seconds." },
      { message: "Please wait 12 seconds before retrying." },
      { message: "Retry after 500 milliseconds." },
      { message: "Busy", details: [{}, { retryDelay: "9s" }] },
      { message: "Busy" },
    ];
    expect(waits.map(waitIn)).toEqual(["17.5", "90", "6", "12", "0.5", "9", null]);
  });

  test("a prompt that just fills a context was cut; cached and reasoning tokens are counted", async () => {
    const details = { prompt_tokens_details: { cached_tokens: 7 }, completion_tokens_details: { reasoning_tokens: 2 } };
    const counted = (prompt_tokens) =>
      stream(CHAT.body, event({ usage: { prompt_tokens, completion_tokens: 3, ...details } }));
    const server = await serve(counted(4090), counted(4500));
    const messages = [{ role: "user", content: "const total = price * count;\n".repeat(700) }];
    expect(await server.ask({}, { messages })).toMatchObject({
      value: { warnings: [expect.stringContaining("4090")], usage: { cached_tokens: 7, reasoning_tokens: 2 } },
    });
    expect(await server.ask({}, { messages })).toMatchObject({ value: { warnings: [] } });
  });

  test.each([
    ["ERR_LLM_TIMEOUT", " ", 0.2],
    ["ERR_LLM_BAD_RESPONSE", "\n".repeat(5000), 600],
  ])("a reply that only drips white space ends in %s", async (code, content, llm_timeout_sec) => {
    const handle = (response) => {
      const timer = setInterval(() => response.write(chunk({ content })), 10);
      response.on("close", () => clearInterval(timer));
    };
    expect(await (await serve({ handle })).ask({ llm_timeout_sec })).toMatchObject({ code });
  });

  test("a dated URL gets the key as api-key, and no other does", async () => {
    const server = await serve(CHAT);
    await server.ask({ llm_api_url: `${server.origin}/openai/deployments/d?api-version=2024-10-21` });
    await server.ask();
    expect(server.requests.map(({ headers }) => headers["api-key"])).toEqual([KEY, undefined]);
  });
});

test("the server's own models are listed, with no name set", async () => {
  const server = await serve({ status: 200, body: { data: [{ id: "b" }, { id: "a" }] } }, failure(401, `Bad ${KEY}`), {
    status: 200,
    body: "<p>",
  });
  const settings = { ...server.base, llm_model: null };
  expect(await listModels(settings)).toEqual({ ok: true, value: ["a", "b"] });
  expect(await listModels({ ...settings, llm_api: "anthropic" })).toMatchObject(refused("ERR_LLM_AUTH", "Bad [key]"));
  expect(await listModels(settings)).toMatchObject(refused("ERR_LLM_BAD_RESPONSE", "no models"));
  expect(server.requests.map(({ path }) => path)).toEqual(["/v1/models", "/v1/models?limit=1000", "/v1/models"]);
});

describe("with a proxy or none", () => {
  function useProxies(variables) {
    for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
      vi.stubEnv(name, undefined);
      vi.stubEnv(name.toUpperCase(), variables[name.toUpperCase()]);
    }
    // Every name leads to this machine, so that no request can leave it.
    vi.spyOn(dns, "lookup").mockImplementation((_, options, done) =>
      options.all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4),
    );
  }

  test("a proxy carries the model's and Tavily's requests, but none for loopback or NO_PROXY", async () => {
    const [proxy, server] = [await serve(CHAT), await serve(CHAT)];
    const at = (host) => server.base.llm_api_url.replace("127.0.0.1", host);
    useProxies({ HTTP_PROXY: proxy.origin.replace("http://", ""), NO_PROXY: ".inner.test" });
    for (const host of ["model.test", "gpu.inner.test", "localhost", "127.0.0.1"]) {
      expect(await server.ask({ llm_api_url: at(host) })).toMatchObject(ANSWERED);
    }
    await requestPages({ ...server.base, tavily_api_url: at("search.test") }, "query");
    expect(proxy.requests.map(({ path }) => path)).toEqual([
      `${at("model.test")}/chat/completions`,
      `${at("search.test")}/search`,
    ]);
    expect(server.requests).toHaveLength(3);
  });

  test.each([
    ["gzip", zlib.gzipSync],
    ["br", zlib.brotliCompressSync],
  ])("an answer in %s is read, though none was asked for", async (coding, pack) => {
    const handle = (response) => response.setHeader("content-encoding", coding).end(pack(CHAT.body));
    const server = await serve({ handle });
    useProxies({ HTTP_PROXY: server.origin });
    expect(await server.ask()).toMatchObject(ANSWERED);
    expect(await server.ask({ llm_api_url: "http://model.test/v1" })).toMatchObject(ANSWERED);
  });

  test("a redirect to another server, a cut stream and silence end alike", async () => {
    const elsewhere = await serve(CHAT);
    const answers = [
      { status: 307, headers: { location: elsewhere.origin } },
      { handle: (response) => response.write(chunk({ content: "{" }), () => response.destroy()) },
      { handle: (response) => response.write(chunk({ content: "{" })) },
    ];
    const server = await serve(...answers.flatMap((answer) => [answer, answer]));
    useProxies({ HTTP_PROXY: server.origin });
    for (const code of ["ERR_LLM_BAD_RESPONSE", "ERR_LLM_TRUNCATED", "ERR_LLM_TIMEOUT"]) {
      for (const llm_api_url of [server.origin, "http://model.test"]) {
        expect(await server.ask({ llm_api_url, llm_timeout_sec: 0.5 })).toMatchObject({ code });
      }
    }
    expect(elsewhere.requests).toEqual([]);
  });

  test("a proxy is asked for a tunnel to an https server, never sees the key, and is named when it refuses", async () => {
    const asked = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      asked.push([url, headers["proxy-authorization"], headers.authorization]);
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const server = await serve(CHAT);
    useProxies({ HTTPS_PROXY: `http://me:secret@127.0.0.1:${proxy.address().port}` });
    const result = await server.ask({ llm_api_url: "https://model.test/v1" });
    expect(result).toMatchObject({ code: "ERR_LLM_UNREACHABLE", message: expect.stringMatching(/HTTPS_PROXY.*407/) });
    expect(result.message).not.toContain("secret");
    expect(asked).toEqual([["model.test:443", `Basic ${btoa("me:secret")}`, undefined]]);
  });
});

test("a server that takes the connection and never answers its TLS greeting is unreachable", async () => {
  const mute = createSocketServer((socket) => socket.resume());
  await once(mute.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void mute.close());
  const { setTimeout } = Socket.prototype;
  vi.spyOn(Socket.prototype, "setTimeout").mockImplementation(function (ms, ...rest) {
    return setTimeout.call(this, ms / 100, ...rest);
  });
  const result = await (await serve()).ask({
    llm_api_url: `https://127.0.0.1:${mute.address().port}`,
    llm_timeout_sec: 2,
  });
  expect(result).toMatchObject(refused("ERR_LLM_UNREACHABLE", "ETIMEDOUT"));
});

test("listing the models of a silent server gives up, also after a garbage collection", async () => {
  v8.setFlagsFromString("--expose-gc");
  const server = await serve({ handle: () => vm.runInNewContext("gc")() });
  const { timeout } = AbortSignal;
  // A spy would keep the signal alive.
  AbortSignal.timeout = () => timeout.call(AbortSignal, 500);
  onTestFinished(() => void Object.assign(AbortSignal, { timeout }));
  expect(await listModels(server.base, new AbortController().signal)).toMatchObject({ code: "ERR_LLM_TIMEOUT" });
}, 4000);

describe("a reply that can't be used", () => {
  const chatUsage = event({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 130 } });
  const incomplete = { incomplete_details: { reason: "max_output_tokens" }, usage: RESPONSE_USAGE };

  test.each([
    ["chat", stream(chunk({ content: "{" }, "length"), chatUsage)],
    ["anthropic", message("max_tokens")],
    ["responses", stream(TEXT_DELTA, typed("response.incomplete", { response: incomplete }))],
  ])("is the model's failure and has its cost, when it is cut off on %s", async (llm_api, answer) => {
    expect(await (await serve(answer)).ask({ llm_api })).toMatchObject({
      ...{ code: "ERR_LLM_TRUNCATED", by_model: true },
      usage: { input_tokens: 100, output_tokens: 30, reasoning_tokens: 20 },
    });
  });

  const spendLimit = { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } };
  test.each([
    ["ERR_LLM_BAD_RESPONSE", true, "empty", stream(chunk({ content: "" }, "stop"))],
    ["ERR_LLM_REFUSED", true, "RECITATION", stream(chunk({}, "content_filter: RECITATION"))],
    ["ERR_LLM_REFUSED", true, "flagged", failure(400, "This reasoning was flagged.", { code: "bio_policy" })],
    ["ERR_LLM_CONTEXT_OVERFLOW", true, "too long", failure(400, "prompt is too long")],
    ["ERR_LLM_CONTEXT_OVERFLOW", false, "too large", failure(429, "Request too large. Limit 9, Requested 90")],
    ["ERR_LLM_TRUNCATED", false, "server stopped", stream(chunk({ content: "{" }))],
    ["ERR_LLM_BAD_RESPONSE", false, "error", stream(chunk({ content: "{" }, "error"))],
    ["ERR_LLM_BAD_RESPONSE", false, "HTML", { status: 200, body: "<html>" }],
    ["ERR_LLM_AUTH", false, "a workspace's", failure(400, "The anthropic-workspace-id header is required.")],
    ["ERR_LLM_QUOTA", false, "limits", failure(400, "You have reached your specified workspace API usage limits.")],
    ["ERR_LLM_QUOTA", false, "Spent", failure(429, "Spent", { code: "enforced_spend_limit_reached" })],
    ["ERR_LLM_QUOTA", false, "Spent", failure(429, "Spent", spendLimit)],
  ])("%s, by the model: %s, is not retried (%#)", async (code, by_model, words, answer) => {
    const server = await serve(answer);
    const asked = await server.ask();
    expect(asked).toMatchObject({ ...refused(code, words), by_model });
    // The query key `unanswered` must tell the same from what a trace keeps.
    const trace = { ...blankTrace("t", "2026-06-01", "session"), error_code: code, error_message: asked.message };
    expect("unanswered" in factsOf(trace)).toBe(!by_model);
    expect(server.requests).toHaveLength(1);
  });

  test("is asked for again under the same schema, if the server could not hold the model to it", async () => {
    const slip = { type: "invalid_request_error", code: "schema_enforcement_failed" };
    const server = await serve(
      { ...failure(400, "The schema failed.", slip), headers: { "retry-after": "0" } },
      message(),
    );
    expect(await server.ask({ llm_api: "anthropic" })).toMatchObject(ANSWERED);
    expect(server.sent("output_config").map(({ format }) => format.type)).toEqual(["json_schema", "json_schema"]);
  });
});

describe("commentary on the Responses API", () => {
  const said = (phase, text) => ({ type: "message", phase, content: [{ type: "output_text", text }] });
  const output = [said("commentary", "I will edit {a}."), said("final_answer", "{}")];
  const deltas = (items) =>
    items.flatMap((item) => [
      typed("response.output_item.added", { item: { ...item, content: [] } }),
      typed("response.output_text.delta", { delta: item.content[0].text }),
    ]);
  const completed = (items) => typed("response.completed", { response: { output: items } });

  test.each([
    ["a stream", stream(...deltas(output), completed([]))],
    [
      "a stream that tells the phases last",
      stream(...deltas(output.map(({ phase, ...item }) => item)), completed(output)),
    ],
    ["a plain answer", { status: 200, body: { status: "completed", output } }],
  ])("is no part of the reply, in %s", async (_, answer) => {
    expect(await (await serve(answer)).ask({ llm_api: "responses" })).toMatchObject(ANSWERED);
  });

  test("an earlier reply goes back as a final answer, unless the server knows no phases", async () => {
    const server = await serve(failure(400, "Unknown parameter: 'input[1].phase'."), RESPONSE);
    const messages = [...MESSAGES, { role: "assistant", content: "{}" }, MESSAGES[1]];
    expect(await server.ask({ llm_api: "responses" }, { messages })).toMatchObject(ANSWERED);
    expect(server.sent("input").map((input) => input.map(({ phase }) => phase))).toEqual([
      [undefined, "final_answer", undefined],
      [undefined, undefined, undefined],
    ]);
  });
});
