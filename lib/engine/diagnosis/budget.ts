import { type Folded, fold } from "./forgiving/fold";

/** Work is counted in characters read, which, unlike seconds, give the same diagnosis on every machine. */
const WORK_PER_MISS = 100_000_000;
const WORK_PER_REPLY = 3 * WORK_PER_MISS;

/** Thrown by `spend`, and caught by `within`: it never leaves the diagnosis. */
class OutOfBudget extends Error {}

/** The file in which one miss is diagnosed. */
export interface Scene {
  view: string;
  budget: Budget;
  /** The folded file, made when it is first needed. */
  folded(): Folded;
}

/** The work that the diagnoses of one reply may do, each and together. */
export class Budget {
  private leftForMiss = 0;

  constructor(private leftForReply = WORK_PER_REPLY) {}

  /** The result of one diagnosis in a file, or null if it runs out of budget. */
  within<T>(view: string, diagnose: (scene: Scene) => T): T | null {
    if (this.leftForReply <= 0) return null;
    this.leftForMiss = Math.min(WORK_PER_MISS, this.leftForReply);
    let known: Folded | undefined;
    const folded = (): Folded => {
      if (!known) this.spend(view.length);
      known ??= fold(view);
      return known;
    };
    try {
      // Every diagnosis makes a few plain passes over the file.
      this.spend(view.length);
      return diagnose({ view, budget: this, folded });
    } catch (error) {
      if (error instanceof OutOfBudget) return null;
      throw error;
    }
  }

  /** Called before the work that it pays for. */
  spend(work: number): void {
    this.leftForReply -= Math.min(work, this.leftForMiss);
    this.leftForMiss -= work;
    if (this.leftForMiss < 0) throw new OutOfBudget();
  }

  /** Whether there is room for work that would add to a diagnosis, but is not worth losing it for. */
  affords(work: number): boolean {
    return work <= this.leftForMiss;
  }
}
