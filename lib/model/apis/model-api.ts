import type { Usage } from "../../protocol/usage";
import type { Message } from "../../run/run-state";
import type { Settings } from "../../settings/settings";
import type { Question, ResponseFormat } from "../question";
import type { ServerError } from "../server-error";

/** No file has so long a run of white space, but a model that is held to a schema can write one for ever. */
const MAX_BLANK_CHARS = 20_000;

/** The optional parts of a request, as they are until a server refuses one. */
export const FULLEST = {
  format: "json_schema" as ResponseFormat,
  /** Chat completions have two names for the limit. */
  tokenField: "max_tokens" as "max_tokens" | "max_completion_tokens",
  /** Ask to see the reasoning, or a summary of it. */
  showsReasoning: true,
  caches: true,
  /** Mark each earlier reply as a final answer. */
  phases: true,
  stream: true,
  streamUsage: true,
};

/** What one request is to hold. Whatever is null, false or `none` here is left out of it. */
export interface Call extends Readonly<typeof FULLEST>, Pick<Question, "messages" | "schema"> {
  model: string;
  maxTokens: number | null;
  temperature: number | null;
  effort: Settings["llm_effort"];
}

/** One wire format. Retries, time-outs and the key's safety are the same for all, and are not its business. */
export interface ModelApi {
  /** What an error calls its answer. */
  answerName: string;
  /** Below the base URL. */
  path: string;
  /** The parts of a call that this API can't express. */
  lacks: Partial<Call>;
  /** The formats that it has, from the firmest down. */
  formats: readonly ResponseFormat[];
  needsTokenLimit: boolean;
  headers(key: string | null, url: URL): Record<string, string>;
  request(call: Call): object;
  /** Adds one stream event, or a whole plain body. It may throw on one that is malformed. */
  absorb(completion: Completion, body: object): void;
}

type Turn = Message & { role: "user" | "assistant" };

/** The native APIs take the system's text apart from the turns. */
export function splitMessages(messages: Message[]): { system: string; turns: Turn[] } {
  return {
    system: messages.flatMap(({ role, content }) => (role === "system" ? [content] : [])).join("\n\n"),
    turns: messages.flatMap(({ role, content }) => (role === "system" ? [] : [{ role, content }])),
  };
}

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

  /** It was stopped for writing white space without end. */
  get isEndless(): boolean {
    return this.blankChars > MAX_BLANK_CHARS;
  }

  /** Adds a piece of the model's output. Throws if a server has sent something other than text. */
  add(part: "text" | "reasoning" | "refusal", piece: string): void {
    const isBlank = piece.trim() === "";
    if (!isBlank || this[part] === null) this.signsOfWork += 1;
    this.blankChars = isBlank ? this.blankChars + piece.length : 0;
    this[part] = (this[part] ?? "") + piece;
    this.outputBytes += Buffer.byteLength(piece);
  }
}
