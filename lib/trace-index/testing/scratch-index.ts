import fs from "node:fs";
import path from "node:path";
import { parseQuery } from "../../query/parse-query";
import { scratchHost } from "../../session/testing/scratch";
import { unwrap } from "../../workspace/testing/scratch";
import { listTraces } from "../query/search-traces";
import { type Variety, writeVariedTraces } from "./varied-traces";

export const filterOf = (query: string) => unwrap(parseQuery(query));

/** A real workspace with this many invented traces, removed when the test ends. */
export function tracedWorkspace(count: number, variety: Variety = {}) {
  const host = scratchHost();
  const ws = host.workspace;
  const folder = path.join(ws.dataFolder, "traces");
  const fileOf = (id: string) => path.join(folder, `${id}.json`);
  writeVariedTraces(ws.root, count, variety);
  return {
    ...host,
    ws,
    folder,
    fileOf,
    put: (trace: { trace_id: string }) => fs.writeFileSync(fileOf(trace.trace_id), JSON.stringify(trace)),
    total: async (query = "") => unwrap(await listTraces(ws, filterOf(query), { limit: 0 })).total,
    addPapaYuSamples: () =>
      fs.cpSync(path.join(import.meta.dirname, "../../traces/fixtures/papa-yu"), folder, { recursive: true }),
  };
}
