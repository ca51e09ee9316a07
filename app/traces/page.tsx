import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NoTraces, Offered } from "@/app/components/inspector/no-traces";
import { QueryPage } from "@/app/components/inspector/query-page";
import { type Series, StackedBars } from "@/app/components/inspector/stacked-bars";
import { firstOf, type SearchParams } from "@/app/components/links";
import { formatCount, plural } from "@/app/components/ui/format";
import { Callout } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { GoldenMarks } from "@/app/goldens/save-golden-button";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { AGENT_TITLES } from "@/lib/agents/table";
import { goldensOfTraces } from "@/lib/goldens/golden-marks";
import { type Result, succeed } from "@/lib/protocol/result";
import { asksForExperiment, type Filter } from "@/lib/query/filter";
import { parseSortOrder } from "@/lib/query/sort-order";
import { type IndexStatus, unreadableFiles } from "@/lib/trace-index/query/index-status";
import { offerQuery } from "@/lib/trace-index/query/offer-query";
import { searchTraces, type TraceSearch } from "@/lib/trace-index/query/search-traces";
import type { Workspace } from "@/lib/workspace/workspace";
import type { ListPlace } from "../components/links";
import { Facets } from "./facets";
import { ImportButtons, ImportZone } from "./import-zone";
import { ListActions, Pager } from "./list-actions";
import { TraceTable } from "./trace-table";

export const metadata: Metadata = { title: "Traces" };

const MAX_UNREADABLE = 50;

const SERIES: Series[] = [
  { label: "Failed", fill: "bg-chart-failed" },
  { label: "Met an error", fill: "bg-chart-repaired" },
  { label: "No error", fill: "bg-chart-clean" },
];

export default async function TracesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { q, sort, after } = await searchParams;
  const list = { query: firstOf(q) ?? "", sort: firstOf(sort) ?? "", after: firstOf(after) };
  const workspace = indexedWorkspace();
  return (
    <QueryPage
      page="/traces"
      query={list.query}
      actions={<ImportButtons workspaceId={workspace.id} />}
      notices={<ImportZone workspaceId={workspace.id} agents={AGENT_TITLES} />}
      draw={(filter, status) => drawList(list, filter, status)}
    />
  );
}

async function drawList(list: ListPlace, filter: Filter, status: IndexStatus): Promise<Result<ReactNode>> {
  const workspace = indexedWorkspace();
  const order = parseSortOrder(list.sort);
  if (!order.ok) return order;
  const found = await searchTraces(workspace, filter, { after: list.after, order: order.value });
  if (!found.ok) return found;
  const { total, rows, next, facets, histogram } = found.value;
  const offer = await offerQuery(workspace, filter, total);
  const ids = rows.map(({ trace_id }) => trace_id);
  return succeed(
    <GoldenMarks value={goldensOfTraces(workspace, ids)}>
      {status.unreadable > 0 && <UnreadableFiles workspace={workspace} count={status.unreadable} />}
      <div className={status.indexed > 0 ? "flex items-start gap-4" : "contents"}>
        {status.indexed > 0 && <Facets facets={facets} filter={filter} />}
        {total === 0 ? (
          <NoTraces page="/traces" status={status} offer={offer} />
        ) : (
          <div className="flex min-w-0 flex-1 flex-col gap-3">
            {offer && (
              <Callout>
                <Offered page="/traces" offer={offer} />
              </Callout>
            )}
            <Histogram bins={histogram} />
            <Panel
              flush
              title={plural(total, "trace")}
              description={
                total < status.listed && !filter.some(asksForExperiment) && `of ${formatCount(status.listed)}`
              }
              actions={<ListActions query={list.query} />}
            >
              <TraceTable rows={rows} list={list} order={order.value} />
              <Pager list={list} next={next} />
            </Panel>
          </div>
        )}
      </div>
    </GoldenMarks>,
  );
}

function Histogram({ bins }: { bins: TraceSearch["histogram"] }): ReactNode {
  const bars = bins.map(({ from, to, all, failed, recovered, clean }) => {
    return { from, to, query: all.query, counts: [failed.count, recovered.count, clean.count] };
  });
  const haveAllRun = bins.every((bin) => bin.all.count === bin.failed.count + bin.recovered.count + bin.clean.count);
  return (
    <Panel>
      <StackedBars counted={haveAllRun ? "traces" : "traces that ran"} series={SERIES} bars={bars} height="h-16" />
    </Panel>
  );
}

async function UnreadableFiles({ workspace, count }: { workspace: Workspace; count: number }): Promise<ReactNode> {
  const files = await unreadableFiles(workspace, MAX_UNREADABLE);
  return (
    <Callout tone="warning">
      <details>
        <summary>{plural(count, "file")} in .papa-yu/traces can't be read as a trace</summary>
        <ul className="mt-1 space-y-0.5 text-xs">
          {(files.ok ? files.value : []).map(({ file, reason }) => (
            <li key={file}>
              <code className="font-mono">{file}</code> <span className="text-muted">{reason}</span>
            </li>
          ))}
          {count > MAX_UNREADABLE && <li className="text-muted">And {formatCount(count - MAX_UNREADABLE)} more.</li>}
        </ul>
      </details>
    </Callout>
  );
}
