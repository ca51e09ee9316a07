import { createParser } from "eventsource-parser";
import { isRecord } from "../protocol/is-record";
import { MAX_REPLY_BYTES } from "../protocol/limits";
import type { ModelApi } from "./apis/model-api";
import { Completion, MAX_BLANK_CHARS } from "./completion";
import { parseJson, type Response, textPieces } from "./http";
import type { Progress } from "./question";
import { errorIn, errorOfBody } from "./server-error";

/** The most that a plain body or one event may hold; JSON escapes make it longer than its text. */
const MAX_PENDING_CHARS = 3 * MAX_REPLY_BYTES;

/**
 * Reads a 200 answer, streamed or plain; the body decides, since proxies mislabel it. `onOutput` is called for the
 * model's own work, never for keep-alives or white space. A connection that breaks or is aborted gives what had arrived.
 */
export async function readCompletion(
  api: ModelApi,
  response: Response,
  onOutput: (progress: Progress) => void,
): Promise<Completion> {
  const completion = new Completion();
  let sinceLastEvent = "";
  let streamed = false;
  const parser = createParser({
    onEvent({ event, data }): void {
      streamed = true;
      sinceLastEvent = "";
      if (completion.isOver || data.trim() === "") return;
      if (data.startsWith("[DONE]")) completion.isOver = true;
      else if (event === "error") completion.error = errorOfBody(data, 200);
      else if (event !== "ping") absorb(api, completion, data);
    },
  });

  for await (const piece of untilBroken(textPieces(response))) {
    const signsBefore = completion.signsOfWork;
    sinceLastEvent += piece;
    parser.feed(piece);
    completion.tooLarge = sinceLastEvent.length > MAX_PENDING_CHARS || completion.outputBytes > MAX_REPLY_BYTES;
    if (completion.tooLarge || completion.error || completion.stray !== null) return completion;
    if (completion.signsOfWork > signsBefore) {
      const { text, reasoning } = completion;
      onOutput({ text, reasoning_chars: reasoning?.length ?? 0, ...(reasoning !== null && { reasoning }) });
    }
    if (completion.isOver || completion.blankChars > MAX_BLANK_CHARS) return completion;
  }

  // A last event may lack its blank line. If it is only half an event, the stream was cut off and is not stray.
  parser.feed("\n\n");
  completion.stray = null;
  if (!streamed) {
    absorb(api, completion, sinceLastEvent);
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

function absorb(api: ModelApi, completion: Completion, json: string): void {
  const body = parseJson(json);
  completion.error ??= errorIn(body, 200);
  try {
    if (isRecord(body)) api.absorb(completion, body);
    else completion.stray ??= json;
  } catch {
    completion.stray ??= json;
  }
}
