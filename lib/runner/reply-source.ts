import { hasModel, providerOf } from "../model/endpoint";
import type { Progress } from "../model/question";
import { replyJsonSchema } from "../protocol/reply-json-schema";
import type { Page } from "../research/page";
import { shownWhole } from "../run/prompts/build-prompt";
import { keptActions } from "../run/recovery-policy";
import { lastAttempt, type Prompt, type RunInput, type RunStart, type RunState } from "../run/run-state";
import type { Settings } from "../settings/settings";
import type { Run } from "../traces/trace-of-run";

/** A run that waits for the reply to its prompt. */
export interface Asking {
  state: RunState;
  prompt: Prompt;
  /** Gives the run an input that is not yet the reply. */
  tell: (input: RunInput) => void;
  /** The user asked for this run as a repair of the one before. */
  isRepair?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Where a run's replies come from: a model, the user's chat, or a script. */
export interface ReplySource {
  /** Who a trace says wrote the replies. */
  credits: Pick<Run, "model" | "provider" | "scripted">;
  /** Null where the user brings each reply, so that the run comes to rest at its prompt. */
  reply: ((asking: Asking) => Promise<RunInput>) | null;
}

/** A source that answers one request, and brings along whatever else that request needs. */
export interface ScriptedSource extends ReplySource {
  /** What a stored session calls it. */
  name: string;
  /** The exact message that calls it up. */
  request: string;
  /** Holds for its runs, whatever the user's settings are. */
  start: Partial<RunStart>;
  check?: string;
  /** What a search finds, and what is made of it. */
  research?: { pages: Page[]; reply: string };
}

export const PASTE_SOURCE: ReplySource = { credits: { model: null, provider: "paste", scripted: false }, reply: null };

/** The model that the settings name. With none, the replies are pasted. */
export function configuredSource(settings: Settings): ReplySource {
  if (!hasModel(settings)) return PASTE_SOURCE;
  return {
    credits: { model: settings.llm_model, provider: providerOf(settings), scripted: false },
    reply: (asking) => askForReply(settings, asking),
  };
}

/** A reply to the run's current prompt. */
export function replyInput(state: RunState, text: string): Extract<RunInput, { type: "reply" }> {
  const { prompt } = lastAttempt(state);
  const kept_actions = keptActions(state);
  return {
    type: "reply",
    text,
    ...(state.protocol === 1 && prompt && { shown_whole: shownWhole(prompt) }),
    ...(kept_actions.length > 0 && { kept_actions }),
  };
}

async function askForReply(settings: Settings, { state, prompt, tell, signal, onProgress }: Asking): Promise<RunInput> {
  const { askModel } = await import("../model/ask-model");
  onProgress?.({ text: "", reasoning_chars: 0 });
  const answer = await askModel(settings, {
    messages: prompt.messages,
    schema: { name: `edit_reply_v${state.protocol}`, json: replyJsonSchema(state.protocol) },
    signal,
    onProgress,
    onFormatFallback: (from, to) => tell({ type: "format_fallback", from, to }),
  });
  const { usage } = answer.ok ? answer.value : answer;
  if (signal?.aborted) return { type: "discard", usage };
  if (answer.ok) return { ...replyInput(state, answer.value.text), ...answer.value };
  return { type: "no_reply", code: answer.code, message: answer.message, usage, by_model: answer.by_model };
}
