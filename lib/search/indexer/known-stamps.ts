import { NO_STAMP } from "./stat-files";

/** The stamps in the index, nine bytes each, and which of them a scan has met. A stamp covers its file's name too. */
export class KnownStamps {
  readonly #sorted: Float64Array;
  readonly #met: Uint8Array;

  constructor(stamps: Float64Array) {
    this.#sorted = stamps.sort();
    this.#met = new Uint8Array(stamps.length);
  }

  /** Notes that a file has this stamp now, and says whether the index has it so. */
  meet(stamp: number): boolean {
    if (stamp === NO_STAMP) return false;
    const first = this.#firstAtLeast(stamp);
    for (let at = first; this.#sorted[at] === stamp; at++) this.#met[at] = 1;
    return this.#sorted[first] === stamp;
  }

  wasMet(stamp: number): boolean {
    const at = this.#firstAtLeast(stamp);
    return this.#sorted[at] === stamp && this.#met[at] === 1;
  }

  /** The number of rows whose files have changed or gone. */
  countUnmet(): number {
    return this.#met.reduce((unmet, met) => unmet - met, this.#met.length);
  }

  #firstAtLeast(stamp: number): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] ?? 0) < stamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
