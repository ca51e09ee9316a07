import { currentSettings } from "@/app/server/current";
import { listModels, testConnection } from "@/lib/model/probe-server";
import { succeed } from "@/lib/protocol/result";
import { homeFolder } from "@/lib/settings/home";
import { settingsForModel } from "@/lib/settings/named-models";

/**
 * Lists the saved server's models with `?ask=list`, or else tests the saved model, or the one in `?name=`.
 * It is no server action, because those can't be cancelled, and hold up the page.
 */
export async function POST({ url, signal }: Request): Promise<Response> {
  const given = new URL(url).searchParams;
  const [current, name] = [currentSettings(), given.get("name")];
  if (!current.ok) return Response.json(current);
  const reached =
    name === null ? succeed({ settings: current.value }) : settingsForModel(current.value, name, homeFolder());
  const ask = given.get("ask") === "list" ? listModels : testConnection;
  return Response.json(reached.ok ? await ask(reached.value.settings, signal) : reached);
}
