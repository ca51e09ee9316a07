import { cpSync, lstatSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import * as z from "zod";
import { type Result, refuse } from "../protocol/result";
import { outcomeOf } from "../run/run-state";
import { stepHistory } from "../runner/undo-run";
import { homeFolder } from "../settings/home";
import { defaultSettings } from "../settings/settings";
import { packageRoot } from "../system/package-root";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { reasonOf } from "../system/system-error";
import { withoutPrintedEvents } from "../traces/recorder";
import { openWorkspace, type Workspace } from "../workspace/workspace";
import { sampleMarkOf, withExamples } from "./find-script";
import { playScript } from "./play-script";
import { playExperiment } from "./scripted-experiment";
import { SCRIPTS } from "./scripts";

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
  const played = await withoutPrintedEvents(() => playExamples(workspace.value));
  const remembered = played.ok ? writeStoredJson(pointer, POINTER_FORMAT, { root: workspace.value.root }) : played;
  return remembered.ok ? workspace : remembered;
}

/** A fresh scratch copy, in which the example requests have their scripted replies. */
export function copySampleProject(home: string): Result<Workspace> {
  let root: string;
  try {
    root = path.join(mkdtempSync(path.join(tmpdir(), "papayu-")), "sample-project");
    cpSync(path.join(packageRoot(), "examples", "sample-project"), root, { recursive: true });
  } catch (error) {
    return refuse("ERR_IO", `Could not copy the sample project to ${tmpdir()}: ${reasonOf(error)}.`);
  }
  const workspace = openWorkspace(root, home);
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

async function playExamples(workspace: Workspace): Promise<Result<void>> {
  const host = withExamples({ workspace, settings: defaultSettings() });
  const edits: string[] = [];
  // The latest session is listed first, so the first example is played last.
  for (const script of SCRIPTS.toReversed()) {
    const step = await playScript(host, script);
    if (!step.ok) return step;
    if (step.value.type === "run" && outcomeOf(step.value.run.state) !== "no_changes") edits.unshift(step.value.id);
    // Each change is taken back, so that the user finds the example still to be done.
    if (step.value.type === "run" && outcomeOf(step.value.run.state) === "applied") {
      const undone = await stepHistory(workspace, "undo", step.value.id);
      if (!undone.ok) return undone;
    }
  }
  return playExperiment(host, edits);
}
