import { setTimeout } from "node:timers/promises";
import type { Result } from "@/lib/protocol/result";
import { followIndex } from "@/lib/trace-index/indexer/follow-index";
import { indexStatus } from "@/lib/trace-index/query/index-status";
import type { Workspace } from "@/lib/workspace/workspace";
import { currentWorkspace, shownWorkspace } from "./current";

const LOOK_EVERY_MS = 100;

/** The open folder, for whatever reads its index. Another process keeps that up to date, so no request waits for it. */
export function indexedWorkspace(): Workspace {
  const workspace = currentWorkspace();
  followIndex(workspace);
  return workspace;
}

/** For work on all the traces of a query, which would miss some while the index is still being filled. */
export async function waitForIndex(workspace: Workspace): Promise<Result<unknown>> {
  followIndex(workspace);
  const status = await indexStatus(workspace);
  if (!status.ok || !status.value.indexing) return status;
  await setTimeout(LOOK_EVERY_MS);
  const shown = shownWorkspace(workspace.id);
  return shown.ok ? waitForIndex(workspace) : shown;
}
