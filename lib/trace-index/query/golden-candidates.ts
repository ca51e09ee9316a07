import type { Result } from "../../protocol/result";
import { type Filter, not, termOf } from "../../query/filter";
import type { Workspace } from "../../workspace/workspace";
import { searchIndex } from "./read-index";
import { idsOf } from "./search-traces";
import { loadRows, type TraceRow } from "./trace-rows";
import { MET_ERROR } from "./trace-set";

/** The ids of a query's traces that can be saved as goldens, oldest first, which is how goldens are numbered. */
export interface GoldenCandidates {
  all: string[];
  /** One for each code and cause that any attempt met. One trace may stand for several. */
  distinct: string[];
}

export function goldenCandidates(ws: Workspace, filter: Filter): Promise<Result<GoldenCandidates>> {
  return searchIndex(ws, (search) => {
    const savable = search.find(filter).where(not(termOf("outcome", "running")), not(termOf("mode", "online")));
    const best = new Map<string, TraceRow>();
    for (const row of loadRows(search, idsOf(savable.where(MET_ERROR)))) {
      for (const { code, cause } of row.failures) {
        const current = best.get(`${code} ${cause}`);
        if (!current || scoreOf(row) > scoreOf(current)) best.set(`${code} ${cause}`, row);
      }
    }
    const chosen = new Set([...best.values()].map(({ trace_id }) => trace_id));
    const all = idsOf(savable).reverse();
    return { all, distinct: all.filter((id) => chosen.has(id)) };
  });
}

/** One that has a golden needs no second. One that can't be replayed would only give a static fixture. */
function scoreOf({ golden, replayable }: TraceRow): number {
  return golden ? 2 : Number(replayable);
}
