import { messageOf, type Result, refuse, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import type { Workspace } from "../../workspace/workspace";
import { streamTraceIds } from "./search-traces";

/** The ids of all the traces that match, newest first, for work that shows its progress against their number. */
export async function matchingTraceIds(ws: Workspace, filter: Filter): Promise<Result<string[]>> {
  const ids: string[] = [];
  try {
    for await (const id of streamTraceIds(ws, filter)) ids.push(id);
    return succeed(ids);
  } catch (error) {
    return refuse("ERR_IO", messageOf(error));
  }
}
