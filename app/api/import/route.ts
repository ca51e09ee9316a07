import { currentSettings, currentWorkspace, shownWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { importSource } from "@/lib/agents/import/import-source";
import { AGENT_NAMES } from "@/lib/agents/table";

export const dynamic = "force-dynamic";

/**
 * Imports the body as it arrives, with `?from=NAME` the logs in the agents' usual places, or with `?from=workspace` the
 * open folder. It answers as `papayu import --json` does. With `?found`, a body that is no log and no edits is passed over.
 */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  if (!settings.ok) return problemResponse(settings);
  const asked = new URL(request.url).searchParams;
  const workspace = shownWorkspace(asked.get("workspace") ?? currentWorkspace().id);
  if (!workspace.ok) return problemResponse(workspace);
  const agents = AGENT_NAMES.filter((name) => [name, "all"].includes(asked.get("from") ?? ""));
  const sent = request.body && { stream: request.body, isFound: asked.has("found") };
  const named = asked.get("from") === "workspace" ? { path: workspace.value.root } : agents.length > 0 && { agents };
  const source = asked.has("from") ? named : sent;
  if (!source) {
    const message = `Send the edits as the request's body, or set \`from\` to one of: ${AGENT_NAMES.join(", ")}, all.`;
    return problemResponse({ code: "ERR_BAD_INPUT", message });
  }
  const report = await importSource(workspace.value, settings.value, source, { signal: request.signal });
  return report.ok ? Response.json(report.value) : problemResponse(report);
}
