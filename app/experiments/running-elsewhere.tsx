import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { Callout } from "@/app/components/ui/notices";
import { currentWorkspace } from "@/app/server/current";
import { runningExperiments } from "@/lib/experiments/experiment-store";
import { experimentsVersion } from "../server/page-version";
import { CancelButton } from "./controls";

/** An experiment goes on paying when another folder is opened, so every page shows it until it ends. */
export function RunningElsewhere(): ReactNode {
  const others = [...runningExperiments].filter(({ workspace }) => workspace.id !== currentWorkspace().id);
  if (others.length === 0) return null;
  return (
    <div className="space-y-2 px-5 pt-4">
      <KeepFresh {...experimentsVersion()} />
      {others.map(({ workspace, name }) => (
        <Callout
          key={`${workspace.id} ${name}`}
          tone="warning"
          title={`The experiment “${name}” is still running`}
          actions={<CancelButton workspaceId={workspace.id} name={name} />}
        >
          Open <code className="wrap-anywhere">{workspace.root}</code> again to see its results, or to resume it.
        </Callout>
      ))}
    </div>
  );
}
