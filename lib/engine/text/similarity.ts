/** How alike two texts are, from 0 to 1: the share of their characters that both have, in the same order. */
export function similarity(a: string, b: string): number {
  return a === b ? 1 : (2 * commonLength(a, b)) / (a.length + b.length);
}

/** The length of the longest common subsequence, 32 characters at a time (Crochemore's bit-vector method). */
export function commonLength(a: string, b: string): number {
  const words = (a.length + 31) >>> 5;
  const masks = new Map<number, Int32Array>();
  for (let at = 0; at < a.length; at += 1) {
    const mask = masks.get(a.charCodeAt(at)) ?? new Int32Array(words);
    mask[at >>> 5] = (mask[at >>> 5] ?? 0) | (1 << (at & 31));
    masks.set(a.charCodeAt(at), mask);
  }
  const row = new Int32Array(words).fill(-1);
  for (let at = 0; at < b.length; at += 1) {
    const mask = masks.get(b.charCodeAt(at));
    if (!mask) continue;
    for (let word = 0, carry = 0; word < words; word += 1) {
      const bits = row[word] ?? 0;
      const matched = bits & (mask[word] ?? 0);
      const sum = (bits + matched + carry) | 0;
      carry = (matched | (bits & ~sum)) >>> 31;
      row[word] = sum | (bits & ~matched);
    }
  }
  let common = 0;
  for (let at = 0; at < a.length; at += 1) common += ~((row[at >>> 5] ?? 0) >>> (at & 31)) & 1;
  return common;
}

/** How many items, or characters, two sequences both start with; and how many of the rest they both end with. */
export function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head += 1;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail += 1;
  return [head, tail];
}

/** The items that are left once each of `others` has cancelled the first one like it. */
export function surplusOf<Item>(items: Item[], others: Item[], keyOf = (item: Item): unknown => item): Item[] {
  const counts = new Map<unknown, number>();
  for (const other of others) counts.set(keyOf(other), (counts.get(keyOf(other)) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}
