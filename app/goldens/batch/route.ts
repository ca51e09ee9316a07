import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { currentWorkspace } from "@/app/server/current";
import { problemResponse } from "@/app/server/problem-response";
import { type CatalogueEntry, catalogueEntry } from "@/lib/goldens/catalogue";
import { ownGolden } from "@/lib/goldens/golden-files";
import { replayTrace } from "@/lib/goldens/replay/replay-trace";
import { testAndRemember } from "@/lib/goldens/replay/test-golden";
import type { Workspace } from "@/lib/workspace/workspace";
import { type Saved, saveAsGolden } from "../actions";

/** So that progress shows, and the page can stop. */
const BATCH_MS = 200;

/** What can be done to each item of a list: to a golden's path, or to a trace's id. */
const WORK = {
  run(workspace: Workspace, path: string): CatalogueEntry {
    const file = ownGolden(workspace, path);
    testAndRemember(workspace, file);
    return catalogueEntry(workspace, file);
  },
  /** A likely secret is never kept unasked. */
  save: (_: Workspace, id: string): Promise<Saved> => saveAsGolden(id, false),
  replay: replayTrace,
};

export type WorkResults = { [Name in keyof typeof WORK]: Awaited<ReturnType<(typeof WORK)[Name]>> };

const batchSchema = z.object({ work: z.enum(["run", "save", "replay"]), items: z.array(z.string()) });

/**
 * Does the first of the items, as many as fit in a moment and at least one. It is no server action, because a chain of
 * those would keep the user from leaving the page.
 */
export async function POST(request: Request): Promise<Response> {
  const batch = batchSchema.safeParse(await request.json().catch(() => null)).data;
  if (!batch) return problemResponse({ code: "ERR_BAD_INPUT", message: "That is no batch of work. Reload the page." });
  const workspace = currentWorkspace();
  const deadline = performance.now() + BATCH_MS;
  const results: unknown[] = [];
  for (const item of batch.items) {
    results.push(await WORK[batch.work](workspace, item));
    if (performance.now() > deadline) break;
    // Other requests get their turn.
    await setImmediate();
  }
  return Response.json(results);
}
