import sql from "sql-template-tag";
import type { Result } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import type { Workspace } from "../../workspace/workspace";
import type { FacetTerm } from "./profiles";
import { readIndex, selectRows } from "./read-index";
import { annotationsOf, selectedCondition, selectionOf } from "./selection";

/** A number of units that have the same counts. */
export interface UnitCounts {
  counts: number[];
  units: number;
}

/**
 * Counts the traces that match `filter` by independent unit: their session, else their request, else the trace alone.
 * `counts[i]` is how many of a unit's traces also match `parts[i]`. It reads every trace that matches.
 */
export function countBySession(
  ws: Workspace,
  filter: Filter,
  parts: FacetTerm[][],
  now: number = Date.now(),
): Promise<Result<UnitCounts[]>> {
  const selection = selectionOf(filter, now, annotationsOf(ws));
  return readIndex(ws, async (reader) => {
    const { profiles } = reader;
    const rows = await selectRows<[profiles: number[], units: number]>(
      reader,
      "json(members), units",
      sql`
        SELECT members, count(*) AS units FROM (
          SELECT json_group_array(profile_id) AS members FROM traces WHERE ${selectedCondition(selection, profiles)}
          GROUP BY coalesce('session ' || session_id, request_digest, id)
        ) GROUP BY members`,
    );
    const sets = parts.map((terms) => profiles.matching(terms));
    const folded = new Map<string, UnitCounts>();
    for (const [members, units] of rows) {
      const counts = sets.map((set) => members.reduce((count, id) => count + (set[id] ?? 0), 0));
      folded.set(counts.join(), { counts, units: units + (folded.get(counts.join())?.units ?? 0) });
    }
    return [...folded.values()];
  });
}
