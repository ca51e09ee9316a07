import type { Response, ResponseCreateParams, ResponseStreamEvent } from "openai/resources/responses/responses";
import { sha256 } from "../../protocol/sha256";
import { parseUsage } from "../../protocol/usage";
import { errorIn, errorOfBody } from "../server-error";
import { openAiHeaders } from "./chat";
import { type Completion, type ModelApi, splitMessages } from "./model-api";

/** As much of the first turn as tells one conversation from another. */
const CACHE_KEY_CHARS = 2000;
const FINISH_REASONS: Record<string, string> = { completed: "stop", max_output_tokens: "length" };

/** OpenAI's Responses. */
export const responsesApi: ModelApi = {
  answerName: "OpenAI response",
  path: "/responses",
  lacks: { streamUsage: false },
  formats: ["json_schema", "json_object", "none"],
  needsTokenLimit: false,
  headers: openAiHeaders,

  request({ model, messages, schema, format, effort, ...call }): ResponseCreateParams {
    const { system, turns } = splitMessages(messages);
    const request: ResponseCreateParams = {
      model,
      ...(system && { instructions: system }),
      // Without its phase, a model may take an earlier answer for a remark on the way to one.
      input: turns.map((turn) =>
        turn.role === "assistant" && call.phases ? { ...turn, phase: "final_answer" } : turn,
      ),
      store: false,
    };
    if (call.maxTokens !== null) request.max_output_tokens = call.maxTokens;
    if (call.temperature !== null) request.temperature = call.temperature;
    if (effort !== null) request.reasoning = { effort };
    if (call.showsReasoning) request.reasoning = { ...request.reasoning, summary: "auto" };
    if (call.caches)
      request.prompt_cache_key = sha256(system + turns[0]?.content.slice(0, CACHE_KEY_CHARS)).slice(0, 32);
    if (format === "json_object") request.text = { format: { type: format } };
    if (format === "json_schema" && schema) {
      request.text = { format: { type: format, name: schema.name, strict: true, schema: schema.json } };
    }
    return call.stream ? { ...request, stream: true } : request;
  },

  absorb(completion, body): void {
    const event = body as ResponseStreamEvent | Response;
    if (!("type" in event)) {
      finish(completion, event, event.status);
      return;
    }
    switch (event.type) {
      case "response.output_item.added":
        if (event.item.type === "reasoning") completion.add("reasoning", "");
        if (event.item.type === "message") completion.isCommenting = event.item.phase === "commentary";
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        completion.add("reasoning", event.delta);
        break;
      case "response.output_text.delta":
        completion.add(completion.isCommenting ? "reasoning" : "text", event.delta);
        break;
      case "response.refusal.delta":
        completion.add("refusal", event.delta);
        break;
      case "response.completed":
        finish(completion, event.response, "completed");
        break;
      case "response.incomplete":
      case "response.failed":
        finish(completion, event.response, "incomplete");
        break;
      case "error":
        completion.error = errorOfBody(JSON.stringify(event), 200);
        break;
    }
  },
};

function finish(completion: Completion, response: Response, status: Response["status"]): void {
  const { output = [], usage, incomplete_details } = response;
  const messages = output.filter((item) => item.type === "message");
  // These stand in place of the deltas: a plain answer has had none, and a stream may tell a phase only now.
  if (messages.length > 0) {
    Object.assign(completion, { text: "", refusal: "", outputBytes: 0 });
    for (const { content, phase } of messages) {
      for (const part of content) {
        if (part.type === "output_text" && phase !== "commentary") completion.add("text", part.text);
        if (part.type === "refusal") completion.add("refusal", part.refusal);
      }
    }
  }
  const reason = incomplete_details?.reason ?? response.status ?? status;
  completion.finishReason = reason ? (FINISH_REASONS[reason] ?? reason) : null;
  completion.error ??= errorIn(response, 200);
  completion.isOver = true;
  completion.usage = parseUsage(usage);
}
