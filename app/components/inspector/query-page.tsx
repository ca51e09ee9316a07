import type { ReactNode } from "react";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { pageVersion } from "@/app/server/page-version";
import type { Result } from "@/lib/protocol/result";
import type { Filter } from "@/lib/query/filter";
import { parseQuery } from "@/lib/query/parse-query";
import { type IndexStatus, indexStatus } from "@/lib/trace-index/query/index-status";
import { ProblemCallout } from "../ui/notices";
import { Page } from "../ui/page-layout";
import { KeepFresh, LiveIndex } from "./keep-fresh";
import { Navigation } from "./navigation";
import { PeriodLinks, SearchBar } from "./search-bar";

const PAGES = {
  "/traces": { title: "Traces", width: "full" },
  "/overview": { title: "Overview", width: "wide" },
} as const;

interface QueryPageProps {
  page: keyof typeof PAGES;
  query: string;
  /** Beside the search bar, and right below it. */
  actions?: ReactNode;
  notices?: ReactNode;
  draw: (filter: Filter, status: IndexStatus) => Promise<Result<ReactNode>>;
}

/** A page that shows what a query finds, and follows the index. */
export async function QueryPage({ page, query, actions, notices, draw }: QueryPageProps): Promise<ReactNode> {
  const workspace = indexedWorkspace();
  const filter = parseQuery(query);
  // These two are read first, so that a change while the rest is read makes the page refresh rather than stay behind.
  const version = pageVersion(workspace);
  const status = await indexStatus(workspace);
  const drawn = !filter.ok ? filter : status.ok ? await draw(filter.value, status.value) : status;
  return (
    <Page width={PAGES[page].width}>
      <Navigation>
        <div className="flex flex-wrap items-center gap-2">
          <h1 className="mr-2 text-base font-semibold tracking-tight">{PAGES[page].title}</h1>
          <SearchBar page={page} query={query} isInvalid={!filter.ok} />
          {filter.ok && <PeriodLinks page={page} filter={filter.value} />}
          {actions}
        </div>
        {notices}
        <KeepFresh {...version} />
        {status.ok && <LiveIndex status={status.value} />}
        {drawn.ok ? drawn.value : <ProblemCallout problem={drawn} />}
      </Navigation>
    </Page>
  );
}
