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

/** The codes that some golden makes the engine give. A static fixture runs no edit, so it covers none. */
export function goldenCodes(workspace: Workspace): Set<string> {
  return new Set(listGoldens(workspace).flatMap(({ pins }) => (pins?.kind === "replay" ? pins.codes : [])));
}
