import { counted } from "../../engine/text/lines";
import { searchFiles } from "../../find/file-finder";
import type { SearchResult } from "../../find/search-text";
import { normalizePath } from "../../protocol/paths";
import { succeed } from "../../protocol/result";
import type { Matches, Reader } from "../../run/context/answer-requests";
import { lastCheckOutput } from "../../runner/last-check";
import { meantPath } from "../../workspace/read/meant-path";
import { spellingOnDisk } from "../../workspace/read/near-names";
import { probeEnvironment } from "../../workspace/read/probe-environment";
import type { Workspace } from "../../workspace/workspace";
import { readForPrompt } from "./read-for-prompt";

/** Answers a model's requests from the workspace as it is now. */
export function workspaceReader(workspace: Workspace, signal?: AbortSignal): Reader {
  return {
    pathOf: (raw) => {
      const path = normalizePath(meantPath(workspace, raw) ?? raw);
      return path.ok ? spellingOnDisk(workspace, path.value) : raw;
    },
    file: (path) => readForPrompt(workspace, { path, origin: "requested", ranges: [] }),
    search: async (query, glob) => {
      const found = await searchFiles(workspace, query, glob, signal);
      return found.ok ? succeed(matchesOf(found.value)) : found;
    },
    logs: () => lastCheckOutput(workspace),
    environment: probeEnvironment,
  };
}

function matchesOf(found: SearchResult): Matches {
  const { matches, more_files, total_matches, total_files, stopped_early, unsearched } = found;
  const paths = [...new Set([...matches.map(({ path }) => path), ...more_files])];
  const totals = `${stopped_early ? "At least " : ""}${counted(total_matches, "matching line")} in ${counted(total_files, "file")}.`;
  const isPartial = paths.length < total_files;
  return {
    paths,
    remarks: [
      ...(paths.length > 0 ? [totals] : []),
      ...(isPartial ? [`Only ${paths.length} files are listed; search again with a glob for the others.`] : []),
      ...unsearched.map(({ path, reason }) => `${path} was not searched: ${reason}.`),
    ],
  };
}
