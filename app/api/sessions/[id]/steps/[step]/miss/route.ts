import * as z from "zod";
import { missOf } from "@/lib/session/view/step-details";
import { indexParameter, stepRoute } from "../step-route";

export const dynamic = "force-dynamic";

export const GET = stepRoute(z.object({ attempt: indexParameter, failure: indexParameter }), (step, query) =>
  missOf(step, query.attempt, query.failure),
);
