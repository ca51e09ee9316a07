import { isRecord } from "./is-record";

const CHARS_PER_TOKEN = 4;

/** What a model's call cost, in tokens. A part that is zero, or that the provider does not count, is left out. */
export interface Usage {
  /** The whole prompt, cached or not. */
  input_tokens: number;
  /** All that the model wrote, its reasoning included. */
  output_tokens: number;
  /** The part of the input that the provider read from its cache. */
  cached_tokens?: number;
  /** The part of the input that the provider wrote to its cache, which costs extra. */
  cache_write_tokens?: number;
  /** The part of the output that went on reasoning. */
  reasoning_tokens?: number;
}

/** The sum of those that are known; null if none is. */
export function totalUsage(usages: readonly (Usage | null | undefined)[]): Usage | null {
  const known = usages.filter((usage) => usage != null);
  if (known.length === 0) return null;
  return usageBy((field) => known.reduce((total, usage) => total + (usage[field] ?? 0), 0));
}

/** For two reports on one call, each of which may lack what the other has: the larger of each count. */
export function mergeUsage(first: Usage | null, second: Usage | null): Usage | null {
  return first && second ? usageBy((field) => Math.max(first[field] ?? 0, second[field] ?? 0)) : (first ?? second);
}

function usageBy(countOf: (field: keyof Usage) => number): Usage {
  return usageOf(countOf("input_tokens"), countOf("output_tokens"), {
    cached: countOf("cached_tokens"),
    cacheWrite: countOf("cache_write_tokens"),
    reasoning: countOf("reasoning_tokens"),
  });
}

/** `input` and `output` are totals, which include the `parts`. */
export function usageOf(
  input: number,
  output: number,
  { cached, cacheWrite, reasoning }: Partial<Record<"cached" | "cacheWrite" | "reasoning", number>> = {},
): Usage {
  return {
    input_tokens: input,
    output_tokens: output,
    ...(cached ? { cached_tokens: cached } : {}),
    ...(cacheWrite ? { cache_write_tokens: cacheWrite } : {}),
    ...(reasoning ? { reasoning_tokens: reasoning } : {}),
  };
}

export function promptChars({ messages }: { messages: readonly { content: string }[] }): number {
  return messages.reduce((sum, { content }) => sum + content.length, 0);
}

/** A guess from the lengths of the texts, for a call that is still to come or that nobody counted. */
export function estimateUsage(promptChars: number, replyChars: number): Usage {
  return usageOf(Math.ceil(promptChars / CHARS_PER_TOKEN), Math.ceil(replyChars / CHARS_PER_TOKEN));
}

/**
 * Reads a usage object as a provider or a log gives it: ours, Anthropic's, Gemini's, or that of chat completions or
 * Responses. Null if it counts neither input nor output.
 */
export function parseUsage(given: unknown): Usage | null {
  if (!isRecord(given)) return null;
  const inputParts = given.prompt_tokens_details ?? given.input_tokens_details;
  const outputParts = given.completion_tokens_details ?? given.output_tokens_details;
  const prompt = countIn(given, "prompt_tokens", "promptTokenCount");
  const input = countIn(given, "input_tokens");
  const written = countIn(given, "completion_tokens", "output_tokens", "candidatesTokenCount");
  if ((prompt ?? input ?? written) === undefined) return null;

  // Anthropic's `input_tokens` leaves these two out. Everybody else's count of the prompt includes what was cached.
  const read = countIn(given, "cache_read_input_tokens") ?? 0;
  const created = countIn(given, "cache_creation_input_tokens") ?? 0;
  const wholeInput = prompt ?? (input ?? 0) + read + created;
  // Gemini counts its thinking only in the total.
  const output = Math.max(written ?? 0, (countIn(given, "total_tokens", "totalTokenCount") ?? 0) - wholeInput);
  return usageOf(wholeInput, output, {
    cached:
      read ||
      countIn(inputParts, "cached_tokens") ||
      countIn(given, "cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens", "cachedContentTokenCount"),
    cacheWrite: created || countIn(inputParts, "cache_write_tokens") || countIn(given, "cache_write_tokens"),
    reasoning:
      countIn(outputParts, "reasoning_tokens", "thinking_tokens") ||
      countIn(given, "reasoning_tokens", "reasoning_output_tokens") ||
      output - (written ?? output),
  });
}

/** The first of these fields that holds a count. */
function countIn(fields: unknown, ...names: string[]): number | undefined {
  const values = isRecord(fields) ? names.map((name) => fields[name]) : [];
  return values.find((value): value is number => Number.isFinite(value) && Number(value) >= 0);
}
