import { prepareIndex } from "../find/file-finder";
import { type Recovery, recover } from "../workspace/transaction/recover";
import { openWorkspace, type Workspace } from "../workspace/workspace";

interface Served {
  workspace: Workspace;
  /** What was put right when it was opened. The pages show it until the user dismisses it. */
  recoveries: Recovery[];
  /** Those of `serve --label`, which hold in whichever folder the server has open. */
  labels: string[];
}

// The command, the pages and the routes each load their own copy of this module.
const shared = globalThis as { papayuServed?: Served };

/** Makes this the folder that the web app shows, after putting right whatever a crash left in it. */
export async function serveWorkspace(workspace: Workspace, labels = served().labels): Promise<Served> {
  shared.papayuServed = { workspace, labels, recoveries: await recover(workspace) };
  prepareIndex(workspace);
  return shared.papayuServed;
}

export function served(): Served {
  if (!shared.papayuServed) throw new Error("Start the app with `papayu serve` or `npm start`, not with Next alone.");
  // Another project may have taken the path, and must not be shown the first one's sessions.
  const { root, home, id } = shared.papayuServed.workspace;
  const now = openWorkspace(root, home);
  if (now.ok && now.value.id !== id)
    shared.papayuServed = { ...shared.papayuServed, workspace: now.value, recoveries: [] };
  return shared.papayuServed;
}
