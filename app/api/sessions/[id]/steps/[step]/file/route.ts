import * as z from "zod";
import { fileOf } from "@/lib/session/view/step-details";
import { stepRoute } from "../step-route";

export const dynamic = "force-dynamic";

export const GET = stepRoute(z.object({ path: z.string() }), (step, { path }) => fileOf(step, path));
