/**
 * The lines of a text that is empty or ends with a newline. A patch reads few of them, so only their offsets are kept,
 * and only as far as they were asked for.
 */
export class LineTable {
  private starts = new Uint32Array(4096);
  /** The index of the last line whose start is known. */
  private known = 0;

  constructor(readonly text: string) {}

  get length(): number {
    this.startOf(Number.POSITIVE_INFINITY);
    return this.known;
  }

  /** The offset of the line with this index, or the text's length for any past the last. */
  startOf(index: number): number {
    let { text, starts, known } = this;
    for (let start = starts[known] ?? 0; known < index && start < text.length; ) {
      known += 1;
      if (known === starts.length) starts = doubled(starts);
      start = text.indexOf("\n", start) + 1;
      starts[known] = start;
    }
    this.starts = starts;
    this.known = known;
    return index <= known ? (starts[index] ?? 0) : text.length;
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

function doubled(numbers: Uint32Array): Uint32Array<ArrayBuffer> {
  const larger = new Uint32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}
