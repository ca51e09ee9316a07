import { FolderSearch, ListTree, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { currentWorkspace } from "@/app/server/current";
import { openFolder } from "@/app/settings/actions";
import { ImportPlaceButton } from "@/app/traces/import-zone";
import { AGENT_TITLES } from "@/lib/agents/table";
import type { IndexStatus } from "@/lib/trace-index/query/index-status";
import type { Offer } from "@/lib/trace-index/query/offer-query";
import { findMisplacedTraces } from "@/lib/traces/misplaced-traces";
import { type QueryPath, queryHref } from "../links";
import { ActionButton } from "../ui/action-button";
import { LinkButton } from "../ui/button";
import { plural } from "../ui/format";
import { Sentence } from "../ui/notices";
import { EmptyState, Panel } from "../ui/page-layout";
import { QueryLink } from "./navigation";

/** Why a query shows nothing, and what to do about it. */
export function NoTraces(props: { page: QueryPath; status: IndexStatus; offer: Offer | null }): ReactNode {
  const { page, status, offer } = props;
  const showAll = <LinkButton href={queryHref(page, "")}>Show all {plural(status.listed, "trace")}</LinkButton>;
  return (
    <Panel className="flex-1">
      {status.indexing && (
        <EmptyState icon={ListTree} title="Reading the traces">
          They appear here as they are indexed.
        </EmptyState>
      )}
      {!status.indexing && status.indexed > 0 && (
        <EmptyState icon={SearchX} title="No trace matches" actions={showAll}>
          {offer && <Offered page={page} offer={offer} />}
        </EmptyState>
      )}
      {!status.indexing && status.indexed === 0 && <FirstTraces canImport={page === "/traces"} />}
    </Panel>
  );
}

const OFFERS: Record<Offer["change"], [before: string, after: string]> = {
  reading: ["Did you mean", "? It finds"],
  period: ["There are none in this period. Without it,", " finds"],
  term: ["With one term left out,", " finds"],
};

export function Offered({ page, offer: { change, query, count } }: { page: QueryPath; offer: Offer }): ReactNode {
  if (query === "") return "There are none in this period.";
  const [before, after] = OFFERS[change];
  return (
    <>
      {before}{" "}
      <QueryLink href={queryHref(page, query)} className="link font-mono text-xs wrap-anywhere">
        {query}
      </QueryLink>
      {after} {plural(count, "trace")}.
    </>
  );
}

/** The ways to a workspace's first traces. Only the Traces page can show an import, so another page leads there. */
function FirstTraces({ canImport }: { canImport: boolean }): ReactNode {
  const workspace = currentWorkspace();
  const misplaced = findMisplacedTraces(workspace);
  const [kind, label] = misplaced
    ? (["folder", "Copy and show them"] as const)
    : (["agents", "Import my agent's logs"] as const);
  const ways = (
    <>
      {canImport ? (
        <ImportPlaceButton variant="primary" workspaceId={workspace.id} kind={kind}>
          {label}
        </ImportPlaceButton>
      ) : (
        <LinkButton href="/traces" variant="primary">
          Import on the Traces page
        </LinkButton>
      )}
      {!misplaced && <LinkButton href="/">Start a session</LinkButton>}
      <LinkButton href="/settings#workspace">Open another folder</LinkButton>
    </>
  );
  if (misplaced) {
    const open = misplaced.project && (
      <ActionButton variant="primary" action={openFolder.bind(null, misplaced.project)}>
        Open the project
      </ActionButton>
    );
    return (
      <EmptyState icon={FolderSearch} title="This folder holds traces, but is not their project" actions={open || ways}>
        <Sentence text={misplaced.message} />
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={ListTree} title="No traces yet" actions={ways}>
      See why the edits of {AGENT_TITLES} missed in this folder. Their logs are only read, and only when you ask.
      {canImport && " You can also drop a log here."} Each run of your own leaves a trace in{" "}
      <code className="font-mono text-xs">.papa-yu/traces</code>, and papa-yu's are read from there too.
    </EmptyState>
  );
}
