import { currentSettings, currentWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { importEdits } from "@/lib/traces/import/import-edits";

export const dynamic = "force-dynamic";

/** Imports the body's JSON Lines as they arrive, and answers as `papayu import --json` does. */
export async function POST(request: Request): Promise<Response> {
  const settings = currentSettings();
  if (!settings.ok) return problemResponse(settings);
  if (!request.body)
    return problemResponse({ code: "ERR_BAD_INPUT", message: "Send the edits as the request's body." });
  const report = await importEdits(currentWorkspace(), settings.value, request.body);
  return report.ok ? Response.json(report.value) : problemResponse(report);
}
