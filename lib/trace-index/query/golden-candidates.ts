import { messageOf, type Result, refuse, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import type { Workspace } from "../../workspace/workspace";
import { streamRows } from "./search-traces";
import type { TraceRow } from "./trace-rows";

/** The ids of a query's traces that can be saved as goldens, oldest first, which is how goldens are numbered. */
export interface GoldenCandidates {
  all: string[];
  /** One for each code and cause that any attempt met. One trace may stand for several. */
  distinct: string[];
}

export async function goldenCandidates(ws: Workspace, filter: Filter): Promise<Result<GoldenCandidates>> {
  const all: string[] = [];
  const best = new Map<string, TraceRow>();
  try {
    for await (const row of streamRows(ws, filter)) {
      if (row.outcome === "running" || row.mode === "online") continue;
      all.push(row.trace_id);
      for (const { code, cause } of row.failures) {
        const current = best.get(`${code} ${cause}`);
        if (!current || scoreOf(row) > scoreOf(current)) best.set(`${code} ${cause}`, row);
      }
    }
  } catch (error) {
    return refuse("ERR_IO", messageOf(error));
  }
  const chosen = new Set([...best.values()].map(({ trace_id }) => trace_id));
  return succeed({ all: all.toReversed(), distinct: all.filter((id) => chosen.has(id)).reverse() });
}

/** One that has a golden needs no second. One that can't be replayed would only give a static fixture. */
function scoreOf({ golden, replayable }: TraceRow): number {
  return golden ? 2 : Number(replayable);
}
