// What runs in the thread that file-finder.ts starts.
import type { DraftFiles } from "../run/draft";
import { serveTasks } from "../system/thread";
import type { Workspace } from "../workspace/workspace";
import { FileIndex } from "./file-index";
import { dependencyView, type FileView, pathsOf, viewOf } from "./file-view";
import { mentionsIn } from "./mentions";
import { suggestFiles } from "./suggest-files";
import { type SurveyOptions, survey } from "./survey";

/** A process works on one folder at a time, so only the latest index is kept. */
let current: FileIndex | null = null;

function indexOf(workspace: Workspace): FileIndex {
  if (current?.workspace.stateFolder !== workspace.stateFolder) current = new FileIndex(workspace);
  return current;
}

/** A workspace, and the draft that lies over it. */
export interface Files {
  workspace: Workspace;
  draft?: DraftFiles;
}

/** With a path in a dependency that the index leaves out, the view is of that path. */
async function freshView({ workspace, draft }: Files, within = ""): Promise<FileView> {
  const index = indexOf(workspace);
  await index.refresh();
  const isSkipped = index.skipped.some((name) => name.endsWith("/") && `${within}/`.startsWith(name));
  return (isSkipped && dependencyView(workspace, within)) || viewOf(index, draft);
}

export const FINDER_TASKS = {
  prepare: ({ workspace }: Files) => indexOf(workspace).refresh(),
  /** All below a folder; with none, all that may be searched or picked. */
  list: async (files: Files, folder = "") => {
    const view = await freshView(files, folder);
    const isBelow = (path: string): boolean => folder === "" || path.startsWith(`${folder}/`);
    return { paths: pathsOf(view).filter(isBelow), skipped: view.skipped.filter(isBelow) };
  },
  search: async (files: Files, query: string, glob?: string | null) => {
    // A request's first prompt does not wait for the scanner for secrets to load here.
    const { globBase, searchText } = await import("./search-text");
    return searchText(await freshView(files, globBase(glob ?? "")), query, glob);
  },
  survey: async (files: Files, options: SurveyOptions) => survey(await freshView(files), options),
  mentions: async (files: Files, text: string) => mentionsIn(files.workspace, text, pathsOf(await freshView(files))),
  suggest: ({ workspace }: Files, typed: string) => suggestFiles(indexOf(workspace), typed),
};

serveTasks(FINDER_TASKS);
