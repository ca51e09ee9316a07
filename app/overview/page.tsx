import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NoTraces } from "@/app/components/inspector/no-traces";
import { QueryPage } from "@/app/components/inspector/query-page";
import { firstOf, type SearchParams } from "@/app/components/links";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { type Result, succeed } from "@/lib/protocol/result";
import { type Filter, termOf } from "@/lib/query/filter";
import { HOUR } from "@/lib/query/time-range";
import { overviewOf } from "@/lib/reports/overview";
import type { IndexStatus } from "@/lib/trace-index/query/index-status";
import { offerQuery } from "@/lib/trace-index/query/offer-query";
import { searchIndex } from "@/lib/trace-index/query/read-index";
import type { Workspace } from "@/lib/workspace/workspace";
import { Breakdowns } from "./breakdowns";
import { FindingsPanel } from "./findings-panel";
import { RecoveryTiles, RunsPanel } from "./runs-panel";

export const metadata: Metadata = { title: "Overview" };

export default async function OverviewPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const workspace = indexedWorkspace();
  const query = firstOf((await searchParams).q) ?? (await defaultQuery(workspace));

  async function draw(filter: Filter, status: IndexStatus): Promise<Result<ReactNode>> {
    const overview = await overviewOf(workspace, filter, Date.now(), HOUR);
    if (!overview.ok) return overview;
    if (overview.value.current.traces.count === 0) {
      return succeed(<NoTraces page="/overview" status={status} offer={await offerQuery(workspace, filter)} />);
    }
    return succeed(
      <>
        <FindingsPanel findings={overview.value.findings} />
        <RunsPanel overview={overview.value} />
        <RecoveryTiles overview={overview.value} />
        <Breakdowns overview={overview.value} />
      </>,
    );
  }

  return <QueryPage page="/overview" query={query} draw={draw} />;
}

/** Logs that have just been imported may all be older than a month. */
async function defaultQuery(workspace: Workspace): Promise<string> {
  const recent = await searchIndex(workspace, (search) => search.find([termOf("since", "30d")]).figure());
  return recent.ok && recent.value.count > 0 ? recent.value.query : "";
}
