import { currentWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { askFinder } from "@/lib/find/file-finder";

export const dynamic = "force-dynamic";

export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams.get("q") ?? "";
  const found = await askFinder({ workspace: currentWorkspace() }, "suggest", [query], request.signal);
  return found.ok ? Response.json(found.value) : problemResponse(found);
}
