import type { Budget } from "./budget";
import { type Folded, fold } from "./forgiving/fold";

/** The file in which one miss is diagnosed. */
export interface Scene {
  view: string;
  budget: Budget;
  /** The folded file, made when it is first needed. */
  folded(): Folded;
}

/** It pays at once for the few plain passes over the file that every diagnosis makes. */
export function sceneOf(view: string, budget: Budget): Scene {
  budget.spend(view.length);
  let folded: Folded | undefined;
  return {
    view,
    budget,
    folded(): Folded {
      if (!folded) budget.spend(view.length);
      folded ??= fold(view);
      return folded;
    },
  };
}
