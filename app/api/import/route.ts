import { currentSettings, currentWorkspace, shownWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { AGENT_NAMES } from "@/lib/traces/agents/edit-call";
import { importSource } from "@/lib/traces/import/import-source";

export const dynamic = "force-dynamic";

/**
 * Imports the body as it arrives, or with `?from=NAME` the logs in the agents' usual places, and answers as
 * `papayu import --json` does. With `?found`, a body that is neither a log nor edits is passed over.
 */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  if (!settings.ok) return problemResponse(settings);
  const asked = new URL(request.url).searchParams;
  const workspace = shownWorkspace(asked.get("workspace") ?? currentWorkspace().id);
  if (!workspace.ok) return problemResponse(workspace);
  const agents = AGENT_NAMES.filter((name) => [name, "all"].includes(asked.get("from") ?? ""));
  const source = asked.has("from")
    ? agents.length > 0 && { agents }
    : request.body && { stream: request.body, isFound: asked.has("found") };
  if (!source) {
    const message = `Send the edits as the request's body, or set \`from\` to one of: ${AGENT_NAMES.join(", ")}, all.`;
    return problemResponse({ code: "ERR_BAD_INPUT", message });
  }
  const report = await importSource(workspace.value, settings.value, source, { signal: request.signal });
  return report.ok ? Response.json(report.value) : problemResponse(report);
}
