import { currentWorkspace } from "@/app/server/current";
import { findFiles } from "@/lib/session/context/find-files";

export const dynamic = "force-dynamic";

export function GET(request: Request): Response {
  return Response.json(findFiles(currentWorkspace(), new URL(request.url).searchParams.get("q") ?? ""));
}
