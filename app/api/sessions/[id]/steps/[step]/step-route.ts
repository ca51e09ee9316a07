import * as z from "zod";
import { currentWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import type { Result } from "@/lib/protocol/result";
import type { Step } from "@/lib/session/store/session";
import { readStep } from "@/lib/session/store/session-store";

type Handler = (request: Request, context: { params: Promise<{ id: string; step: string }> }) => Promise<Response>;

export const indexParameter = z.coerce.number().int().min(0);

/** A GET handler that reads one part of a step, chosen by the URL's query. */
export function stepRoute<Query, Part>(
  querySchema: z.ZodType<Query>,
  read: (step: Step, query: Query) => Result<Part> | Promise<Result<Part>>,
  respond: (part: Part) => Response = (part) => Response.json(part),
): Handler {
  return async (request, { params }) => {
    const query = querySchema.safeParse(Object.fromEntries(new URL(request.url).searchParams));
    if (!query.success) return problemResponse({ code: "ERR_BAD_INPUT", message: z.prettifyError(query.error) });
    const { id, step: stepId } = await params;
    const step = readStep(currentWorkspace(), id, stepId);
    const part = step.ok ? await read(step.value, query.data) : step;
    return part.ok ? respond(part.value) : problemResponse(part);
  };
}
