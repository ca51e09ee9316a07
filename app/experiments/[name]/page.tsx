import { ListFilter } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { firstOf, queryHref } from "@/app/components/inspector/query-href";
import { Badge } from "@/app/components/ui/badge";
import { LinkButton } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { plural } from "@/app/components/ui/format";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { VerdictCallout } from "@/app/components/ui/share";
import { currentWorkspace } from "@/app/server/current";
import type { Experiment } from "@/lib/experiments/experiment";
import { isRunning, readExperiment } from "@/lib/experiments/experiment-store";
import { describeCases } from "@/lib/experiments/plan-experiment";
import { commonErrors, readSummary, resultsQuery } from "@/lib/experiments/summary";
import type { Problem } from "@/lib/protocol/result";
import { experimentsVersion } from "../version";
import { DeleteButton, JudgeAgain, Resume, Running } from "./controls";
import { Matrix } from "./matrix";
import { Scores } from "./scores";

export const metadata: Metadata = { title: "Experiment" };

export default async function ExperimentPage({
  params,
  searchParams,
}: {
  params: Promise<{ name: string }>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}): Promise<ReactNode> {
  const workspace = currentWorkspace();
  const version = experimentsVersion();
  const stored = readExperiment(workspace, decodeURIComponent((await params).name));
  if (!stored.ok && stored.code === "ERR_NOT_FOUND") notFound();
  if (!stored.ok) return <Unreadable problem={stored} />;
  const experiment = stored.value;
  const { name } = experiment;
  // In this order, the last result can't slip in unseen just as the experiment ends.
  const running = isRunning(workspace, name);
  const logged = readSummary(workspace, experiment);
  if (!logged.ok) return <Unreadable problem={logged} />;
  const { summary, results } = logged.value;
  const open = summary.missing;
  const given = await searchParams;
  const own = { workspaceId: workspace.id, name };
  const actions = (
    <>
      <LinkButton href={queryHref("/traces", resultsQuery(name))} icon={ListFilter}>
        List its traces
      </LinkButton>
      {!running && <DeleteButton {...own} />}
    </>
  );

  return (
    <Page>
      <PageHeader
        title={name}
        description={<Facts experiment={experiment} scripted={summary.scripted} />}
        actions={actions}
      />
      {running && <KeepFresh {...version} />}
      {running && <Running {...own} done={summary.planned_runs - open} total={summary.planned_runs} />}
      {!running && open > 0 && <Resume {...own} open={open} />}
      {commonErrors(summary, results).map((error) => (
        <Callout key={error} tone="warning" title={error} />
      ))}
      {/* Whoever watches a verdict and stops when they like it would be fooled far more often than 5% of the time. */}
      {!running &&
        summary.variants.map(
          ({ name: variant, verdict, sentence = "", p_value = 1 }) =>
            verdict && <VerdictCallout key={variant} comparison={{ verdict, sentence, p_value }} />,
        )}
      <Scores summary={summary} />
      <Matrix
        experiment={experiment}
        results={results}
        onlyDisagreeing={firstOf(given.show) === "disagree"}
        page={Math.max(1, Math.trunc(Number(firstOf(given.page))) || 1)}
      />
      {!running && !summary.scripted && <JudgeAgain {...own} judge={experiment.judge} />}
      <div className="text-xs text-muted empty:hidden">
        {describeCases(experiment).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </Page>
  );
}

function Facts({ experiment, scripted }: { experiment: Experiment; scripted: boolean }): ReactNode {
  const { cases, repeat, query, goldens, judge, created_at } = experiment;
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs wrap-anywhere">
      {scripted && <Badge tone="accent">scripted replies, no model</Badge>}
      <RelativeTime at={created_at} />
      <span>
        {plural(cases.length, "case")}
        {repeat > 1 && `, each ${repeat} times`}
      </span>
      {query !== null && (
        <span>
          from{" "}
          <Link prefetch={false} href={queryHref("/traces", query)} className="link">
            {query || "all traces"}
          </Link>
        </span>
      )}
      {goldens !== null && <span>from the goldens in {goldens}</span>}
      {judge !== null && (
        <span>
          judged by <code>{judge}</code>
        </span>
      )}
    </div>
  );
}

function Unreadable({ problem }: { problem: Problem }): ReactNode {
  return (
    <Page>
      <ProblemCallout problem={problem} />
    </Page>
  );
}
