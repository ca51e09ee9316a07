import { FolderSearch, ListTree } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Sentence } from "@/app/components/ui/sentence";
import { currentWorkspace } from "@/app/server/current";
import { AGENT_TITLES } from "@/lib/agents/table";
import { findMisplacedTraces } from "@/lib/traces/misplaced-traces";
import { FindLogsButton, ShowTracesButton } from "./import-zone";
import { OpenProjectButton } from "./open-project-button";

/** The ways to a workspace's first traces. Only the Traces page can show an import, so another page leads there. */
export function FirstTraces({ canImport }: { canImport: boolean }): ReactNode {
  const workspace = currentWorkspace();
  const misplaced = findMisplacedTraces(workspace);
  const otherFolder = <LinkButton href="/settings#workspace">Open another folder</LinkButton>;
  const toTraces = (
    <LinkButton href="/traces" variant="primary">
      Import on the Traces page
    </LinkButton>
  );
  if (misplaced) {
    const actions = misplaced.project ? (
      <OpenProjectButton folder={misplaced.project} />
    ) : (
      <>
        {canImport ? <ShowTracesButton workspaceId={workspace.id} /> : toTraces}
        {otherFolder}
      </>
    );
    return (
      <EmptyState icon={FolderSearch} title="This folder holds traces, but is not their project" actions={actions}>
        <Sentence text={misplaced.message} />
      </EmptyState>
    );
  }
  const actions = (
    <>
      {canImport ? <FindLogsButton workspaceId={workspace.id} isPrimary /> : toTraces}
      <LinkButton href="/">Start a session</LinkButton>
      {otherFolder}
    </>
  );
  return (
    <EmptyState icon={ListTree} title="No traces yet" actions={actions}>
      See why the edits of {AGENT_TITLES} missed in this folder. Their logs are only read, and only when you ask.
      {canImport && " You can also drop a log here."} Each run of your own leaves a trace in{" "}
      <code className="font-mono text-xs">.papa-yu/traces</code>, and papa-yu's are read from there too.
    </EmptyState>
  );
}
