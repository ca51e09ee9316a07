import { History, SearchX } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LiveIndex } from "@/app/components/inspector/keep-fresh";
import { queryHref, type SearchParams } from "@/app/components/links";
import { Button, LinkButton } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import { ProblemCallout } from "@/app/components/ui/notices";
import { EmptyState, Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { parseQuery } from "@/lib/query/parse-query";
import { indexStatus } from "@/lib/trace-index/query/index-status";
import { matchingTraceIds } from "@/lib/trace-index/query/search-traces";
import { ReplayResults } from "./replay-results";

export const metadata: Metadata = { title: "Replay" };

export default async function ReplayPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const query = [(await searchParams).q ?? []].flat().join(" ");
  return (
    <Page>
      <PageHeader
        title="Replay traces"
        description="Stored runs go through today's engine, in memory. No model is asked, and nothing is written."
        actions={<LinkButton href={queryHref("/traces", query)}>Open in Traces</LinkButton>}
      />
      <form className="flex gap-2">
        <Input
          key={query}
          name="q"
          type="search"
          aria-label="Query"
          placeholder="All traces, or a query such as ERR_EDIT_ since:7d"
          className="flex-1 font-mono text-xs"
          spellCheck={false}
          defaultValue={query}
        />
        <Button type="submit" variant="primary" icon={History}>
          Replay
        </Button>
      </form>
      {await resultsOf(query)}
    </Page>
  );
}

async function resultsOf(query: string): Promise<ReactNode> {
  const workspace = indexedWorkspace();
  const status = await indexStatus(workspace);
  // An index that is still being filled would miss some traces.
  if (status.ok && status.value.indexing) return <LiveIndex status={status.value} />;
  const filter = parseQuery(query);
  const ids = filter.ok ? await matchingTraceIds(workspace, filter.value) : filter;
  if (!ids.ok) return <ProblemCallout problem={ids} />;
  if (ids.value.length > 0) return <ReplayResults key={query} traceIds={ids.value} />;
  return (
    <Panel>
      <EmptyState icon={SearchX} title="No trace matches">
        {query === "" ? "Each run leaves a trace. Make one in a session, then come back." : "Try a wider query."}
      </EmptyState>
    </Panel>
  );
}
