import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LiveIndex } from "@/app/components/inspector/live-index";
import { Navigation } from "@/app/components/inspector/navigation";
import { NoTraces } from "@/app/components/inspector/no-traces";
import { PeriodLinks } from "@/app/components/inspector/period-links";
import { firstOf } from "@/app/components/inspector/query-href";
import { SearchBar } from "@/app/components/inspector/search-bar";
import { ProblemCallout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import { Page } from "@/app/components/ui/page-layout";
import { Panel } from "@/app/components/ui/panel";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { parseQuery } from "@/lib/query/parse-query";
import type { Figure } from "@/lib/search/query/figures";
import { type IndexStatus, indexStatus } from "@/lib/search/query/index-status";
import { looserQuery, searchTraces, type TraceSearch } from "@/lib/search/query/search-traces";
import { Facets } from "./facets";
import { Histogram } from "./histogram";
import { ImportButton, ImportProgress, ImportZone } from "./import-zone";
import { ListActions, Pager } from "./list-actions";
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
  const after = firstOf(given.after) ?? null;
  const workspace = indexedWorkspace();
  const filter = parseQuery(query);
  // The status is read first, so that a change between the two makes the page refresh rather than stay behind.
  const status = await indexStatus(workspace);
  const found = filter.ok ? await searchTraces(workspace, filter.value, { after }) : filter;
  const looser = filter.ok && found.ok && found.value.total === 0 ? await looserQuery(workspace, filter.value) : null;

  return (
    <Page width="full">
      <Navigation>
        <ImportZone>
          <div className="flex flex-wrap items-center gap-2">
            <h1 className="mr-2 text-base font-semibold tracking-tight">Traces</h1>
            <SearchBar page="/traces" query={query} isInvalid={!filter.ok} />
            {filter.ok && <PeriodLinks page="/traces" filter={filter.value} />}
            <ImportButton />
          </div>
          <ImportProgress />
          {status.ok && <LiveIndex status={status.value} />}
          {status.ok && status.value.unreadable > 0 && (
            <UnreadableFiles workspace={workspace} count={status.value.unreadable} />
          )}
          {!found.ok && <ProblemCallout problem={found} />}
          {found.ok && status.ok && (
            <Results found={found.value} status={status.value} query={query} after={after} looser={looser} />
          )}
        </ImportZone>
      </Navigation>
    </Page>
  );
}

interface ResultsProps {
  found: TraceSearch;
  status: IndexStatus;
  query: string;
  after: string | null;
  looser: Figure | null;
}

function Results({ found, status, query, after, looser }: ResultsProps): ReactNode {
  const { total, rows, next, facets, histogram } = found;
  const nothing = (
    <Panel className="flex-1">
      <NoTraces page="/traces" status={status} looser={looser} />
    </Panel>
  );
  if (status.indexed === 0) return nothing;
  return (
    <div className="flex items-start gap-4">
      <Facets facets={facets} />
      {total === 0 ? (
        nothing
      ) : (
        <div className="flex min-w-0 flex-1 flex-col gap-3">
          <Panel>
            <Histogram bars={histogram.bars} />
          </Panel>
          <Panel
            flush
            title={plural(total, "trace")}
            description={total < status.indexed && `of ${formatCount(status.indexed)}`}
            actions={<ListActions query={query} />}
          >
            <TraceTable rows={rows} />
            <Pager query={query} isFirst={after === null} next={next} />
          </Panel>
        </div>
      )}
    </div>
  );
}
