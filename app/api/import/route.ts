import { currentSettings, currentWorkspace, shownWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { type ImportSource, importSource } from "@/lib/agents/import/import-source";
import { AGENT_NAMES } from "@/lib/agents/table";

/**
 * Imports the body as it arrives, with `?from=NAME` the logs in the agents' usual places, or with `?from=workspace` the
 * open folder. It answers as `papayu import --json` does.
 */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  if (!settings.ok) return problemResponse(settings);
  const asked = new URL(request.url).searchParams;
  const workspace = shownWorkspace(asked.get("workspace") ?? currentWorkspace().id);
  if (!workspace.ok) return problemResponse(workspace);
  const agents = AGENT_NAMES.filter((name) => [name, "all"].includes(asked.get("from") ?? ""));
  const sent = request.body && sentAs(request.body, asked);
  const named = asked.get("from") === "workspace" ? { path: workspace.value.root } : agents.length > 0 && { agents };
  const source = asked.has("from") ? named : sent;
  if (!source) {
    const message = `Send the edits as the request's body, or set \`from\` to one of: ${AGENT_NAMES.join(", ")}, all.`;
    return problemResponse({ code: "ERR_BAD_INPUT", message });
  }
  const report = await importSource(workspace.value, settings.value, source, { signal: request.signal });
  return report.ok ? Response.json(report.value) : problemResponse(report);
}

/** A file of a dropped folder has `found`: as `object`, as `trace` if it lies among traces, or else as any file. */
function sentAs(body: AsyncIterable<Uint8Array>, asked: URLSearchParams): ImportSource {
  const [name, found] = [asked.get("name") ?? undefined, asked.get("found")];
  if (found === "object" && name) return { object: body, name };
  const changedAt = new Date(Number(asked.get("changed"))).getTime() || undefined;
  return { stream: body, name, changedAt, isFound: found !== null, isAmongTraces: () => found === "trace" };
}
