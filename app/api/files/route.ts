import { currentWorkspace } from "@/app/server/current";
import { resultResponse } from "@/app/server/problem-response";
import { askFinder } from "@/lib/find/file-finder";

export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams.get("q") ?? "";
  return resultResponse(await askFinder({ workspace: currentWorkspace() }, "suggest", [query], request.signal));
}
