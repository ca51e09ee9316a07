import { unifiedDiff } from "../../engine/plan/describe-changes";
import { snapshotAt } from "../../engine/snapshot";
import { listingOf } from "../../find/describe-paths";
import { askFinder } from "../../find/file-finder";
import type { Files } from "../../find/finder-main";
import { isProtectedPath, normalizePath } from "../../protocol/paths";
import type { Reader } from "../../run/context/answer-requests";
import { lastCheckOutput } from "../../runner/drive-run";
import { createGate } from "../../secrets/gate";
import { committedText, gitStatus } from "../../workspace/read/git-repository";
import { meantPath, spellingOnDisk } from "../../workspace/read/meant-path";
import { probeEnvironment } from "../../workspace/read/probe-environment";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { Workspace } from "../../workspace/workspace";
import { framesIn } from "./gather-context";
import { conventionsFor, readForPrompt } from "./read-for-prompt";

const ROOT = ".";
const MAX_STATUS_LINES = 200;
/** Each costs a start of git. */
const MAX_DIFFED_FILES = 60;

/** Answers a model's requests from the workspace as it is now, with the draft laid over it. */
export function workspaceReader(files: Files, signal?: AbortSignal, check?: Reader["check"]): Reader {
  const { workspace } = files;
  return {
    pathOf: (raw) => {
      if (/^\.?\/?$/.test(raw) || raw.replace(/\/$/, "") === workspace.root) return ROOT;
      const path = normalizePath(meantPath(workspace, raw) ?? raw);
      return path.ok ? spellingOnDisk(workspace, path.value) : raw;
    },
    file: (path) => readForPrompt(files, { path, origin: "requested", ranges: [] }),
    folder: async (path, room) => {
      if (path !== ROOT && (!normalizePath(path).ok || isProtectedPath(path))) return null;
      const listed = await askFinder(files, "list", [path === ROOT ? "" : path], signal);
      return listed.ok ? listingOf(listed.value, room) : null;
    },
    search: (query, glob) => askFinder(files, "search", [query, glob], signal),
    diff: (room) => gitChanges(workspace, room),
    check,
    logs: () => lastCheckOutput(workspace),
    frames: (output) => framesIn(files, output),
    conventions: (paths) => conventionsFor(files, paths),
    environment: probeEnvironment,
  };
}

/**
 * The answer to a request for the diff: git's status, and the files on disk against the last commit, within `room`
 * characters. The diffs are made here and not by git, so that the gate sees both versions of each file whole.
 */
function gitChanges(workspace: Workspace, room: number): string {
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
