import { FileWarning } from "lucide-react";
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { decodeSegment, firstOf, type PageOfId, traceHref } from "@/app/components/links";
import { LinkButton } from "@/app/components/ui/button";
import { Sentence } from "@/app/components/ui/notices";
import { EmptyPage, Page } from "@/app/components/ui/page-layout";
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
import { readTriage } from "@/lib/traces/triage";
import { Aftermath, SessionPanel } from "./session-panels";
import { loadTraceModel } from "./trace-model";
import { TraceView } from "./trace-view";
import { TriageBar } from "./triage-bar";

export async function generateMetadata({ params }: PageOfId): Promise<Metadata> {
  const id = decodeSegment((await params).id);
  return { title: `Trace ${id.replace(/^online_/, "").slice(0, 8)}` };
}

export default async function TracePage({ params, searchParams }: PageOfId): Promise<ReactNode> {
  const id = decodeSegment((await params).id);
  const workspace = indexedWorkspace();
  const version = pageVersion(workspace, id);
  const model = loadTraceModel(workspace, id);
  if (!model.ok) {
    if (model.code !== "ERR_NOT_FOUND" && model.code !== "ERR_BAD_INPUT")
      return <UnreadableTrace id={id} problem={model} />;
    // The start of an id will do, as it does for `papayu show`.
    const whole = resolveTraceId(workspace, id);
    return whole.ok && whole.value !== id ? redirect(traceHref(whole.value)) : notFound();
  }

  const { trace } = model.value;
  const given = await searchParams;
  // A trace that was not opened from a list stands among all traces, or among those of its experiment.
  const query = firstOf(given.q) ?? (trace.experiment ? printQuery([termOf("experiment", trace.experiment)]) : "");
  const list = { query, sort: firstOf(given.sort) ?? "", after: firstOf(given.after) };
  const [filter, order] = [parseQuery(list.query), parseSortOrder(list.sort)];
  const found = filter.ok && order.ok ? await neighboursOf(workspace, filter.value, order.value, trace.trace_id) : null;
  const neighbours = found?.ok ? found.value : { previous: null, next: null };
  const story =
    trace.session_id === null || trace.experiment ? null : await loadStory(workspace, trace.session_id, trace);
  const triage = readTriage(workspace, trace.trace_id);
  return (
    <GoldenMarks value={goldensOfTraces(workspace, [id])}>
      <KeepFresh {...version} />
      <Page key={id} width="full">
        <TriageBar traceId={trace.trace_id} list={list} neighbours={neighbours} stored={triage} />
        <TraceView model={model.value}>
          {story?.ok && <Aftermath story={story.value} traceId={id} />}
          {story?.ok && <SessionPanel story={story.value} traceId={id} />}
        </TraceView>
      </Page>
    </GoldenMarks>
  );
}

function UnreadableTrace({ id, problem }: { id: string; problem: Problem }): ReactNode {
  const back = <LinkButton href="/traces">Back to the traces</LinkButton>;
  const kept = `\`.papa-yu/traces/${id}.json\` has been left as it is, and no other trace is affected.`;
  return (
    <EmptyPage heading="Unreadable trace" icon={FileWarning} title={problem.message} actions={back}>
      <Sentence text={`${explainCode(problem.code)?.cure ?? ""} ${kept}`} />
    </EmptyPage>
  );
}
