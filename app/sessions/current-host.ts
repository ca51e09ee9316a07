import { currentSettings, currentWorkspace } from "@/app/server/current";
import { type Result, succeed } from "@/lib/protocol/result";
import type { Host } from "@/lib/runner/host";
import { withExamples } from "@/lib/sample/find-script";

/** The open folder with the present settings. Sessions wait while a setting is bad, since it may be a guard. */
export function currentHost(): Result<Host> {
  const settings = currentSettings();
  return settings.ok ? succeed(withExamples({ workspace: currentWorkspace(), settings: settings.value })) : settings;
}
