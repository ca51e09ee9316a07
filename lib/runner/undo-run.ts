import type { Result } from "../protocol/result";
import { readTrace } from "../traces/read-trace";
import { writeTrace } from "../traces/recorder";
import { type Direction, type Reversal, reverseLast } from "../workspace/transaction/undo";
import type { Workspace } from "../workspace/workspace";

export type { Direction };

/** Undoes or redoes the latest change, and notes that in its trace. With an `id`, only that change will do. */
export async function stepHistory(workspace: Workspace, direction: Direction, id?: string): Promise<Result<Reversal>> {
  const stepped = await reverseLast(workspace, direction, id);
  if (!stepped.ok) return stepped;

  // The files have changed either way: a trace that is gone, or can't be written, does not make this a failure.
  const stored = readTrace(workspace, stepped.value.id);
  if (stored.ok && !stored.value.foreign) {
    const { trace } = stored.value;
    const at = new Date().toISOString();
    const events = [...trace.events, { at, event: direction === "undo" ? "UNDO" : "REDO" }];
    writeTrace(workspace, { ...trace, undone_at: direction === "undo" ? at : null, events });
  }
  return stepped;
}
