import { currentWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { readStoredText } from "../../trace-model";

export const dynamic = "force-dynamic";

/** A prompt, a reply or a file that a trace names. It goes as a JSON string, because `Response.text` drops a BOM. */
export async function GET(_request: Request, { params }: { params: Promise<{ hash: string }> }): Promise<Response> {
  const text = readStoredText(currentWorkspace(), (await params).hash);
  return text.ok ? Response.json(text.value) : problemResponse(text);
}
