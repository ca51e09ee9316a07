import type { ContextReport } from "../context/context-report";
import type { Turn } from "./history-text";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

/** Which rules a prompt had: their name, and the start of their hash. */
export interface PromptMark {
  name: string;
  digest: string;
}

/** What a run's prompts are made of beside its context, so that it can be asked again. */
export interface PromptBasis {
  rules: PromptMark;
  history: Turn[];
  remark: string | null;
}

export interface Prompt {
  /** The whole prompt, which needs no earlier one. */
  messages: Message[];
  /** For copy and paste: only what the user's chat has not seen. Null where that is all of it. */
  news: string | null;
  /** The digests of its blocks, so that the next prompt can tell what is new. */
  digests: string[];
  report: ContextReport;
  /** Only on the first prompt of a session's run. */
  basis?: PromptBasis;
}
