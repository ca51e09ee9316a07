import * as z from "zod";
import type { Usage } from "../protocol/usage";

/** What a million tokens cost, in whichever currency the user gave for all of their models. */
export const pricesSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache_read: z.number().optional(),
  cache_write: z.number().optional(),
});

export type Prices = z.infer<typeof pricesSchema>;

/** Where the user gave no price for the cache, a read costs a tenth of the input's and a write 1.25 times. */
export function withCachePrices({ input, output, cache_read, cache_write }: Prices): Required<Prices> {
  // Unrounded, a tenth of 3 is 0.30000000000000004.
  const times = (factor: number): number => Number((input * factor).toPrecision(12));
  return { input, output, cache_read: cache_read ?? times(0.1), cache_write: cache_write ?? times(1.25) };
}

export function costOf(usage: Usage, prices: Prices): number {
  const { input, output, cache_read, cache_write } = withCachePrices(prices);
  const { input_tokens, output_tokens, cached_tokens: read = 0, cache_write_tokens: written = 0 } = usage;
  const plain = Math.max(0, input_tokens - read - written);
  return (plain * input + read * cache_read + written * cache_write + output_tokens * output) / 1e6;
}

/** "3 in, 15 out, 0.3 cache read, 3.75 cache write" */
export function describePrices(prices: Prices): string {
  const { input, output, cache_read, cache_write } = withCachePrices(prices);
  return `${input} in, ${output} out, ${cache_read} cache read, ${cache_write} cache write`;
}

/** "12.35", "0.0042" */
export function formatCost(cost: number): string {
  return cost >= 0.1 || cost === 0 ? cost.toFixed(2) : cost.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}
