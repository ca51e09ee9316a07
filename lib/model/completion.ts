import type { Usage } from "../protocol/usage";
import type { ServerError } from "./server-error";

/** No file has so long a run of white space, but a model that is held to a schema can write one for ever. */
export const MAX_BLANK_CHARS = 20_000;

/** What arrived with a 200, whole or not, in terms that are the same for every API. */
export class Completion {
  text = "";
  /** Null until the model is known to be thinking. */
  reasoning: string | null = null;
  refusal = "";
  /** The text that now arrives is a remark on the way, and no part of the answer. */
  isCommenting = false;
  /** In the words of chat completions: `stop`, `length`, `refusal` and so on. */
  finishReason: string | null = null;
  usage: Usage | null = null;
  error: ServerError | null = null;
  /** A body or event that is not of this API. */
  stray: string | null = null;
  /** The stream's last event has come. */
  isOver = false;
  /** Text, reasoning and refusal together. */
  outputBytes = 0;
  tooLarge = false;
  /** The white space since the last piece that held anything else. */
  blankChars = 0;
  /** Rises with each sign that the model is at work. */
  signsOfWork = 0;

  /** Adds a piece of the model's output. Throws if a server has sent something other than text. */
  add(part: "text" | "reasoning" | "refusal", piece: string): void {
    const isBlank = piece.trim() === "";
    if (!isBlank || this[part] === null) this.signsOfWork += 1;
    this.blankChars = isBlank ? this.blankChars + piece.length : 0;
    this[part] = (this[part] ?? "") + piece;
    this.outputBytes += Buffer.byteLength(piece);
  }
}
