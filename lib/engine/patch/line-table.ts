/**
 * The lines of a text that is empty or ends with a newline. A patch reads few of them, so only their offsets are kept,
 * and only as far as they were asked for.
 */
export class LineTable {
  private readonly starts = [0];

  constructor(readonly text: string) {}

  get length(): number {
    this.startOf(Number.POSITIVE_INFINITY);
    return this.starts.length - 1;
  }

  /** The offset of the line with this index, or the text's length for any past the last. */
  startOf(index: number): number {
    const { text, starts } = this;
    for (let start = starts.at(-1) ?? 0; starts.length <= index && start < text.length; ) {
      start = text.indexOf("\n", start) + 1;
      starts.push(start);
    }
    return starts[index] ?? text.length;
  }

  /** A line without its newline, if there is one with this index. */
  line(index: number): string | undefined {
    if (index < 0 || this.startOf(index) === this.text.length) return undefined;
    return this.text.slice(this.startOf(index), this.startOf(index + 1) - 1);
  }

  forEach(visit: (line: string, index: number) => void): void {
    for (let index = 0, { length } = this; index < length; index += 1) visit(this.line(index) ?? "", index);
  }
}
