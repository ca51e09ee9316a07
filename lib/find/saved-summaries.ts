// A large workspace's summaries outlast the process, so that each `papayu run` does not read every file again.
import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import { writeAtomically } from "../system/write-atomically";
import type { Workspace } from "../workspace/workspace";
import type { FileSummary } from "./summarize-file";

interface SavedFile {
  path: string;
  stamp: number;
  summary: FileSummary | null;
}

/** Raise it with any change to words, definitions or trigrams. A cache of another version is not used. */
const VERSION = 1;

const fileOf = (workspace: Workspace): string => path.join(workspace.stateFolder, "file-index.cache");

/** Empty if there is no cache, or it is damaged. */
export function loadSummaries(workspace: Workspace): Map<string, SavedFile> {
  try {
    const saved: { version: number; files: SavedFile[] } = v8.deserialize(fs.readFileSync(fileOf(workspace)));
    return new Map(saved.version === VERSION ? saved.files.map((file) => [file.path, file]) : []);
  } catch {
    return new Map();
  }
}

export function saveSummaries(workspace: Workspace, files: SavedFile[]): void {
  try {
    writeAtomically(fileOf(workspace), v8.serialize({ version: VERSION, files }), { mode: 0o600 });
  } catch {
    // A full or read-only disk only makes the next start slower.
  }
}
