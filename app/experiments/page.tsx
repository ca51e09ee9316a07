import { FlaskConical, Plus, Scale } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { experimentHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { LinkButton, TextLink } from "@/app/components/ui/button";
import { formatCount } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { EmptyState, Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { VERDICT_TONES } from "@/app/components/ui/share";
import { currentWorkspace } from "@/app/server/current";
import type { Experiment } from "@/lib/experiments/experiment";
import { listExperiments } from "@/lib/experiments/experiment-store";
import { readSummary } from "@/lib/experiments/summary";
import { percentOf } from "@/lib/statistics/rates";
import type { Workspace } from "@/lib/workspace/workspace";
import { experimentsVersion } from "../server/page-version";

export const metadata: Metadata = { title: "Experiments" };

export default function ExperimentsPage(): ReactNode {
  const workspace = currentWorkspace();
  const version = experimentsVersion();
  const experiments = listExperiments(workspace);
  const actions = (
    <>
      <LinkButton href="/compare" icon={Scale}>
        Compare two queries
      </LinkButton>
      <LinkButton href="/rerun" variant="primary" icon={Plus}>
        New experiment
      </LinkButton>
    </>
  );
  return (
    <Page>
      <KeepFresh {...version} />
      <PageHeader
        title="Experiments"
        description="Ask past requests again, and learn whether another model or prompt is really better."
        actions={actions}
      />
      {experiments.length === 0 ? (
        <Panel className="flex-1">
          <EmptyState icon={FlaskConical} title="No experiments yet">
            Find some failures on the <TextLink href="/traces?q=code:*">Traces page</TextLink> and press “Ask again
            with…”, or run <code>papayu rerun</code>.
          </EmptyState>
        </Panel>
      ) : (
        <Panel flush>
          <table className="data-table">
            <thead>
              <tr>
                <th>Name</th>
                <th>Cases</th>
                <th>Applies, by variant</th>
                <th>Started</th>
              </tr>
            </thead>
            <tbody>
              {experiments.map((experiment) => (
                <Row key={experiment.id} workspace={workspace} experiment={experiment} />
              ))}
            </tbody>
          </table>
        </Panel>
      )}
    </Page>
  );
}

function Row({ workspace, experiment }: { workspace: Workspace; experiment: Experiment }): ReactNode {
  const { name, created_at } = experiment;
  const results = readSummary(workspace, experiment);
  if (!results.ok) {
    return (
      <tr>
        <td colSpan={4}>
          <ProblemCallout problem={results} />
        </td>
      </tr>
    );
  }
  const { running, summary } = results.value;
  const { cases, scripted, missing, planned_runs, variants } = summary;
  return (
    <tr>
      <td>
        <div className="flex flex-wrap items-center gap-2">
          <TextLink href={experimentHref(name)} className="font-medium wrap-anywhere">
            {name}
          </TextLink>
          {scripted && <Badge tone="accent">scripted replies, no model</Badge>}
          {running && (
            <Badge tone="info">
              running at {formatCount(planned_runs - missing)} of {formatCount(planned_runs)}
            </Badge>
          )}
          {!running && missing > 0 && (
            <Badge tone="warning">
              {formatCount(missing)} of {formatCount(planned_runs)} runs missing
            </Badge>
          )}
        </div>
      </td>
      <td className="tabular-nums">{formatCount(cases)}</td>
      <td>
        <div className="space-y-1">
          {variants.map((variant) => (
            <span
              key={variant.name}
              className="flex flex-wrap items-center gap-x-1.5 wrap-anywhere"
              title={variant.sentence}
            >
              <span className="font-medium">{variant.name}</span>
              {/* The verdict weighs both, and would seem unfounded beside one alone. */}
              <span className="text-muted tabular-nums">
                {percentOf(variant.rates.first_try.rate)} at once, {percentOf(variant.rates.applied.rate)} at last
                {!running && variant.missing > 0 && `, ${formatCount(variant.missing)} missing`}
              </span>
              {!running && variant.verdict && <Badge tone={VERDICT_TONES[variant.verdict]}>{variant.verdict}</Badge>}
            </span>
          ))}
        </div>
      </td>
      <td className="text-muted">
        <RelativeTime at={created_at} />
      </td>
    </tr>
  );
}
