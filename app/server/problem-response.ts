import type { ErrorCode } from "@/lib/protocol/error-codes";
import type { Problem, Result } from "@/lib/protocol/result";

const STATUSES: Partial<Record<ErrorCode, number>> = {
  ERR_NOT_FOUND: 404,
  ERR_BUSY: 409,
  ERR_CONTENT_TOO_LARGE: 413,
  ERR_IO: 500,
};

/** A route's refusal, in the shape that the commands print with `--json`. */
export function problemResponse({ code, message }: Problem): Response {
  return Response.json({ error_code: code, error_message: message }, { status: STATUSES[code] ?? 400 });
}

export function resultResponse(result: Result<unknown>): Response {
  return result.ok ? Response.json(result.value) : problemResponse(result);
}
