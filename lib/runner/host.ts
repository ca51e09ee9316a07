import type { DraftFiles } from "../run/draft";
import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";
import type { ScriptedSource } from "./reply-source";

/** Where runs take place, and under which settings. */
export interface Host {
  workspace: Workspace;
  settings: Settings;
  /** The requests that are answered by a script here, rather than by the model. */
  scripts?: ScriptedSource[];
  /** `--check`, which stays with the session. An empty one means no check. */
  check?: string;
  /** What a model is shown in place of the disk's files, while its request has a draft. */
  draft?: DraftFiles;
}

export function scriptNamed({ scripts }: Host, name: string | null | undefined): ScriptedSource | undefined {
  return scripts?.find((script) => script.name === name);
}
