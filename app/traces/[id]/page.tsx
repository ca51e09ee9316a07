import { FileWarning } from "lucide-react";
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { firstOf } from "@/app/components/inspector/query-href";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { Sentence } from "@/app/components/ui/sentence";
import { GoldenMarks } from "@/app/goldens/save-golden-button";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { pageVersion } from "@/app/server/page-version";
import { goldensOfTraces } from "@/lib/goldens/golden-marks";
import { explainCode } from "@/lib/protocol/error-codes";
import type { Problem } from "@/lib/protocol/result";
import { termOf } from "@/lib/query/filter";
import { parseQuery } from "@/lib/query/parse-query";
import { printQuery } from "@/lib/query/print-query";
import { parseSortOrder } from "@/lib/query/sort-order";
import { loadStory } from "@/lib/reports/sessions";
import { neighboursOf } from "@/lib/trace-index/query/search-traces";
import { resolveTraceId } from "@/lib/traces/read-trace";
import type { Trace } from "@/lib/traces/trace-format";
import { readTriage } from "@/lib/traces/triage";
import type { Workspace } from "@/lib/workspace/workspace";
import { Aftermath } from "./aftermath";
import { decodeSegment, traceHref } from "./links";
import { SessionPanel } from "./panels/session-panel";
import { loadTraceModel } from "./trace-model";
import { TraceView } from "./trace-view";
import { TriageBar } from "./triage-bar";

type SearchParams = Record<string, string | string[] | undefined>;

interface TracePageProps {
  searchParams: Promise<SearchParams>;
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: TracePageProps): Promise<Metadata> {
  return {
    title: `Trace ${decodeSegment((await params).id)
      .replace(/^online_/, "")
      .slice(0, 8)}`,
  };
}

export default async function TracePage({ params, searchParams }: TracePageProps): Promise<ReactNode> {
  const id = decodeSegment((await params).id);
  const workspace = indexedWorkspace();
  const version = pageVersion(workspace, id);
  const model = loadTraceModel(workspace, id);
  if (model.ok) {
    const toolbar = await toolbarOf(workspace, model.value.trace, await searchParams);
    const { trace } = model.value;
    const story =
      trace.session_id === null || trace.experiment ? null : await loadStory(workspace, trace.session_id, trace);
    const aftermath = story?.ok && <Aftermath workspace={workspace} story={story.value} traceId={id} />;
    const session = story?.ok && <SessionPanel story={story.value} traceId={id} />;
    return (
      <GoldenMarks value={goldensOfTraces(workspace, [id])}>
        <KeepFresh {...version} />
        <TraceView key={id} model={model.value} toolbar={toolbar} aftermath={aftermath} session={session} />
      </GoldenMarks>
    );
  }
  if (model.code === "ERR_BAD_INPUT") notFound();
  if (model.code !== "ERR_NOT_FOUND") return <UnreadableTrace id={id} problem={model} />;

  // The start of an id will do, as it does for `papayu show`.
  const whole = resolveTraceId(workspace, id);
  if (whole.ok && whole.value !== id) redirect(traceHref(whole.value));
  notFound();
}

/** A trace that was not opened from a list stands among all traces, or among those of its experiment. */
async function toolbarOf(
  workspace: Workspace,
  { trace_id, experiment }: Trace,
  given: SearchParams,
): Promise<ReactNode> {
  const query = firstOf(given.q) ?? (experiment ? printQuery([termOf("experiment", experiment)]) : "");
  const list = { query, sort: firstOf(given.sort) ?? "", after: firstOf(given.after) };
  const [filter, order] = [parseQuery(list.query), parseSortOrder(list.sort)];
  const found = filter.ok && order.ok ? await neighboursOf(workspace, filter.value, order.value, trace_id) : null;
  const neighbours = found?.ok ? found.value : { previous: null, next: null };
  return <TriageBar traceId={trace_id} list={list} neighbours={neighbours} stored={readTriage(workspace, trace_id)} />;
}

function UnreadableTrace({ id, problem }: { id: string; problem: Problem }): ReactNode {
  return (
    <Page width="narrow">
      <PageHeader title="Unreadable trace" description={<code className="font-mono">.papa-yu/traces/{id}.json</code>} />
      <EmptyState
        icon={FileWarning}
        title={problem.message}
        actions={<LinkButton href="/traces">Back to the traces</LinkButton>}
      >
        <Sentence text={explainCode(problem.code)?.cure ?? ""} /> The file has been left as it is, and no other trace is
        affected.
      </EmptyState>
    </Page>
  );
}
