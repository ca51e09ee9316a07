import { readTrace } from "../traces/read-trace";
import type { Workspace } from "../workspace/workspace";
import { listGoldens } from "./catalogue";

/** The path of the golden that stands for each input digest. Only files that have changed are read. */
export function goldenDigests(workspace: Workspace): Map<string, string> {
  const paths = new Map<string, string>();
  for (const { digest, pins, path } of listGoldens(workspace)) {
    if (digest !== null && pins?.kind === "replay" && !paths.has(digest)) paths.set(digest, path);
  }
  return paths;
}

/** By trace id: the path of the golden that stands for that run, for those that have one. */
export function goldensOfTraces(workspace: Workspace, traceIds: string[]): Record<string, string> {
  const paths = goldenDigests(workspace);
  if (paths.size === 0) return {};
  const pairs = traceIds.flatMap((id) => {
    const stored = readTrace(workspace, id);
    const path = stored.ok && paths.get(stored.value.trace.input_digest ?? "");
    return path ? [[id, path]] : [];
  });
  return Object.fromEntries(pairs);
}

/** The codes that some golden makes the engine give. A static fixture runs no edit, so it covers none. */
export function goldenCodes(workspace: Workspace): Set<string> {
  return new Set(listGoldens(workspace).flatMap(({ pins }) => (pins?.kind === "replay" ? pins.codes : [])));
}
