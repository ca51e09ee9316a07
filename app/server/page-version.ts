import { hash } from "node:crypto";
import { currentWorkspace } from "@/app/server/current";
import { experimentsStamp, runningExperiments } from "@/lib/experiments/experiment-store";
import { goldensStamp } from "@/lib/goldens/catalogue";
import { readTrace } from "@/lib/traces/read-trace";
import { listTriage } from "@/lib/traces/triage";
import type { Workspace } from "@/lib/workspace/workspace";

/**
 * What `KeepFresh` needs to follow the open folder's goldens and notes, and one trace if it is named. A page asks
 * before it reads any of them, so that a change between the two draws it again.
 */
export function pageVersion(workspace: Workspace, traceId: string | null = null): { route: string; drawn: string } {
  const trace = traceId === null ? null : readTrace(workspace, traceId);
  // A run whose process has died has another outcome, and the same file.
  const own = trace?.ok ? [trace.value.json, trace.value.trace.outcome] : trace;
  return {
    route: traceId === null ? "/api/version" : `/api/version?${new URLSearchParams({ trace: traceId })}`,
    drawn: hash("sha256", JSON.stringify([workspace.id, goldensStamp(workspace), [...listTriage(workspace)], own])),
  };
}

/** What `KeepFresh` needs to follow the experiments. Ask before reading them, so that a change between the two shows. */
export function experimentsVersion(): { route: string; drawn: string } {
  return { route: "/api/experiments", drawn: `${experimentsStamp(currentWorkspace())} ${runningExperiments.size}` };
}
