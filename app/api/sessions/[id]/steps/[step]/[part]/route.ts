import * as z from "zod";
import { currentWorkspace } from "@/app/server/current";
import { problemResponse, resultResponse } from "@/app/server/problem-response";
import { fileJsonInWorker } from "@/lib/session/large-steps";
import { readStep } from "@/lib/session/store/session-store";
import { missOf, promptOf } from "@/lib/session/view/step-details";

const index = z.coerce.number().int().min(0);
const partQuery = z.discriminatedUnion("name", [
  z.object({ name: z.literal("file"), path: z.string(), of: z.enum(["listed", "proposal", "turn"]).default("listed") }),
  z.object({ name: z.literal("miss"), attempt: index, failure: index }),
  z.object({ name: z.literal("prompt"), attempt: index, part: z.enum(["new", "full"]) }),
]);

type Params = Promise<{ id: string; step: string; part: string }>;

/** A heavy part of a step, which a page fetches only when it is opened. */
export async function GET(request: Request, { params }: { params: Params }): Promise<Response> {
  const { id, step: stepId, part: name } = await params;
  const { data: query, error } = partQuery.safeParse({
    ...Object.fromEntries(new URL(request.url).searchParams),
    name,
  });
  if (!query) return problemResponse({ code: "ERR_BAD_INPUT", message: z.prettifyError(error) });
  const step = readStep(currentWorkspace(), id, stepId);
  if (!step.ok) return problemResponse(step);
  if (query.name === "miss") return resultResponse(missOf(step.value, query.attempt, query.failure));
  const [body, type] =
    query.name === "file"
      ? [await fileJsonInWorker(step.value, query.path, query.of), "application/json"]
      : [promptOf(step.value, query.attempt, query.part), "text/plain; charset=utf-8"];
  return body.ok ? new Response(body.value, { headers: { "content-type": type } }) : problemResponse(body);
}
