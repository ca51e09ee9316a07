import type { Refusal } from "../protocol/result";
import type { Usage } from "../protocol/usage";

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

/** How firmly the server is asked for JSON, from the firmest down. */
export type ResponseFormat = "json_schema" | "json_object" | "none";

export interface Progress {
  /** All of the reply so far. */
  text: string;
  reasoning_chars: number;
  /** Present once the model is known to be thinking: its reasoning so far, which it may keep to itself. */
  reasoning?: string;
}

export interface Question {
  /** Sent as they are. With a schema, they must say "JSON" and give the shape: not every server enforces one. */
  messages: ChatMessage[];
  schema: { name: string; json: Record<string, unknown> } | null;
  /** In place of the configured model. */
  model?: string | null;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onFormatFallback?: (from: ResponseFormat, to: ResponseFormat) => void;
}

export interface ModelAnswer {
  /** As the model wrote it, with any inline `<think>` block. */
  text: string;
  usage: Usage | null;
  warnings: string[];
}

/** Why there is no reply to use. */
export interface NoAnswer extends Refusal {
  /** What it cost all the same, as far as the server said. */
  usage: Usage | null;
  /** The model's reply was cut off, empty or a refusal. Otherwise the network, the server or the account is at fault. */
  by_model: boolean;
}
