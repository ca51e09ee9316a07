import { ListFilter } from "lucide-react";
import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { decodeSegment, queryHref, type SearchParams } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { LinkButton, TextLink } from "@/app/components/ui/button";
import { formatCount, plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout, ProgressBar, Spinner } from "@/app/components/ui/notices";
import { Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { RANGE_NOTE, ShareFigure, VerdictCallout } from "@/app/components/ui/share";
import { currentWorkspace } from "@/app/server/current";
import type { Experiment } from "@/lib/experiments/experiment";
import { readExperiment } from "@/lib/experiments/experiment-store";
import { describeCases } from "@/lib/experiments/plan-experiment";
import { commonErrors, figureRows, resultsQuery, SCORE_LABELS, shownScores, WARNING } from "@/lib/experiments/report";
import { readSummary, type Summary } from "@/lib/experiments/summary";
import { experimentsVersion } from "../../server/page-version";
import { CancelButton, DeleteExperiment, JudgeAgain, Resume } from "../controls";
import { Matrix } from "./matrix";

export const metadata: Metadata = { title: "Experiment" };

interface ExperimentPageProps {
  params: Promise<{ name: string }>;
  searchParams: SearchParams;
}

export default async function ExperimentPage({ params, searchParams }: ExperimentPageProps): Promise<ReactNode> {
  const workspace = currentWorkspace();
  const version = experimentsVersion();
  const stored = readExperiment(workspace, decodeSegment((await params).name));
  if (!stored.ok && stored.code === "ERR_NOT_FOUND") notFound();
  const read = stored.ok ? readSummary(workspace, stored.value) : stored;
  if (!read.ok) {
    return (
      <Page>
        <ProblemCallout problem={read} />
      </Page>
    );
  }
  const { experiment, running, summary, results } = read.value;
  const { name } = experiment;
  const { missing: open, planned_runs: total } = summary;
  const own = { workspaceId: workspace.id, name };
  const actions = (
    <>
      <LinkButton href={queryHref("/traces", resultsQuery(name))} icon={ListFilter}>
        List its traces
      </LinkButton>
      {!running && <DeleteExperiment {...own} />}
    </>
  );

  return (
    <Page>
      <PageHeader title={name} description={factsOf(experiment, summary)} actions={actions} />
      {running && <KeepFresh {...version} />}
      {running && (
        <Panel>
          <div className="flex items-center gap-4 whitespace-nowrap">
            <Spinner label={`${formatCount(total - open)} of ${plural(total, "run")}`} />
            <ProgressBar label="Runs" value={total - open} max={total} />
            <CancelButton {...own} />
          </div>
        </Panel>
      )}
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
      <Matrix experiment={experiment} results={results} given={await searchParams} />
      {!running && !summary.scripted && <JudgeAgain {...own} judge={experiment.judge} />}
      <div className="text-xs text-muted empty:hidden">
        {describeCases(experiment).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </Page>
  );
}

function factsOf(experiment: Experiment, { scripted }: Summary): ReactNode {
  const { cases, skipped, repeat, query, goldens, judge, created_at } = experiment;
  // `rerun` also takes the starts of ids, which as a query would list nothing.
  const isId = (word: string): boolean =>
    word.length >= 8 && [...cases, ...skipped].some(({ id }) => id.startsWith(word));
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs wrap-anywhere">
      {scripted && <Badge tone="accent">scripted replies, no model</Badge>}
      <RelativeTime at={created_at} />
      <span>
        {plural(cases.length, "case")}
        {repeat > 1 && `, each ${repeat} times`}
      </span>
      {query !== null && !query.split(" ").every(isId) && (
        <span>
          from <TextLink href={queryHref("/traces", query)}>{query || "all traces"}</TextLink>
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

/** The variants side by side. */
function Scores({ summary }: { summary: Summary }): ReactNode {
  const { experiment, variants } = summary;
  const row = (label: string, cells: ReactNode[]): ReactNode => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {variants.map(({ name }, at) => (
        <td key={name} className="tabular-nums">
          {cells[at]}
        </td>
      ))}
    </tr>
  );
  return (
    <Panel flush title="Scores" aria-label="Scores" description={<span className="text-warning">{WARNING}</span>}>
      <div className="overflow-x-auto">
        <table className="data-table table-fixed" style={{ minWidth: `${13 + 13 * variants.length}rem` }}>
          <thead>
            <tr>
              <td className="w-52" />
              {variants.map(({ name, model, prompt, protocol, temperature, effort }, at) => (
                <th key={name} scope="col" className="py-2 align-top whitespace-normal! wrap-anywhere">
                  <TextLink href={queryHref("/traces", resultsQuery(experiment, name))} className="text-sm">
                    {name}
                  </TextLink>
                  {at === 0 && variants.length > 1 && <Badge className="ml-2">baseline</Badge>}
                  <div className="font-normal">
                    {model && model !== name && `${model} · `}prompt {prompt} · v{protocol}
                    {temperature !== null && ` · temperature ${temperature}`}
                    {effort && ` · effort ${effort}`}
                  </div>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shownScores(summary).map((score) =>
              row(
                SCORE_LABELS[score],
                variants.map(({ name, rates }) => <ShareFigure key={name} share={rates[score]} />),
              ),
            )}
            {figureRows(summary).map(([label = "", ...cells]) => row(label, cells))}
          </tbody>
        </table>
      </div>
      <p className="border-t px-3 py-2 text-xs text-muted">{RANGE_NOTE} The runs of one request count as one there.</p>
    </Panel>
  );
}
