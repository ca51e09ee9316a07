import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { formatBytes } from "../components/ui/format";

/** A request's body, or ERR_CONTENT_TOO_LARGE as soon as it is known to be over `maxBytes`. */
export async function readBody(request: Request, maxBytes: number): Promise<Result<Buffer>> {
  const tooLarge = refuse("ERR_CONTENT_TOO_LARGE", `The request is over ${formatBytes(maxBytes)}. Send less at once.`);
  if (Number(request.headers.get("content-length")) > maxBytes) return tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) return tooLarge;
    chunks.push(chunk);
  }
  return succeed(Buffer.concat(chunks));
}
