import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { LiveIndex } from "@/app/components/inspector/live-index";
import { Navigation } from "@/app/components/inspector/navigation";
import { NoTraces } from "@/app/components/inspector/no-traces";
import { PeriodLinks } from "@/app/components/inspector/period-links";
import { firstOf } from "@/app/components/inspector/query-href";
import { SearchBar } from "@/app/components/inspector/search-bar";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Page } from "@/app/components/ui/page-layout";
import { Panel } from "@/app/components/ui/panel";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { pageVersion } from "@/app/server/page-version";
import { termOf } from "@/lib/query/filter";
import { parseQuery } from "@/lib/query/parse-query";
import { printQuery } from "@/lib/query/print-query";
import { HOUR } from "@/lib/query/time-range";
import { overviewOf } from "@/lib/reports/overview";
import { indexStatus } from "@/lib/trace-index/query/index-status";
import { offerQuery } from "@/lib/trace-index/query/offer-query";
import { listTraces } from "@/lib/trace-index/query/search-traces";
import type { Workspace } from "@/lib/workspace/workspace";
import { Breakdowns } from "./breakdowns";
import { FindingsPanel } from "./findings-panel";
import { RecoveryTiles, RunsPanel } from "./runs-panel";

export const metadata: Metadata = { title: "Overview" };

const LAST_MONTH = [termOf("since", "30d")];

export default async function OverviewPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}): Promise<ReactNode> {
  const workspace = indexedWorkspace();
  const query = firstOf((await searchParams).q) ?? (await defaultQuery(workspace));
  const filter = parseQuery(query);
  const version = pageVersion(workspace);
  const status = await indexStatus(workspace);
  const overview = filter.ok ? await overviewOf(workspace, filter.value, Date.now(), HOUR) : filter;
  const isEmpty = overview.ok && overview.value.current.traces.count === 0;
  const offer = filter.ok && isEmpty ? await offerQuery(workspace, filter.value) : null;

  return (
    <Page>
      <Navigation>
        <div className="flex flex-wrap items-center gap-2">
          <h1 className="mr-2 text-base font-semibold tracking-tight">Overview</h1>
          <SearchBar page="/overview" query={query} isInvalid={!filter.ok} />
          {filter.ok && <PeriodLinks page="/overview" filter={filter.value} />}
        </div>
        <KeepFresh {...version} />
        {status.ok && <LiveIndex status={status.value} />}
        {!overview.ok && <ProblemCallout problem={overview} />}
        {isEmpty && status.ok && (
          <Panel className="flex-1">
            <NoTraces page="/overview" status={status.value} offer={offer} />
          </Panel>
        )}
        {overview.ok && !isEmpty && (
          <>
            <FindingsPanel findings={overview.value.findings} />
            <RunsPanel overview={overview.value} />
            <RecoveryTiles overview={overview.value} />
            <Breakdowns overview={overview.value} />
          </>
        )}
      </Navigation>
    </Page>
  );
}

/** Logs that have just been imported may all be older than a month. */
async function defaultQuery(workspace: Workspace): Promise<string> {
  const recent = await listTraces(workspace, LAST_MONTH, { limit: 0 });
  return recent.ok && recent.value.total === 0 ? "" : printQuery(LAST_MONTH);
}
