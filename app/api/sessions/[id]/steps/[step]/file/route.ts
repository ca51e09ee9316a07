import * as z from "zod";
import { fileOfPolitely } from "@/lib/session/view/large-views";
import { stepRoute } from "../step-route";

export const dynamic = "force-dynamic";

export const GET = stepRoute(z.object({ path: z.string() }), (step, { path }) => fileOfPolitely(step, path));
