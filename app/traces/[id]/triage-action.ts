"use server";

import * as z from "zod";
import { currentWorkspace } from "@/app/server/current";
import { type Result, refuse } from "@/lib/protocol/result";
import { changeTriage, type Triage } from "@/lib/traces/triage";

const CHANGE = z.object({ reviewed: z.boolean(), note: z.string() }).partial();

export async function saveTriage(traceId: string, change: Partial<Triage>): Promise<Result<void>> {
  const given = CHANGE.safeParse(change);
  if (!given.success) return refuse("ERR_BAD_INPUT", "That is not a note or a mark. Reload the page.");
  return changeTriage(currentWorkspace(), String(traceId), given.data);
}
