import { countNewlines } from "../text/lines";

/** The lines of a text that is empty or ends with a newline. It keeps only their offsets, as a patch reads few of them. */
export class LineTable {
  readonly length: number;
  private readonly starts: Uint32Array;

  constructor(readonly text: string) {
    this.length = countNewlines(text);
    this.starts = new Uint32Array(this.length + 1);
    for (let index = 1, start = 0; index <= this.length; index += 1) {
      start = text.indexOf("\n", start) + 1;
      this.starts[index] = start;
    }
  }

  /** The offset of the line with this index, or the text's length for the one after the last. */
  startOf(index: number): number {
    return this.starts[index] ?? this.text.length;
  }

  /** A line without its newline, if there is one with this index. */
  line(index: number): string | undefined {
    if (index < 0 || index >= this.length) return undefined;
    return this.text.slice(this.startOf(index), this.startOf(index + 1) - 1);
  }

  forEach(visit: (line: string, index: number) => void): void {
    for (let index = 0; index < this.length; index += 1) visit(this.line(index) ?? "", index);
  }
}
