import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { problemResponse } from "@/app/server/problem-response";
import { indexStatus } from "@/lib/trace-index/query/index-status";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  const status = await indexStatus(indexedWorkspace());
  return status.ok ? Response.json(status.value) : problemResponse(status);
}
