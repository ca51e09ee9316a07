import { followIndex } from "@/lib/search/indexer/follow-index";
import type { Workspace } from "@/lib/workspace/workspace";
import { currentWorkspace } from "./current";

/** The open folder, for whatever reads its index. Another process keeps that up to date, so no request waits for it. */
export function indexedWorkspace(): Workspace {
  const workspace = currentWorkspace();
  followIndex(workspace);
  return workspace;
}
