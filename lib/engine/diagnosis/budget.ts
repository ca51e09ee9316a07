/** A step is about one character read. Steps, unlike seconds, give the same diagnosis on every machine. */
const STEPS_PER_MISS = 100_000_000;
const STEPS_PER_REPLY = 3 * STEPS_PER_MISS;

/** Thrown by `spend`, and caught by `within`: it never leaves the diagnosis. */
class OutOfSteps extends Error {}

/** The work that the diagnoses of one reply may do, each and together. */
export class Budget {
  private leftForReply = STEPS_PER_REPLY;
  private leftForMiss = 0;

  /** The result of one diagnosis, or null if it runs out of steps. */
  within<T>(diagnose: () => T): T | null {
    if (this.leftForReply <= 0) return null;
    this.leftForMiss = Math.min(STEPS_PER_MISS, this.leftForReply);
    try {
      return diagnose();
    } catch (error) {
      if (error instanceof OutOfSteps) return null;
      throw error;
    }
  }

  /** Called before the work that it pays for. */
  spend(steps: number): void {
    this.leftForReply -= Math.min(steps, this.leftForMiss);
    this.leftForMiss -= steps;
    if (this.leftForMiss < 0) throw new OutOfSteps();
  }

  /** Whether there is room for work that would add to a diagnosis, but is not worth losing it for. */
  affords(steps: number): boolean {
    return steps <= this.leftForMiss;
  }
}
