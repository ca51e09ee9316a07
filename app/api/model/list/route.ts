import { currentSettings } from "@/app/server/current";
import { listModels } from "@/lib/model/list-models";

export const dynamic = "force-dynamic";

/** Lists the saved server's models. It is no server action, because those can't be cancelled, and hold up the page. */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  return Response.json(settings.ok ? await listModels(settings.value, request.signal) : settings);
}
