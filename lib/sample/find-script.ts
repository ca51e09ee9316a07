import { existsSync } from "node:fs";
import path from "node:path";
import type { Host } from "../runner/host";
import type { Workspace } from "../workspace/workspace";
import { type Script, scriptedSource } from "./script";
import { SCRIPTS } from "./scripts";

/** The mark lies outside the workspace, so that no real folder can pass for the sample. */
export function sampleMarkOf(workspace: Workspace): string {
  return path.join(workspace.stateFolder, "sample.json");
}

/** The example requests of a workspace: none, unless it is the sample project. */
export function scriptsOf(workspace: Workspace): Script[] {
  return existsSync(sampleMarkOf(workspace)) ? SCRIPTS : [];
}

/** A host for sessions. In the sample project, the example requests are answered by their scripts. */
export function withExamples(host: Host): Host {
  return { ...host, scripts: scriptsOf(host.workspace).map(scriptedSource) };
}
