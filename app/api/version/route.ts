import { currentWorkspace } from "@/app/server/current";
import { pageVersion } from "@/app/server/page-version";

/** A text that changes with the goldens, the notes on traces, and the `trace` if one is named. */
export function GET(request: Request): Response {
  return new Response(pageVersion(currentWorkspace(), new URL(request.url).searchParams.get("trace")).drawn);
}
