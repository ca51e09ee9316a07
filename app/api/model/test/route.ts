import { currentSettings } from "@/app/server/current";
import { testConnection } from "@/lib/model/test-connection";
import { homeFolder } from "@/lib/settings/home";
import { settingsForModel } from "@/lib/settings/named-models";

export const dynamic = "force-dynamic";

/** Tests the saved model, or the one in `?name=`. It is no server action, because those can't be cancelled, and hold up the page. */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  if (!settings.ok) return Response.json(settings);
  const name = new URL(request.url).searchParams.get("name");
  const named = name === null ? null : settingsForModel(settings.value, name, homeFolder());
  if (named && !named.ok) return Response.json(named);
  return Response.json(await testConnection(named?.value.settings ?? settings.value, request.signal));
}
