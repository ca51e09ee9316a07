import type { Message } from "../run/run-state";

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
  messages: Message[];
  schema: { name: string; json: Record<string, unknown> } | null;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onFormatFallback?: (from: ResponseFormat, to: ResponseFormat) => void;
}
