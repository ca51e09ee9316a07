import { unifiedDiff } from "../../engine/plan/describe-changes";
import { snapshotAt } from "../../engine/snapshot";
import { counted } from "../../engine/text/lines";
import { askFinder } from "../../find/file-finder";
import type { Files } from "../../find/finder-main";
import type { SearchResult } from "../../find/search-text";
import { isProtectedPath, normalizePath } from "../../protocol/paths";
import { succeed } from "../../protocol/result";
import type { Matches, Reader } from "../../run/context/answer-requests";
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
const MAX_MATCHING_PATHS = 30;
const MAX_SKIPPED_FOLDERS = 8;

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
    search: async (query, glob) => {
      const found = await askFinder(files, "search", [query, glob], signal);
      return found.ok ? succeed(matchesOf(found.value)) : found;
    },
    diff: (room) => gitChanges(workspace, room),
    check,
    logs: () => lastCheckOutput(workspace),
    frames: (output) => framesIn(files, output),
    conventions: (paths) => conventionsFor(files, paths),
    environment: probeEnvironment,
  };
}

/** If not all files fit, the deepest give way to their folders, with a count. */
function listingOf({ paths, skipped }: { paths: string[]; skipped: string[] }, room: number): string | null {
  if (paths.length + skipped.length === 0) return null;
  let lines = paths;
  let depth = paths.reduce((most, path) => Math.max(most, path.split("/").length), 0);
  while (lines.join("\n").length > room && depth > 1) {
    depth -= 1;
    const counts = new Map<string, number>();
    for (const segments of paths.map((path) => path.split("/"))) {
      const name = segments.slice(0, depth).join("/") + (segments.length > depth ? "/" : "");
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    // One line for the folder itself would say nothing.
    if (counts.size === 1) break;
    lines = Array.from(counts, ([name, count]) => (name.endsWith("/") ? `${name} (${counted(count, "file")})` : name));
  }
  const text = lines.join("\n");
  const shown =
    text.length > room ? `${text.slice(0, text.lastIndexOf("\n", room))}\n[… more; search for them …]` : text;
  const unlisted = skipped.length > 0 ? [`Not listed: ${describeSkipped(skipped).join(", ")}.`] : [];
  return [`${counted(paths.length, "file")}.`, shown, ...unlisted].filter(Boolean).join("\n");
}

function matchesOf(found: SearchResult): Matches {
  const { paths, total_matches, total_files, stopped_early, unsearched, matching_paths } = found;
  const totals = `${stopped_early ? "At least " : ""}${counted(total_matches, "matching line")} in ${counted(total_files, "file")}.`;
  const isPartial = paths.length < total_files;
  const skipped = [...describeSkipped(found.skipped), "binary files, and lines that hold secrets"];
  return {
    paths,
    remarks: [
      ...(paths.length > 0 ? [totals] : []),
      ...(isPartial ? [`Only ${paths.length} files are listed; search again with a glob for the others.`] : []),
      ...(matching_paths.length > 0 ? [`Paths that match: ${firstOf(matching_paths, MAX_MATCHING_PATHS)}`] : []),
      ...unsearched.map(({ path, reason }) => `${path} was not searched: ${reason}.`),
      `Not searched: ${skipped.join(", ")}.`,
    ],
  };
}

/** Only ignored folders are named, as the model may want a dependency in one. The name of a private file can tell too much. */
function describeSkipped(all: string[]): string[] {
  const skipped = all.filter((name) => !/(^|\/)\.(git|papa-yu)\/$/.test(name));
  const folders = skipped.filter((name) => name.endsWith("/") && !isProtectedPath(name.slice(0, -1)));
  const others = skipped.length - folders.length;
  return [
    ...(folders.length > 0 ? [`what is git-ignored or generated in ${firstOf(folders, MAX_SKIPPED_FOLDERS)}`] : []),
    ...(others > 0 ? [counted(others, "git-ignored, generated, protected or credential path")] : []),
  ];
}

function firstOf(names: string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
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
