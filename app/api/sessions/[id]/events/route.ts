import { currentHost } from "@/app/server/current";
import { eventStream } from "@/app/server/event-stream";
import { followSession } from "@/lib/session/view/follow-session";

export async function GET(request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const { id } = await params;
  return eventStream(request, (send) => followSession(currentHost, id, send));
}
