import type { Settings } from "../../settings/settings";
import type { Completion } from "../completion";
import type { ChatMessage, Question, ResponseFormat } from "../question";

/** What one request is to hold. Whatever is null, false or `none` here is left out of it. */
export interface Call {
  model: string;
  messages: ChatMessage[];
  schema: Question["schema"];
  format: ResponseFormat;
  maxTokens: number | null;
  /** Chat completions have two names for the limit. */
  tokenField: "max_tokens" | "max_completion_tokens";
  temperature: number | null;
  effort: Settings["llm_effort"];
  /** Ask to see the reasoning, or a summary of it. */
  showsReasoning: boolean;
  caches: boolean;
  /** Mark each earlier reply as a final answer. */
  phases: boolean;
  stream: boolean;
  streamUsage: boolean;
}

/** One wire format. Retries, time-outs and the key's safety are the same for all, and are not its business. */
export interface ModelApi {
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

/** The native APIs take the system's text apart from the turns. */
export function splitMessages(messages: ChatMessage[]): {
  system: string;
  turns: { role: "user" | "assistant"; content: string }[];
} {
  return {
    system: messages.flatMap(({ role, content }) => (role === "system" ? [content] : [])).join("\n\n"),
    turns: messages.flatMap(({ role, content }) => (role === "system" ? [] : [{ role, content }])),
  };
}
