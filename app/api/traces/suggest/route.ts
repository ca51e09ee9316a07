import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { problemResponse, resultResponse } from "@/app/server/problem-response";
import { isQueryKey } from "@/lib/query/keys";
import { suggest } from "@/lib/trace-index/query/suggest";

/** The values of `key` that fit what has been `typed`. */
export async function GET(request: Request): Promise<Response> {
  const { searchParams } = new URL(request.url);
  const key = searchParams.get("key") ?? "";
  if (!isQueryKey(key)) return problemResponse({ code: "ERR_BAD_QUERY", message: "Give a query's key as `key`." });
  return resultResponse(
    await suggest(indexedWorkspace(), { key, typed: searchParams.get("typed") ?? "", start: 0, end: 0 }),
  );
}
