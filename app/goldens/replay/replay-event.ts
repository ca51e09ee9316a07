import type { Replayed, ReplayVerdict } from "@/lib/goldens/replay/replay-verdicts";
import type { Problem } from "@/lib/protocol/result";

/** What the page is told while traces are replayed. The stream ends with a problem, or when `done` reaches `total`. */
export type ReplayEvent =
  | { type: "indexing"; done: number; total: number }
  | ({ type: "problem" } & Problem)
  | {
      type: "replaying";
      done: number;
      total: number;
      counts: Record<ReplayVerdict, number>;
      /** Those since the last event that are to be listed. */
      replayed: Replayed[];
    };
