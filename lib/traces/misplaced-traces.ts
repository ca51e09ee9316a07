import path from "node:path";
import { readIfRegular } from "../system/read-regular-file";
import type { Workspace } from "../workspace/workspace";
import { namesIn } from "./disk-use";
import { parseTrace } from "./parse-trace";
import { traceIdOfFile } from "./read-trace";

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
    return {
      project,
      message: `This folder is part of a project's \`.papa-yu\`. Open the project itself: \`${project}\`.`,
    };
  }
  const folder = [root, path.join(root, "traces")].find(holdsTraces);
  if (!folder) return null;
  const cure = `Traces are read from \`.papa-yu/traces\`, so copy them into \`${path.join(root, ".papa-yu", "traces")}\`, or open the project that they came from.`;
  return { project: null, message: `There are trace files in \`${folder}\`. ${cure}` };
}

function holdsTraces(folder: string): boolean {
  const names = namesIn(folder).filter((name) => traceIdOfFile(name) !== null);
  return names.slice(0, MAX_TRIED_FILES).some((name) => {
    const bytes = readIfRegular(path.join(folder, name), MAX_TRIED_BYTES);
    // Any JSON with an `error` or a `result` would pass for one of papa-yu's traces.
    return bytes?.includes('"trace_id"') && parseTrace(bytes, name, () => new Date()).ok;
  });
}
