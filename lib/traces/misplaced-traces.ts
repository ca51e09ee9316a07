import path from "node:path";
import { namesIn } from "../system/list-folder";
import { readIfRegular } from "../system/read-regular-file";
import type { Workspace } from "../workspace/workspace";
import { parseTrace } from "./parse-trace";
import { isTraceId, traceIdOfFile } from "./read-trace";

const MAX_TRIED_FILES = 20;
const MAX_TRIED_BYTES = 2_000_000;

export interface MisplacedTraces {
  /** The folder to open in place of this one, if there is one. */
  project: string | null;
  message: string;
}

/** For a workspace that has no traces: whether the user has opened the traces' own folder, and what to do then. */
export function findMisplacedTraces({ root }: Workspace): MisplacedTraces | null {
  const dataFolder = [root, path.dirname(root)].find((folder) => path.basename(folder) === ".papa-yu");
  if (dataFolder) {
    const project = path.dirname(dataFolder);
    const cure = `Open the project itself: \`${project}\`.`;
    return { project, message: `This folder is part of a project's \`.papa-yu\`. ${cure}` };
  }
  const folder = [root, path.join(root, "traces")].find((each) => holdsTraces(each, MAX_TRIED_FILES));
  if (!folder) return null;
  const cure = `They show once they are copied into \`.papa-yu/traces\`, as \`papayu import .\` does in \`${root}\`.`;
  return { project: null, message: `There are trace files in \`${folder}\`. ${cure}` };
}

/** Whether a trace is among a folder's JSON files, or among the first few of them. */
export function holdsTraces(folder: string, maxTried?: number): boolean {
  const names = namesIn(folder).filter((name) => isTraceId(traceIdOfFile(name) ?? ""));
  return names.slice(0, maxTried).some((name) => isTraceFile(folder, name));
}

function isTraceFile(folder: string, name: string): boolean {
  const bytes = readIfRegular(path.join(folder, name), MAX_TRIED_BYTES);
  // Any JSON with an `error` or a `result` would pass for one of papa-yu's traces.
  if (!bytes?.includes('"trace_id"') && !bytes?.includes('"ONLINE_RESEARCH"')) return false;
  return parseTrace(bytes, name, () => new Date()).ok;
}
