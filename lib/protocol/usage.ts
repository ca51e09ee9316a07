/** What a model's call cost, in tokens. */
export interface Usage {
  input_tokens: number;
  output_tokens: number;
  /** The part of the input that the provider read from its cache. */
  cached_tokens?: number;
  /** The part of the output that went on reasoning. */
  reasoning_tokens?: number;
}

/** The sum of those that are known; null if none is. */
export function totalUsage(usages: readonly (Usage | null)[]): Usage | null {
  const known = usages.filter((usage) => usage !== null);
  if (known.length === 0) return null;
  const sum = (field: keyof Usage): number => known.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  return usageOf(sum("input_tokens"), sum("output_tokens"), sum("cached_tokens"), sum("reasoning_tokens"));
}

/** Leaves out the parts that are zero, or that the provider does not count. */
export function usageOf(input: number, output: number, cached?: number | null, reasoning?: number | null): Usage {
  return {
    input_tokens: input,
    output_tokens: output,
    ...(cached ? { cached_tokens: cached } : {}),
    ...(reasoning ? { reasoning_tokens: reasoning } : {}),
  };
}
