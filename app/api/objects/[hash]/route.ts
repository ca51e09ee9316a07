import { currentWorkspace } from "@/app/server/current";
import { resultResponse } from "@/app/server/problem-response";
import { readStoredText } from "@/app/traces/[id]/trace-model";

/** A prompt, a reply or a file that a trace names. It goes as a JSON string, because `Response.text` drops a BOM. */
export async function GET(_request: Request, { params }: { params: Promise<{ hash: string }> }): Promise<Response> {
  return resultResponse(readStoredText(currentWorkspace(), (await params).hash));
}
