import type { Span } from "../text/lines";
import type { Budget } from "./budget";

/** A stretch that shares fewer of its grams is not worth comparing in full. */
const MIN_SHARED = 0.12;
const BUCKET_BITS = 16;
/** The rolling hash shifts by this many bits in all over one gram, which pushes older characters out. */
const HASH_BITS = 32;

/**
 * Slides a stretch as long as the needle over parts of a text, and finds where the two share most grams (short runs
 * of characters). It reads each character once, so its cost does not grow with the needle.
 */
export function densestStretch(text: string, needle: string, reaches: Span[], budget: Budget): Span | null {
  // A long needle shares short grams with any code, and a short one may have no long gram intact.
  const size = needle.length < 4 ? 1 : needle.length < 40 ? 2 : needle.length < 400 ? 4 : 8;
  const wanted = new Int32Array(1 << BUCKET_BITS);
  const needleGrams = gramsOf(needle, { start: 0, end: needle.length }, size);
  addGrams(wanted, needleGrams);

  let best = { shared: 0, start: 0, end: 0 };
  for (const reach of reaches) {
    budget.spend(reach.end - reach.start);
    const { shared, start } = slide(wanted, gramsOf(text, reach, size), needleGrams.length);
    if (shared > best.shared) best = { shared, start: reach.start + start, end: reach.end };
  }
  if (best.shared < MIN_SHARED * needleGrams.length) return null;
  return { start: best.start, end: Math.min(best.end, best.start + needle.length) };
}

/** The bucket of the gram that starts at each offset of a span. */
function gramsOf(text: string, { start, end }: Span, size: number): Uint16Array {
  const grams = new Uint16Array(Math.max(0, end - start - size + 1));
  const shift = HASH_BITS / size;
  let hash = 0;
  for (let at = start; at < end; at += 1) {
    hash = (size === 1 ? 0 : hash << shift) + text.charCodeAt(at);
    if (at - start >= size - 1)
      grams[at - start - size + 1] = Math.imul(hash, 0x9e3779b1) >>> (HASH_BITS - BUCKET_BITS);
  }
  return grams;
}

/** `wanted` counts the needle's grams that the stretch lacks. It is left as it was found. */
function slide(wanted: Int32Array, grams: Uint16Array, width: number): { shared: number; start: number } {
  let [shared, most, start] = [0, 0, 0];
  for (let at = 0; at < grams.length; at += 1) {
    if (at >= width) {
      const leaving = grams[at - width] ?? 0;
      const lacking = wanted[leaving] ?? 0;
      wanted[leaving] = lacking + 1;
      if (lacking >= 0) shared -= 1;
    }
    const entering = grams[at] ?? 0;
    const lacking = wanted[entering] ?? 0;
    wanted[entering] = lacking - 1;
    if (lacking > 0) shared += 1;
    if (shared <= most) continue;
    most = shared;
    start = Math.max(0, at + 1 - width);
  }
  addGrams(wanted, grams.subarray(-width));
  return { shared: most, start };
}

function addGrams(wanted: Int32Array, grams: Uint16Array): void {
  for (let at = 0; at < grams.length; at += 1) {
    const gram = grams[at] ?? 0;
    wanted[gram] = (wanted[gram] ?? 0) + 1;
  }
}
