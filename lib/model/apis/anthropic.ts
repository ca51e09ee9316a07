import type * as Anthropic from "@anthropic-ai/sdk/resources/messages";
import { mergeUsage, parseUsage } from "../../protocol/usage";
import { type Completion, type ModelApi, splitMessages } from "./model-api";

const CACHED = { cache_control: { type: "ephemeral" } } as const;

const FINISH_REASONS: Partial<Record<Anthropic.StopReason, string>> = {
  end_turn: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
};

/** Anthropic's Messages. */
export const anthropicApi: ModelApi = {
  answerName: "Anthropic message",
  path: "/messages",
  lacks: { temperature: null, streamUsage: false, phases: false },
  formats: ["json_schema", "none"],
  needsTokenLimit: true,
  headers: (key) => ({ "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) }),

  request({ model, messages, schema, format, effort, ...call }): Anthropic.MessageCreateParams {
    const { system, turns } = splitMessages(messages);
    const output: Anthropic.OutputConfig = {};
    if (format === "json_schema" && schema) output.format = { type: format, schema: schema.json };
    if (effort !== null) output.effort = effort === "none" || effort === "minimal" ? "low" : effort;
    return {
      model,
      max_tokens: call.maxTokens ?? 1,
      ...(system && { system }),
      messages: turns,
      // At the top level, the mark caches the whole prompt, which the next one extends.
      ...(call.caches && CACHED),
      ...(Object.keys(output).length > 0 && { output_config: output }),
      ...(call.showsReasoning && effort !== "none" && { thinking: { type: "adaptive", display: "summarized" } }),
      ...(call.stream && { stream: true }),
    };
  },

  absorb(completion, body): void {
    const event = body as Anthropic.RawMessageStreamEvent | Anthropic.Message;
    if (event.type === "message") {
      for (const block of event.content) addBlock(completion, block);
      finish(completion, event, event.usage);
    } else if (event.type === "message_start") addUsage(completion, event.message.usage);
    else if (event.type === "content_block_start") addBlock(completion, event.content_block);
    else if (event.type === "content_block_delta") {
      if (event.delta.type === "text_delta") completion.add("text", event.delta.text);
      if (event.delta.type === "thinking_delta") completion.add("reasoning", event.delta.thinking);
    } else if (event.type === "message_delta") finish(completion, event.delta, event.usage);
    else if (event.type === "message_stop") completion.isOver = true;
  },
};

function addBlock(completion: Completion, block: Anthropic.ContentBlock): void {
  if (block.type === "text") completion.add("text", block.text ?? "");
  if (block.type === "thinking") completion.add("reasoning", block.thinking ?? "");
}

type Stop = Pick<Anthropic.Message, "stop_reason" | "stop_details">;

function finish(completion: Completion, { stop_reason, stop_details }: Stop, usage: unknown): void {
  completion.finishReason = stop_reason && (FINISH_REASONS[stop_reason] ?? stop_reason);
  if (stop_details?.explanation) completion.add("refusal", stop_details.explanation);
  addUsage(completion, usage);
}

/** The first event counts the input, and the last may give the output alone. */
function addUsage(completion: Completion, usage: unknown): void {
  completion.usage = mergeUsage(completion.usage, parseUsage(usage));
}
