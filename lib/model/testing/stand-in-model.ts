import type { ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Message } from "../../run/run-state";
import { type RawAnswer, type Received, sendRaw, serveOnLoopback } from "./loopback-server";

interface ChatBody extends Record<string, unknown> {
  model: string;
  messages: Message[];
  response_format?: { type: string };
}

export interface ModelRequest extends Received<ChatBody> {
  /** The text of all its messages. */
  prompt: string;
}

/** A text is sent as the model's reply. A function may take its time, or never return. */
export type ScriptedReply =
  string | RawAnswer | ((request: ModelRequest) => string | RawAnswer | Promise<string | RawAnswer>);

export interface StandInModel {
  /** The value for PAPAYU_LLM_API_URL. */
  url: string;
  requests: ModelRequest[];
  /** Queues replies, one for each coming request. A request with none gets a 400. */
  reply: (...replies: ScriptedReply[]) => void;
  close: () => Promise<void>;
}

/** An OpenAI-compatible server on loopback that streams scripted replies the way real servers do. */
export async function startStandInModel(): Promise<StandInModel> {
  const requests: ModelRequest[] = [];
  const queue: ScriptedReply[] = [];
  const server = await serveOnLoopback<ChatBody>(async (received, response) => {
    if (!received.body)
      return sendRaw(response, { status: 200, body: { data: [{ id: "stand-in" }, { id: "another" }] } });
    const request = { ...received, prompt: received.body.messages.map((message) => message.content).join("\n\n") };
    requests.push(request);
    const next = queue.shift() ?? { status: 400, body: { error: { message: "No scripted reply is left." } } };
    const answer = typeof next === "function" ? await next(request) : next;
    if (typeof answer === "string") await sendReply(response, request, answer);
    else sendRaw(response, answer);
  });
  return { url: `${server.origin}/v1`, requests, reply: (...replies) => queue.push(...replies), close: server.close };
}

/** One stream event that carries `delta`. */
export function chunk(delta: object, finishReason: string | null = null): string {
  return event({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finishReason }] });
}

export function event(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

async function sendReply(response: ServerResponse, request: ModelRequest, text: string): Promise<void> {
  const usage = { prompt_tokens: Math.ceil(request.prompt.length / 4), completion_tokens: Math.ceil(text.length / 4) };
  if (!request.body.stream) {
    const choices = [{ index: 0, message: { role: "assistant", content: text }, finish_reason: "stop" }];
    sendRaw(response, { status: 200, body: { object: "chat.completion", choices, usage } });
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`: processing\n\n${chunk({ role: "assistant", content: null })}`);
  for (const [content] of text.matchAll(/.{1,24}/gsu)) {
    response.write(chunk({ content }));
    await nextTurn();
  }
  response.write(chunk({}, "stop"));
  if (request.body.stream_options) response.write(event({ choices: [], usage }));
  response.end("data: [DONE]\n\n");
}
