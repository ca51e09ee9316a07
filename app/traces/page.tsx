import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { LiveIndex } from "@/app/components/inspector/live-index";
import { Navigation } from "@/app/components/inspector/navigation";
import { NoTraces, Offered } from "@/app/components/inspector/no-traces";
import { PeriodLinks } from "@/app/components/inspector/period-links";
import { firstOf } from "@/app/components/inspector/query-href";
import { SearchBar } from "@/app/components/inspector/search-bar";
import { type Series, StackedBars } from "@/app/components/inspector/stacked-bars";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import { Page } from "@/app/components/ui/page-layout";
import { Panel } from "@/app/components/ui/panel";
import { GoldenMarks } from "@/app/goldens/save-golden-button";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { pageVersion } from "@/app/server/page-version";
import { AGENT_TITLES } from "@/lib/agents/table";
import { goldensOfTraces } from "@/lib/goldens/golden-marks";
import { asksForExperiment, type Filter } from "@/lib/query/filter";
import { parseQuery } from "@/lib/query/parse-query";
import { parseSortOrder, type SortOrder } from "@/lib/query/sort-order";
import { type IndexStatus, indexStatus } from "@/lib/trace-index/query/index-status";
import { type Offer, offerQuery } from "@/lib/trace-index/query/offer-query";
import { searchTraces, type TraceSearch } from "@/lib/trace-index/query/search-traces";
import { Facets } from "./facets";
import { FindLogsButton, ImportButton, ImportZone } from "./import-zone";
import { ListActions, Pager } from "./list-actions";
import type { ListPlace } from "./list-place";
import { TraceTable } from "./trace-table";
import { UnreadableFiles } from "./unreadable-files";

export const metadata: Metadata = { title: "Traces" };

export default async function TracesPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}): Promise<ReactNode> {
  const given = await searchParams;
  const query = firstOf(given.q) ?? "";
  const sort = firstOf(given.sort) ?? "";
  const after = firstOf(given.after) ?? null;
  const workspace = indexedWorkspace();
  const filter = parseQuery(query);
  const order = parseSortOrder(sort);
  const version = pageVersion(workspace);
  // The status is read first, so that a change between the two makes the page refresh rather than stay behind.
  const status = await indexStatus(workspace);
  const found = !filter.ok
    ? filter
    : !order.ok
      ? order
      : await searchTraces(workspace, filter.value, { after, order: order.value });
  const goldens = goldensOfTraces(workspace, found.ok ? found.value.rows.map(({ trace_id }) => trace_id) : []);
  const offer = filter.ok && found.ok ? await offerQuery(workspace, filter.value, found.value.total) : null;

  return (
    <Page width="full">
      <Navigation>
        <div className="flex flex-1 flex-col gap-3">
          <div className="flex flex-wrap items-center gap-2">
            <h1 className="mr-2 text-base font-semibold tracking-tight">Traces</h1>
            <SearchBar page="/traces" query={query} isInvalid={!filter.ok} />
            {filter.ok && <PeriodLinks page="/traces" filter={filter.value} />}
            <FindLogsButton workspaceId={workspace.id} />
            <ImportButton workspaceId={workspace.id} />
          </div>
          <ImportZone workspaceId={workspace.id} agents={AGENT_TITLES} />
          <KeepFresh {...version} />
          {status.ok && <LiveIndex status={status.value} />}
          {status.ok && status.value.unreadable > 0 && (
            <UnreadableFiles workspace={workspace} count={status.value.unreadable} />
          )}
          {!found.ok && <ProblemCallout problem={found} />}
          {filter.ok && order.ok && found.ok && status.ok && (
            <GoldenMarks value={goldens}>
              <Results
                found={found.value}
                status={status.value}
                list={{ query, sort, after }}
                filter={filter.value}
                order={order.value}
                offer={offer}
              />
            </GoldenMarks>
          )}
        </div>
      </Navigation>
    </Page>
  );
}

interface ResultsProps {
  found: TraceSearch;
  status: IndexStatus;
  list: ListPlace;
  filter: Filter;
  order: SortOrder;
  offer: Offer | null;
}

function Results({ found, status, list, filter, order, offer }: ResultsProps): ReactNode {
  const { total, rows, next, facets, histogram } = found;
  const nothing = (
    <Panel className="flex-1">
      <NoTraces page="/traces" status={status} offer={offer} />
    </Panel>
  );
  if (status.indexed === 0) return nothing;
  return (
    <div className="flex items-start gap-4">
      <Facets facets={facets} filter={filter} />
      {total === 0 ? (
        nothing
      ) : (
        <div className="flex min-w-0 flex-1 flex-col gap-3">
          {offer && (
            <Callout>
              <Offered page="/traces" offer={offer} />
            </Callout>
          )}
          <Panel>
            <Histogram bins={histogram} />
          </Panel>
          <Panel
            flush
            title={plural(total, "trace")}
            description={total < status.listed && !filter.some(asksForExperiment) && `of ${formatCount(status.listed)}`}
            actions={<ListActions query={list.query} />}
          >
            <TraceTable rows={rows} list={list} order={order} />
            <Pager list={list} next={next} />
          </Panel>
        </div>
      )}
    </div>
  );
}

const SERIES: Series[] = [
  { label: "Failed", fill: "bg-chart-failed" },
  { label: "Met an error", fill: "bg-chart-repaired" },
  { label: "No error", fill: "bg-chart-clean" },
];

function Histogram({ bins }: { bins: TraceSearch["histogram"] }): ReactNode {
  const stacks = bins.map(({ from, to, all, failed, recovered, clean }) => ({
    from,
    to,
    query: all.query,
    counts: [failed.count, recovered.count, clean.count],
  }));
  const haveAllRun = bins.every(
    ({ all, failed, recovered, clean }) => all.count === failed.count + recovered.count + clean.count,
  );
  return (
    <StackedBars counted={haveAllRun ? "traces" : "traces that ran"} series={SERIES} bars={stacks} height="h-16" />
  );
}
