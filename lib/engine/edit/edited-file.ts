import { type FileText, fileTextOf, spliceText, withRaw } from "../text/file-text";
import { findAll } from "../text/find-all";
import { lineEnd, type Span } from "../text/lines";
import { ReplacedText } from "./replaced-text";

/** Whole lines of a file. Only the file's last chunk may lack a final newline. */
interface Chunk extends FileText {
  /** A Bloom filter of the n-grams in the view. It is made at the first search. */
  ngrams?: Uint8Array;
}

/** Cutting a file into chunks costs about as much as a few edits of the whole, and a small file gains nothing. */
const CUTTING = { afterEdits: 4, fromChars: 64_000, chunkChars: 8000 };
const NGRAM_CHARS = 4;
const HASH_BITS = 15;

/**
 * A file while edits run on it, one after another. A large one that gets many is cut into chunks on the way, so that
 * an edit searches only those that may match, and copies only those that it changes.
 */
export class EditedFile {
  private readonly bom: string;
  private chunks: Chunk[];
  private chunkChars = Number.POSITIVE_INFINITY;
  private edits = 0;
  private whole: string | undefined;
  /** What each `replace_all` so far has written, where it now lies. */
  readonly replaced = new ReplacedText();

  constructor(
    text: string,
    private readonly cutting = CUTTING,
  ) {
    const file = fileTextOf(text);
    this.bom = file.bom;
    this.chunks = [file];
  }

  /** The whole file, with its BOM and endings. */
  get text(): string {
    return this.bom + joined(this.chunks, "raw");
  }

  /** The whole file as matching sees it. */
  get view(): string {
    this.whole ??= joined(this.chunks, "view");
    return this.whole;
  }

  /** Whole lines of the view that hold every match of the needles, and `margin` more on each side; and all above them. */
  partAround(needles: string[], margin: number): { above: string; view: string } {
    this.edits += 1;
    const { afterEdits, fromChars, chunkChars } = this.cutting;
    if (this.chunks.length === 1 && this.edits > afterEdits && this.view.length >= fromChars) {
      this.chunkChars = chunkChars;
      this.chunks = this.cut(joined(this.chunks, "raw"));
    }
    const { chunks } = this;
    const holders = chunks.length > 1 ? needles.flatMap((needle) => holdersOf(chunks, needle)) : [];
    if (holders.length === 0) return { above: "", view: this.view };
    let [first, last] = [Math.min(...holders), Math.max(...holders)];
    for (let left = margin; left > 0 && first > 0; ) left -= chunks[--first]?.view.length ?? 0;
    for (let left = margin; left > 0 && last < chunks.length; ) left -= chunks[++last]?.view.length ?? 0;
    return { above: joined(chunks.slice(0, first), "view"), view: joined(chunks.slice(first, last + 1), "view") };
  }

  /** As `spliceText`. */
  splice(spans: Span[], replacement: string): void {
    this.replaced.shift(spans, replacement.length);
    const chunks: Chunk[] = [];
    let [first, start, end, from, to] = [0, 0, 0, 0, 0];
    for (const [index, chunk] of this.chunks.entries()) {
      const next = this.chunks[index + 1];
      end += chunk.view.length;
      while (to < spans.length && (!next || (spans[to]?.start ?? 0) < end)) to += 1;
      // A chunk goes with the next if it loses its final newline, or if that one needs to see how its lines end.
      if (next && ((spans[to - 1]?.end ?? 0) >= end || !next.view.includes("\n"))) continue;
      if (from === to && first === index) chunks.push(chunk);
      else {
        const run = this.chunks.slice(first, index + 1);
        const own = spans.slice(from, to).map((span) => ({ start: span.start - start, end: span.end - start }));
        const fresh = spliceText({ bom: "", raw: joined(run, "raw"), view: joined(run, "view") }, own, replacement);
        chunks.push(...(fresh.raw.length > 2 * this.chunkChars ? this.cut(fresh.raw) : [fresh]));
      }
      [first, start, from] = [index + 1, end, to];
    }
    [this.chunks, this.whole] = [chunks, undefined];
  }

  private cut(raw: string): Chunk[] {
    const chunks: Chunk[] = [];
    for (let start = 0, end = 0; start < raw.length; start = end) {
      end = lineEnd(raw, start + this.chunkChars) + 1;
      chunks.push(withRaw("", raw.slice(start, end)));
    }
    return chunks;
  }
}

/** Unlike `join`, `+` copies nothing until the result is read. */
function joined(chunks: Chunk[], form: "raw" | "view"): string {
  return chunks.reduce((text, chunk) => text + chunk[form], "");
}

/** The indexes of the chunks that have a needle's longest line. Each line of a match lies within one chunk. */
function holdersOf(chunks: Chunk[], needle: string): number[] {
  const line = needle.split("\n").reduce((longest, each) => (each.length > longest.length ? each : longest));
  const hashes: number[] = [];
  forEachNgram(line, (hash) => hashes.push(hash));
  const holders: number[] = [];
  chunks.forEach((chunk, index) => {
    chunk.ngrams ??= bloomFilterOf(chunk.view);
    const { ngrams, view } = chunk;
    const mayHold = hashes.every((hash) => (ngrams[hash >> 3] ?? 0) & (1 << (hash & 7)));
    if (mayHold && findAll(view, line || "\n", 1).length > 0) holders.push(index);
  });
  return holders;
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
