/** What the rules of an edit need of a text that is kept in chunks. Each method answers as a string's would. */
export interface ChunkedView {
  readonly length: number;
  slice(start?: number, end?: number): string;
  charAt(offset: number): string;
  indexOf(newline: "\n", from: number): number;
  lastIndexOf(newline: "\n", from: number): number;
  /** As the function `findAll`. */
  findAll(needle: string, limit: number): number[];
}

/** A file as matching sees it. An empty one is always a string. `slice()` gives all of it, at the cost of a copy. */
export type View = string | ChunkedView;
