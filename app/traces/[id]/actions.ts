"use server";

import * as z from "zod";
import { currentHost, currentWorkspace } from "@/app/server/current";
import type { Action } from "@/lib/protocol/reply";
import { type Result, refuse } from "@/lib/protocol/result";
import type { Started } from "@/lib/session/moves/perform";
import { previewMendedTrace } from "@/lib/session/moves/send-message";
import { changeTriage, type Triage } from "@/lib/traces/triage";

const CHANGE = z.object({ reviewed: z.boolean(), note: z.string(), seen: z.string() }).partial();

export async function saveTriage(traceId: string, change: Partial<Triage>, seen?: string): Promise<Result<void>> {
  const given = CHANGE.safeParse({ ...change, seen });
  if (!given.success) return refuse("ERR_BAD_INPUT", "That is not a note or a mark. Reload the page.");
  return changeTriage(currentWorkspace(), String(traceId), given.data);
}

export async function previewActions(traceId: string, attemptIndex: number, actions: Action[]): Promise<Started> {
  const host = currentHost();
  return host.ok ? previewMendedTrace(host.value, traceId, attemptIndex, actions) : host;
}
