import type { Filter } from "../../query/filter";
import { loosenFilter } from "../../query/loosen-filter";
import { printQuery } from "../../query/print-query";
import type { Workspace } from "../../workspace/workspace";
import type { Figure } from "./figures";
import { listTraces } from "./search-traces";

/** A query to offer in place of one that finds nothing; null unless it finds something itself. */
export async function looserQuery(ws: Workspace, filter: Filter): Promise<Figure | null> {
  const loose = loosenFilter(filter);
  if (!loose) return null;
  const found = await listTraces(ws, loose, { limit: 1 });
  return found.ok && found.value.total > 0 ? { count: found.value.total, query: printQuery(loose) } : null;
}
