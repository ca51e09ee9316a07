import { Readable } from "node:stream";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { problemResponse } from "@/app/server/problem-response";
import { parseQuery } from "@/lib/query/parse-query";
import { exportTraces } from "@/lib/reports/export-traces";

/** The traces that match `q`, as a download in `format`. */
export function GET(request: Request): Response {
  const { searchParams } = new URL(request.url);
  const format = searchParams.get("format") ?? "jsonl";
  if (format !== "jsonl" && format !== "csv") {
    return problemResponse({ code: "ERR_BAD_INPUT", message: "The format must be jsonl or csv." });
  }
  const filter = parseQuery(searchParams.get("q") ?? "");
  if (!filter.ok) return problemResponse(filter);

  const bytes = Readable.from(exportTraces(indexedWorkspace(), filter.value, format), { objectMode: false });
  // Without a BOM, Excel reads the file in the system's code page.
  if (format === "csv") bytes.unshift("\uFEFF");
  return new Response(Readable.toWeb(bytes) as ReadableStream, {
    headers: {
      "content-type": `${format === "csv" ? "text/csv" : "application/x-ndjson"}; charset=utf-8`,
      "content-disposition": `attachment; filename="traces.${format}"`,
    },
  });
}
