import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
// The classes that OpenTelemetry generated from its own .proto files; the exporter in use shares no code with them.
import schema from "otlp-schema/build/src/generated/root.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { spansOfTrace } from "../reports/otlp/spans-of-trace";
import { editReply } from "../run/testing/replies";
import { converse } from "../session/testing/conversation";
import { papayu, startPapayu } from "./testing/papayu";

const Request = schema.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
const FILE = "tries = 3 # FILEWORD\n";

/** A receiver on loopback, which answers with the given statuses first. */
async function startReceiver(...statuses: number[]) {
  const received = { bodies: [] as Buffer[], refused: 0, path: "", team: "" as unknown };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const status = statuses.shift() ?? 200;
    if (status === 200) received.bodies.push(body);
    else received.refused += 1;
    Object.assign(received, { path: request.url, team: request.headers["x-team"] });
    response.writeHead(status, { "content-type": "application/x-protobuf" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const plain = ({ key, value }) => [
    key,
    value.arrayValue?.values.map(({ stringValue }) => stringValue) ?? Object.values(value)[0],
  ];
  const spans = () =>
    received.bodies
      .flatMap((body) => Request.toObject(Request.decode(body), { longs: Number, bytes: String }).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans[0].spans)
      .map((span) => ({ ...span, attributes: Object.fromEntries(span.attributes.map(plain)) }));
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    received,
    spans,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_HEADERS: "x-team=editors" },
  };
}

async function repairedRun() {
  const chat = await converse({ "a.py": FILE });
  chat.model.reply(
    editReply("a.py", FILE, "tries = 4 # FILEWORD", "x", { anchor: "tries" }),
    editReply("a.py", FILE, "3", "5"),
  );
  await chat.say("apply: PROMPTWORD in a.py");
  return chat;
}

test("a run arrives as spans with its codes, also after a 503, with the same ids each time and no text", async () => {
  const chat = await repairedRun();
  const { received, spans, env } = await startReceiver(503);
  const send = async (...flags: string[]) =>
    (await papayu(chat.host.workspace, ["export", "--format", "otlp", "--json", ...flags], { env })).json();
  expect(await send()).toEqual({ traces: 0, spans: 0, open: 1 });
  await chat.apply();
  expect(await send()).toEqual({ traces: 1, spans: 6, open: 0 });
  expect(received).toMatchObject({ refused: 1, path: "/v1/traces", team: "editors" });

  const cause = chat.trace().attempts[0]?.failures[0]?.cause;
  const [root, ...children] = spans();
  expect(root.attributes).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "papayu.error_codes": ["ERR_EDIT_BEFORE_NOT_FOUND"],
    "papayu.recovered_by": "repair",
  });
  expect(children.map(({ name, attributes }) => [name, attributes["error.type"]])).toEqual([
    ["chat stand-in", undefined],
    ["execute_tool validate", "ERR_EDIT_BEFORE_NOT_FOUND"],
    ["chat stand-in", undefined],
    ["execute_tool validate", undefined],
    ["execute_tool apply", undefined],
  ]);
  expect(children[0].attributes["gen_ai.usage.input_tokens"]).toBe(chat.trace().attempts[0]?.usage?.input_tokens);
  expect(root.attributes["langfuse.trace.tags"]).toEqual(["ERR_EDIT_BEFORE_NOT_FOUND", `cause:${cause}`]);
  expect(children[0].attributes).toMatchObject({ "gen_ai.provider.name": "custom", "server.address": "127.0.0.1" });
  expect(children[1].attributes).toMatchObject({
    "langfuse.observation.status_message": `ERR_EDIT_BEFORE_NOT_FOUND (${cause})`,
    "langfuse.observation.metadata.cause": cause,
  });
  const [, hosted] = spansOfTrace({ ...chat.trace(), provider: "api.openai.com" }, null);
  expect(hosted?.attributes["gen_ai.provider.name"]).toBe("openai");
  for (const span of children) {
    expect(span).toMatchObject({
      traceId: root.traceId,
      parentSpanId: root.spanId,
      attributes: { "gen_ai.conversation.id": chat.id() },
    });
    expect(root.startTimeUnixNano <= span.startTimeUnixNano && span.endTimeUnixNano <= root.endTimeUnixNano).toBe(true);
  }
  expect(received.bodies.join("")).not.toMatch(/FILEWORD|PROMPTWORD/);

  await send("--include-text");
  expect(received.bodies.join("")).toMatch(/PROMPTWORD[\s\S]*FILEWORD/);
  expect([spans().length, new Set(spans().map(({ traceId, spanId }) => traceId + spanId)).size]).toEqual([12, 6]);
});

test("a receiver that refuses, and a protocol that is not protobuf, each give a code", async () => {
  const chat = await repairedRun();
  await chat.apply();
  const { env } = await startReceiver(401);
  const send = (more = {}) =>
    papayu(chat.host.workspace, ["export", "--format", "otlp", "--json"], { env: { ...env, ...more } });
  const refused = await send();
  expect([refused.exit, refused.json()]).toMatchObject([
    1,
    { error_code: "ERR_EXPORT_FAILED", error_message: expect.stringContaining("401") },
  ]);
  expect((await send({ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).exit).toBe(2);
});

test("--follow sends a run when it ends, once, and stops on a signal", async () => {
  const chat = await repairedRun();
  const { spans, env } = await startReceiver();
  const { child, output, ended } = startPapayu(chat.host.workspace, ["export", "--format", "otlp", "--follow"], {
    env,
  });
  onTestFinished(() => void child.kill());
  await vi.waitFor(() => expect(output.stderr).toContain("Following"), { timeout: 60_000 });
  await chat.apply();
  await vi.waitFor(() => expect(spans()).toHaveLength(6), { timeout: 60_000 });
  await papayu(chat.host.workspace, ["apply"], { input: "not a reply" });
  await vi.waitFor(() => expect(spans()).toHaveLength(8), { timeout: 60_000 });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ exit: 0, stdout: "Traces sent: 2. Spans: 8.\n" });
});
