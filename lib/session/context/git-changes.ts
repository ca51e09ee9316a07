import { unifiedDiff } from "../../engine/plan/describe-changes";
import { snapshotAt } from "../../engine/snapshot";
import { normalizePath } from "../../protocol/paths";
import { createGate } from "../../secrets/gate";
import { committedText, gitStatus } from "../../workspace/read/git-repository";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { Workspace } from "../../workspace/workspace";

const MAX_STATUS_LINES = 200;
/** Each costs a start of git. */
const MAX_DIFFED_FILES = 60;

/**
 * The answer to a request for the diff: git's status, and the files on disk against the last commit, within `room`
 * characters. The diffs are made here and not by git, so that the gate sees both versions of each file whole.
 */
export function gitChanges(workspace: Workspace, room: number): string {
  const status = gitStatus(workspace.root);
  if (!status) return "The workspace is in no git repository, or git could not be run.";
  const changes = status.changes.filter(({ path }) => normalizePath(path).ok && !path.startsWith(".papa-yu/"));
  if (changes.length === 0) return `## ${status.branch}\nThere are no uncommitted changes.`;

  const parts = [
    `## ${status.branch}`,
    ...changes.slice(0, MAX_STATUS_LINES).map(({ code, path }) => `${code} ${path}`),
  ];
  if (changes.length > MAX_STATUS_LINES) parts.push(`[… ${changes.length - MAX_STATUS_LINES} more files …]`);
  let left = room - parts.join("\n").length;
  let unshown = Math.max(0, changes.length - MAX_DIFFED_FILES);
  for (const path of new Set(changes.slice(0, MAX_DIFFED_FILES).map((change) => change.path))) {
    const diff = diffOf(workspace, path).trimEnd();
    if (diff.length > left) unshown += 1;
    else if (diff !== "") parts.push(diff);
    if (diff.length <= left) left -= diff.length + 1;
  }
  if (unshown > 0) parts.push(`[… the changes of ${unshown} files do not fit, and are left out; read those files …]`);
  return parts.join("\n");
}

function diffOf(workspace: Workspace, path: string): string {
  const { entry, generated, link } = snapshotAt(readSnapshots(workspace, [{ path, list_folder: false }]), path) ?? {};
  if (link || (entry?.type !== "text" && entry?.type !== "absent")) return "";
  const versions = [committedText(workspace.root, path), entry.type === "text" ? entry.text : null];
  // Git may have given the file other line endings than those of the commit.
  const [before = null, after = null] = versions.map((text) => text?.replaceAll("\r\n", "\n") ?? null);
  if (before === after || before?.includes("\0")) return "";
  const gate = createGate([before, after].map((text) => ({ path, text, generated })));
  return gate.diff(path, unifiedDiff(path, before, after));
}
