import * as z from "zod";
import { promptOf } from "@/lib/session/view/step-details";
import { indexParameter, stepRoute } from "../step-route";

export const dynamic = "force-dynamic";

export const GET = stepRoute(
  z.object({ attempt: indexParameter, part: z.enum(["new", "full"]) }),
  (step, { attempt, part }) => promptOf(step, attempt, part),
  (text) => new Response(text, { headers: { "content-type": "text/plain; charset=utf-8" } }),
);
