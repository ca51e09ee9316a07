import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import * as z from "zod";
import { parseUsage } from "../../protocol/usage";
import { bearerHeader } from "../http";
import { errorIn } from "../server-error";
import type { ModelApi } from "./model-api";

// Dozens of servers speak this API, each a little differently, so their answers are read more loosely than the SDK's.
const optionalText = z.string().nullish().catch(null);
const contentParts = z
  .array(z.object({ text: optionalText }))
  .transform((parts) => parts.map((part) => part.text ?? "").join(""));
const messageSchema = z.object({
  content: z.union([z.string(), contentParts]).nullish(),
  refusal: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
});
const choiceSchema = z.looseObject({
  delta: messageSchema.nullish(),
  message: messageSchema.nullish(),
  finish_reason: optionalText,
});
const chunkSchema = z.object({ choices: z.array(choiceSchema).nullish(), usage: z.unknown().optional() });

/** Azure's dated URLs take a key in `api-key`, and only an Entra token as a bearer. */
export function openAiHeaders(key: string | null, url: URL): Record<string, string> {
  const isAzure = url.searchParams.has("api-version") || url.hostname.endsWith(".azure.com");
  return { ...bearerHeader(key), ...(key && isAzure && { "api-key": key }) };
}

/** Chat completions, as OpenAI and nearly every other server have them. */
export const chatApi: ModelApi = {
  answerName: "chat completion",
  path: "/chat/completions",
  lacks: { showsReasoning: false, caches: false, phases: false },
  formats: ["json_schema", "json_object", "none"],
  needsTokenLimit: false,
  headers: openAiHeaders,

  // It holds no field that is not needed, because some servers refuse those that they don't know.
  request({ model, messages, schema, format, ...call }): ChatCompletionCreateParams {
    const request: ChatCompletionCreateParams = { model, messages };
    if (call.maxTokens !== null) request[call.tokenField] = call.maxTokens;
    if (call.temperature !== null) request.temperature = call.temperature;
    if (call.effort !== null) request.reasoning_effort = call.effort;
    if (format === "json_object") request.response_format = { type: format };
    if (format === "json_schema" && schema) {
      request.response_format = { type: format, json_schema: { name: schema.name, strict: true, schema: schema.json } };
    }
    if (!call.stream) return request;
    return { ...request, stream: true, ...(call.streamUsage && { stream_options: { include_usage: true } }) };
  },

  absorb(completion, body): void {
    const { choices, usage } = chunkSchema.parse(body);
    const choice = choices?.[0];
    completion.error ??= errorIn(choice, 200);
    completion.usage = parseUsage(usage) ?? completion.usage;
    const output = choice?.delta ?? choice?.message;
    const reasoning = output?.reasoning_content || output?.reasoning;
    if (reasoning) completion.add("reasoning", reasoning);
    if (output?.content) completion.add("text", output.content);
    if (output?.refusal) completion.add("refusal", output.refusal);
    // Gemini adds its reason after a colon: "content_filter: RECITATION".
    if (choice?.finish_reason?.startsWith("content_filter:")) completion.add("refusal", choice.finish_reason);
    if (choice?.finish_reason) completion.finishReason = choice.finish_reason;
  },
};
