import type { ContextReport } from "../context/context-report";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface Prompt {
  /** The whole prompt, which needs no earlier one. */
  messages: Message[];
  /** For copy and paste: only what the user's chat has not seen. Null where that is all of it. */
  news: string | null;
  /** The digests of its blocks, so that the next prompt can tell what is new. */
  digests: string[];
  report: ContextReport;
}
