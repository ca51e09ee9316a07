import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { resultResponse } from "@/app/server/problem-response";
import { indexStatus } from "@/lib/trace-index/query/index-status";

export async function GET(): Promise<Response> {
  return resultResponse(await indexStatus(indexedWorkspace()));
}
