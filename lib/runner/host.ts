import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";

/** Where runs take place, and under which settings. */
export interface Host {
  workspace: Workspace;
  settings: Settings;
}
