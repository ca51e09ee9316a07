"use server";

import { currentSettings, currentWorkspace } from "@/app/server/current";
import { saveGolden } from "@/lib/goldens/save/save-golden";
import { type Result, succeed } from "@/lib/protocol/result";

export interface SaveOutcome {
  path: string;
  kind: "replay" | "static";
  /** Null if it passes. */
  failure: string | null;
}

/** Saves a trace as a golden and tests it. ERR_LIKELY_SECRET asks the user whether to call again with `keepSecrets`. */
export async function saveAsGolden(traceId: string, keepSecrets: boolean): Promise<Result<SaveOutcome>> {
  const settings = currentSettings();
  if (!settings.ok) return settings;
  const host = { workspace: currentWorkspace(), settings: settings.value };
  const saved = await saveGolden(host, String(traceId), { keepSecrets: keepSecrets === true });
  if (!saved.ok) return saved;
  const { path, kind, mismatch } = saved.value;
  return succeed({ path, kind, failure: mismatch?.reason ?? null });
}
