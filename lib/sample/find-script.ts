import { existsSync } from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace/workspace";
import type { Script } from "./script";
import { SCRIPTS } from "./scripts";

/** The mark lies outside the workspace, so that no real folder can pass for the sample. */
export function sampleMarkOf(workspace: Workspace): string {
  return path.join(workspace.stateFolder, "sample.json");
}

/** The example requests of a workspace: none, unless it is the sample project. */
export function scriptsOf(workspace: Workspace): Script[] {
  return existsSync(sampleMarkOf(workspace)) ? SCRIPTS : [];
}

export function scriptFor(workspace: Workspace, goal: string): Script | null {
  return scriptsOf(workspace).find(({ request }) => request === goal) ?? null;
}

export function scriptNamed(name: string | null): Script | null {
  return SCRIPTS.find((script) => script.name === name) ?? null;
}
