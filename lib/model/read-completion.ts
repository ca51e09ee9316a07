import { createParser } from "eventsource-parser";
import * as z from "zod";
import { MAX_REPLY_BYTES } from "../protocol/limits";
import { parseJson, type Response, textPieces } from "./http";
import type { Progress, Usage } from "./question";
import { errorIn, errorOfBody, type ServerError } from "./server-error";

/** The most that a plain body or one event may hold; JSON escapes make it longer than its text. */
const MAX_PENDING_CHARS = 3 * MAX_REPLY_BYTES;

/** What arrived with a 200, whole or not. */
export interface Completion extends Progress {
  refusal: string;
  finishReason: string | null;
  usage: Usage | null;
  error: ServerError | null;
  /** A body or event that is no chat completion. */
  stray: string | null;
  /** Text, reasoning and refusal together. */
  outputBytes: number;
  tooLarge: boolean;
}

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
const chunkSchema = z.object({
  choices: z.array(choiceSchema).nullish(),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish().catch(null),
});

/**
 * Reads a 200 answer, streamed or plain; the body decides, since proxies mislabel it. `onOutput` is called for the
 * model's own output, never for keep-alives. A connection that breaks or is aborted gives what had arrived.
 */
export async function readCompletion(response: Response, onOutput: (progress: Progress) => void): Promise<Completion> {
  const completion: Completion = {
    text: "",
    reasoning_chars: 0,
    refusal: "",
    finishReason: null,
    usage: null,
    error: null,
    stray: null,
    outputBytes: 0,
    tooLarge: false,
  };
  let sinceLastEvent = "";
  let streamed = false;
  let done = false;
  const parser = createParser({
    onEvent({ event, data }): void {
      streamed = true;
      sinceLastEvent = "";
      if (done || data.trim() === "") return;
      if (data.startsWith("[DONE]")) done = true;
      else if (event === "error") completion.error = errorOfBody(data, 200);
      else if (event !== "ping") absorb(completion, data);
    },
  });

  for await (const piece of untilBroken(textPieces(response))) {
    const bytesBefore = completion.outputBytes;
    sinceLastEvent += piece;
    parser.feed(piece);
    completion.tooLarge = sinceLastEvent.length > MAX_PENDING_CHARS || completion.outputBytes > MAX_REPLY_BYTES;
    if (completion.tooLarge || completion.error || completion.stray !== null) return completion;
    if (completion.outputBytes > bytesBefore) {
      onOutput({ text: completion.text, reasoning_chars: completion.reasoning_chars });
    }
    if (done) return completion;
  }

  // A last event may lack its blank line. If it is only half an event, the stream was cut off and is not stray.
  parser.feed("\n\n");
  completion.stray = null;
  if (!streamed) {
    absorb(completion, sinceLastEvent);
    if (completion.outputBytes === 0 && completion.finishReason === null) completion.stray = sinceLastEvent;
  }
  completion.tooLarge = completion.outputBytes > MAX_REPLY_BYTES;
  return completion;
}

async function* untilBroken(pieces: AsyncGenerator<string>): AsyncGenerator<string> {
  try {
    yield* pieces;
  } catch {
    // The missing finish reason tells the caller that the reply is not whole.
  }
}

/** Adds one stream event, or a whole plain body, to the completion. */
function absorb(completion: Completion, json: string): void {
  const body = parseJson(json);
  const chunk = chunkSchema.safeParse(body).data;
  const choice = chunk?.choices?.[0];
  completion.error ??= errorIn(body, 200) ?? errorIn(choice, 200);
  if (!chunk) {
    completion.stray ??= json;
    return;
  }
  if (chunk.usage) {
    completion.usage = { input_tokens: chunk.usage.prompt_tokens, output_tokens: chunk.usage.completion_tokens };
  }
  const output = choice?.delta ?? choice?.message;
  const text = output?.content ?? "";
  const reasoning = output?.reasoning_content || output?.reasoning || "";
  const refusal = output?.refusal ?? "";
  completion.text += text;
  completion.reasoning_chars += reasoning.length;
  completion.refusal += refusal;
  completion.outputBytes += Buffer.byteLength(text + reasoning + refusal);
  if (choice?.finish_reason) completion.finishReason = choice.finish_reason;
}
