import { currentSettings, currentWorkspace } from "@/app/server/current";
import { type Result, succeed } from "@/lib/protocol/result";
import type { Host } from "@/lib/runner/host";

/** The open folder with the present settings. Sessions wait while a setting is bad, since it may be a guard. */
export function currentHost(): Result<Host> {
  const settings = currentSettings();
  return settings.ok ? succeed({ workspace: currentWorkspace(), settings: settings.value }) : settings;
}
