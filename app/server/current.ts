import { type Result, succeed } from "@/lib/protocol/result";
import type { Host } from "@/lib/runner/host";
import { withExamples } from "@/lib/sample/find-script";
import { served, serveWorkspace } from "@/lib/server/served-workspace";
import { loadSettings, type Settings, withLabels } from "@/lib/settings/settings";
import { confirmWorkspace, openWorkspace, type Workspace } from "@/lib/workspace/workspace";

/** The folder that the app has open. */
export function currentWorkspace(): Workspace {
  return served().workspace;
}

/** The open folder, for a page that was drawn for the folder with this id. */
export function shownWorkspace(id: string): Result<Workspace> {
  return confirmWorkspace(currentWorkspace(), id);
}

/** Read afresh each time, so that a change on the Settings page holds at once. */
export function currentSettings(): Result<Settings> {
  const settings = loadSettings();
  return settings.ok ? succeed(withLabels(settings.value, served().labels)) : settings;
}

/** The open folder with the present settings. Sessions wait while a setting is bad, since it may be a guard. */
export function currentHost(): Result<Host> {
  const settings = currentSettings();
  return settings.ok ? succeed(withExamples({ workspace: currentWorkspace(), settings: settings.value })) : settings;
}

/** Opens another folder in every tab. If it can't be opened, the present one stays. */
export async function switchWorkspace(folder: string): Promise<Result<Workspace>> {
  const opened = openWorkspace(folder);
  if (opened.ok) await serveWorkspace(opened.value);
  return opened;
}
