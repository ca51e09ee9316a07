import { cpSync, lstatSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import * as z from "zod";
import type { Result } from "../protocol/result";
import { homeFolder } from "../settings/home";
import { defaultSettings } from "../settings/settings";
import { packageRoot } from "../system/package-root";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { tryTo } from "../system/system-error";
import { withoutPrintedEvents } from "../traces/recorder";
import { openWorkspace, type Workspace } from "../workspace/workspace";
import { sampleMarkOf, withExamples } from "./find-script";
import { playExamples } from "./play-script";

const POINTER_FORMAT = storedFormat({ upgrades: [], schema: () => z.object({ root: z.string() }) });
const MARK_FORMAT = storedFormat({ upgrades: [], schema: () => z.object({}) });

/** The scratch copy of the sample project. A new one has each example run once, so that there are traces to look at. */
export async function openSampleProject(home: string = homeFolder()): Promise<Result<Workspace>> {
  const pointer = path.join(home, "sample-project.json");
  const known = readStoredJson(pointer, POINTER_FORMAT);
  if (known.ok && known.value && isOurs(known.value.root)) return openWorkspace(known.value.root, home);
  if (!known.ok && known.code === "ERR_NEWER_FORMAT") return known;

  const workspace = copySampleProject(home);
  if (!workspace.ok) return workspace;
  const host = withExamples({ workspace: workspace.value, settings: defaultSettings() });
  const played = await withoutPrintedEvents(() => playExamples(host));
  const remembered = played.ok ? writeStoredJson(pointer, POINTER_FORMAT, { root: workspace.value.root }) : played;
  return remembered.ok ? workspace : remembered;
}

/** A fresh scratch copy, in which the example requests have their scripted replies. */
export function copySampleProject(home: string): Result<Workspace> {
  const root = tryTo(`copy the sample project to ${tmpdir()}`, () => {
    const copy = path.join(mkdtempSync(path.join(tmpdir(), "papayu-")), "sample-project");
    cpSync(path.join(packageRoot(), "examples", "sample-project"), copy, { recursive: true });
    return copy;
  });
  const workspace = root.ok ? openWorkspace(root.value, home) : root;
  const marked = workspace.ok ? writeStoredJson(sampleMarkOf(workspace.value), MARK_FORMAT, {}) : workspace;
  return marked.ok ? workspace : marked;
}

/** Once the system has cleared its temporary folder, anyone could have made another by that name. */
function isOurs(root: string): boolean {
  return [path.dirname(root), root].every((folder) => {
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && stats.uid === (process.getuid?.() ?? stats.uid);
  });
}
