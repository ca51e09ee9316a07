import { currentSettings } from "@/app/server/current";
import { testConnection } from "@/lib/model/test-connection";

export const dynamic = "force-dynamic";

/** Tests the saved model. It is no server action, because those can't be cancelled, and hold up the page. */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  return Response.json(settings.ok ? await testConnection(settings.value, request.signal) : settings);
}
