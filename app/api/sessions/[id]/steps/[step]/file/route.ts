import * as z from "zod";
import { fileJsonInWorker } from "@/lib/session/view/large-views";
import { stepRoute } from "../step-route";

export const dynamic = "force-dynamic";

export const GET = stepRoute(
  z.object({ path: z.string(), of: z.enum(["listed", "proposal", "turn"]).default("listed") }),
  (step, { path, of }) => fileJsonInWorker(step, path, of),
  (json) => new Response(json, { headers: { "content-type": "application/json" } }),
);
