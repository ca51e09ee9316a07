// A case's files stand in for the workspace. Nothing here looks at a disk.

import { type FolderItem, type Snapshot, snapshotAt, type Target } from "../engine/snapshot";
import { matcherOf } from "../find/search-text";
import { isProtectedPath, normalizePath } from "../protocol/paths";
import type { ContextRequest } from "../protocol/reply";
import { succeed } from "../protocol/result";
import { answerRequests, type Reader } from "../run/context/answer-requests";
import type { Context, ContextBudget } from "../run/context/context";
import type { RunInput, RunState } from "../run/run-state";
import { filesInput } from "../runner/read-targets";
import type { Case } from "./cases";

const NOT_STORED = "its text was not stored with this request";

export function storedTargets(one: Case, state: RunState, targets: Target[]): RunInput {
  const snapshots = Object.fromEntries(targets.map(({ path }) => [path, storedSnapshot(one, path)]));
  return filesInput(state, snapshots, (written) => meantPath(one, written));
}

/** Answers a model's requests from what the first run read. A search that it made too gets the answer of then. */
export async function answerFromStore(
  held: Context,
  requests: ContextRequest[],
  one: Case,
  budget: ContextBudget,
): ReturnType<typeof answerRequests> {
  const { context, lookups } = await answerRequests(held, requests, storedReader(one), budget);
  const searches = context.searches.map(
    (search) => one.later.searches.find(({ title }) => title === search.title) ?? search,
  );
  return { context: { ...context, searches }, lookups };
}

function storedReader(one: Case): Reader {
  const sendable = Object.entries(one.files).flatMap(([path, { entry, generated }]) =>
    entry.type === "text" && !generated ? { path, sha256: entry.sha256, text: entry.text } : [],
  );
  return {
    pathOf: (raw) => {
      const path = normalizePath(meantPath(one, raw) ?? raw);
      return path.ok ? path.value : raw;
    },
    file: (path) => sendable.find((file) => file.path === path) ?? { reason: NOT_STORED },
    search: async (query, glob) => {
      const isWanted = glob ? matcherOf(glob) : () => true;
      const paths = sendable.filter(({ path, text }) => isWanted(path) && text.includes(query)).map(({ path }) => path);
      return succeed({ paths, remarks: ["Only the files that were stored with this request could be searched."] });
    },
    logs: () => one.later.logs ?? one.context.logs,
    check: async () => one.later.logs ?? "The check was not run for this request, and can't be now.",
    environment: async () => one.later.environment ?? "The environment was not stored with this request.",
  };
}

/** The stored file that an absolute path ends in. Where the workspace lay then is not known. */
function meantPath({ files }: Case, raw: string): string | null {
  const endings = raw.startsWith("/") ? Object.keys(files).filter((path) => raw.endsWith(`/${path}`)) : [];
  return endings.sort((first, second) => second.length - first.length)[0] ?? null;
}

/** A file that only the map lists was there, so it can be neither edited nor made anew. */
function storedSnapshot({ files, context }: Case, path: string): Snapshot {
  const stored = snapshotAt(files, path);
  if (stored) return stored;
  if (isProtectedPath(path)) return { real_path: path, entry: { type: "protected" } };
  const mapped = context.map?.paths ?? [];
  if (mapped.includes(path)) return { real_path: path, entry: { type: "unreadable", reason: NOT_STORED } };

  const items = Object.entries(files).flatMap(([name, { entry }]): FolderItem[] =>
    name.startsWith(`${path}/`) && "sha256" in entry
      ? [{ type: "file", path: name, size: entry.size, sha256: entry.sha256 }]
      : [],
  );
  const isFolder = items.length > 0 || mapped.some((name) => name.startsWith(`${path}/`));
  return { real_path: path, entry: isFolder ? { type: "folder", items, over_limit: false } : { type: "absent" } };
}
