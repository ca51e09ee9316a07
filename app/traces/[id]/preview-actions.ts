"use server";

import { currentHost } from "@/app/sessions/current-host";
import type { Action } from "@/lib/protocol/reply";
import type { Started } from "@/lib/session/moves/perform";
import { previewMendedTrace } from "@/lib/session/moves/preview-mended";

export async function previewActions(traceId: string, attemptIndex: number, actions: Action[]): Promise<Started> {
  const host = currentHost();
  return host.ok ? previewMendedTrace(host.value, traceId, attemptIndex, actions) : host;
}
