import { type FileText, spliceText, withRaw } from "../text/file-text";
import { findAll } from "../text/find-all";
import { lineEnd, type Span } from "../text/lines";
import type { ChunkedView } from "../text/view";

/** Whole lines of a file. Only the file's last chunk may lack a final newline. */
interface Chunk extends FileText {
  /** A Bloom filter of the n-grams in the view. It is made at the first search. */
  ngrams?: Uint8Array;
}

const NGRAM_CHARS = 4;
const HASH_BITS = 15;

/** A file in chunks, so that an edit copies only those that it changes, and searches only those that may match. */
export class ChunkedText implements ChunkedView {
  private readonly chunks: Chunk[];
  /** The offset of each chunk, and then the length of the whole. */
  private starts: number[] = [];
  private whole: string | undefined;

  constructor(
    raw: string,
    private readonly chunkChars: number,
  ) {
    this.chunks = this.cut(raw);
    this.measure();
  }

  get length(): number {
    return this.startOf(this.chunks.length);
  }

  /** The text with each line's own ending. */
  get raw(): string {
    return joined(this.chunks, "raw");
  }

  slice(start = 0, end = this.length): string {
    if (start === 0 && end >= this.length) {
      this.whole ??= joined(this.chunks, "view");
      return this.whole;
    }
    let text = "";
    for (let index = this.indexAt(start); index < this.chunks.length && this.startOf(index) < end; index += 1) {
      text += this.viewOf(index).slice(Math.max(0, start - this.startOf(index)), end - this.startOf(index));
    }
    return text;
  }

  charAt(offset: number): string {
    const index = this.indexAt(offset);
    return this.viewOf(index).charAt(offset - this.startOf(index));
  }

  indexOf(newline: "\n", from: number): number {
    const index = this.indexAt(from);
    const found = this.viewOf(index).indexOf(newline, from - this.startOf(index));
    return found < 0 ? -1 : this.startOf(index) + found;
  }

  lastIndexOf(newline: "\n", from: number): number {
    const index = this.indexAt(from);
    // Where the chunk has none, this is the end of the chunk before it.
    return this.startOf(index) + this.viewOf(index).lastIndexOf(newline, from - this.startOf(index));
  }

  /** Each line of a match lies within one chunk, so a chunk that lacks an n-gram of the longest line is passed over. */
  findAll(needle: string, limit: number): number[] {
    const line = needle.split("\n").reduce((longest, each) => (each.length > longest.length ? each : longest));
    const lead = needle.indexOf(line);
    const hashes: number[] = [];
    forEachNgram(line, (hash) => hashes.push(hash));

    const found: number[] = [];
    let searched = 0;
    for (const [index, chunk] of this.chunks.entries()) {
      const end = this.startOf(index + 1) - lead;
      if (end <= searched || !mayHold(chunk, hashes)) continue;
      const from = Math.max(searched, this.startOf(index) - lead);
      searched = Math.max(end, from + needle.length);
      const text = this.slice(from, searched + needle.length - 1);
      for (const at of findAll(text, needle, limit - found.length)) found.push(from + at);
      if (found.length >= limit) break;
    }
    return found;
  }

  /** As `spliceText`. */
  splice(spans: Span[], replacement: string): void {
    // From the end, so that the offsets and indexes that are still needed don't move.
    for (const { first, last, within } of this.stretchesOf(spans).reverse()) {
      const old = this.chunks.slice(first, last + 1);
      const offset = this.startOf(first);
      const own = within.map(({ start, end }) => ({ start: start - offset, end: end - offset }));
      const fresh = spliceText({ bom: "", raw: joined(old, "raw"), view: joined(old, "view") }, own, replacement);
      this.chunks.splice(
        first,
        old.length,
        ...(fresh.raw.length > 2 * this.chunkChars ? this.cut(fresh.raw) : [fresh]),
      );
    }
    this.measure();
  }

  /** The runs of chunks that these spans touch, each with its spans. */
  private stretchesOf(spans: Span[]): { first: number; last: number; within: Span[] }[] {
    const stretches: { first: number; last: number; within: Span[] }[] = [];
    for (const span of spans) {
      // A last line with no ending takes that of the line above, so the last chunk never stands alone.
      const first = Math.max(0, Math.min(this.indexAt(span.start), this.chunks.length - 2));
      const last = this.indexAt(span.end);
      const previous = stretches.at(-1);
      if (previous && first <= previous.last) {
        previous.last = last;
        previous.within.push(span);
      } else stretches.push({ first, last, within: [span] });
    }
    return stretches;
  }

  private cut(raw: string): Chunk[] {
    const chunks: Chunk[] = [];
    for (let start = 0; start < raw.length; ) {
      const end = lineEnd(raw, start + this.chunkChars) + 1;
      chunks.push(withRaw("", raw.slice(start, end)));
      start = end;
    }
    return chunks;
  }

  private measure(): void {
    this.whole = undefined;
    this.starts = [0];
    for (const { view } of this.chunks) this.starts.push(this.startOf(this.starts.length - 1) + view.length);
  }

  /** The index of the chunk that holds an offset, or of the nearest one. */
  private indexAt(offset: number): number {
    let [low, high] = [0, this.chunks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private startOf(index: number): number {
    return this.starts[index] ?? 0;
  }

  private viewOf(index: number): string {
    return this.chunks[index]?.view ?? "";
  }
}

/** Unlike `join`, `+` copies nothing until the result is read. */
function joined(chunks: Chunk[], form: "raw" | "view"): string {
  return chunks.reduce((text, chunk) => text + chunk[form], "");
}

/** False only if the chunk surely lacks one of the n-grams with these hashes. */
function mayHold(chunk: Chunk, hashes: number[]): boolean {
  chunk.ngrams ??= bloomFilterOf(chunk.view);
  const { ngrams } = chunk;
  return hashes.every((hash) => (ngrams[hash >> 3] ?? 0) & (1 << (hash & 7)));
}

function bloomFilterOf(text: string): Uint8Array {
  const ngrams = new Uint8Array(2 ** HASH_BITS / 8);
  forEachNgram(text, (hash) => {
    ngrams[hash >> 3] = (ngrams[hash >> 3] ?? 0) | (1 << (hash & 7));
  });
  return ngrams;
}

function forEachNgram(text: string, visit: (hash: number) => void): void {
  let run = 0;
  for (let at = 0; at < text.length; at += 1) {
    // Each shift pushes the oldest character out of the 32 bits.
    run = (run << (32 / NGRAM_CHARS)) ^ text.charCodeAt(at);
    if (at >= NGRAM_CHARS - 1) visit(Math.imul(run, 0x9e3779b1) >>> (32 - HASH_BITS));
  }
}
