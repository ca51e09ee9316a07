import { Scale } from "lucide-react";
import type { Metadata } from "next";
import Form from "next/form";
import type { ReactNode } from "react";
import { LiveIndex } from "@/app/components/inspector/keep-fresh";
import { Navigation } from "@/app/components/inspector/navigation";
import { firstOf, queryHref, type SearchParams } from "@/app/components/links";
import { Button, TextLink } from "@/app/components/ui/button";
import { Field, Input } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { EmptyState, Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { RANGE_NOTE, VerdictCallout } from "@/app/components/ui/share";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import type { Result } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import { COMPARED_TABLES, caveatsOf, compareQueries, type QueryComparison } from "@/lib/reports/compare";
import { indexStatus } from "@/lib/trace-index/query/index-status";
import type { Workspace } from "@/lib/workspace/workspace";
import { ModelByCause, RateTable } from "./compared-tables";

export const metadata: Metadata = { title: "Compare" };

const EXAMPLES = { a: "since:14d until:7d", b: "since:7d" };

export default async function ComparePage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const given = await searchParams;
  const queries = { a: firstOf(given.a), b: firstOf(given.b) };
  const workspace = indexedWorkspace();
  const status = await indexStatus(workspace);
  const compared = queries.b === undefined ? null : await compare(workspace, queries.a ?? "", queries.b);
  const hintOf = (side: "a" | "b"): ReactNode =>
    compared?.ok && (
      <TextLink href={queryHref("/traces", compared.value[side].query)}>
        {plural(compared.value[side].traces, "trace")}
      </TextLink>
    );

  return (
    <Page>
      <Navigation>
        <PageHeader title="Compare" description="Two queries over what has already happened, side by side." />
        <Form action="/compare" prefetch={false} key={`${queries.a}\n${queries.b}`} className="flex items-start gap-3">
          {(["a", "b"] as const).map((side) => (
            <Field key={side} label={`Query ${side.toUpperCase()}`} hint={hintOf(side)} className="flex-1">
              <Input
                name={side}
                defaultValue={queries[side]}
                placeholder={compared ? "All traces" : EXAMPLES[side]}
                spellCheck={false}
                autoComplete="off"
                className="font-mono text-xs"
              />
            </Field>
          ))}
          <Button type="submit" variant="primary" className="mt-5">
            Compare
          </Button>
        </Form>
        {status.ok && <LiveIndex status={status.value} />}
        {compared === null && (
          <Panel className="flex-1">
            <EmptyState icon={Scale} title="Enter two queries">
              Use the words of the Traces page: two models with <code>model:</code>, two prompts with{" "}
              <code>prompt:</code>, two labels with <code>label:</code>, or{" "}
              <TextLink href={`/compare?${new URLSearchParams(EXAMPLES)}`}>this week against the last</TextLink>.
            </EmptyState>
          </Panel>
        )}
        {compared?.ok === false && <ProblemCallout problem={compared} />}
        {compared?.ok && (
          <>
            <VerdictCallout comparison={compared.value}>
              <span className="text-muted">{[...caveatsOf(compared.value), RANGE_NOTE].join(" ")}</span>
            </VerdictCallout>
            <div className="grid items-start gap-3 xl:grid-cols-2">
              {COMPARED_TABLES.map((table) => (
                <RateTable key={table.by} table={table} lines={compared.value[`by_${table.by}`]} />
              ))}
            </div>
            <ModelByCause {...compared.value} />
          </>
        )}
      </Navigation>
    </Page>
  );
}

async function compare(workspace: Workspace, first: string, second: string): Promise<Result<QueryComparison>> {
  const [a, b] = [parseQuery(first), parseQuery(second)];
  if (!a.ok) return { ...a, message: `Query A: ${a.message}` };
  if (!b.ok) return { ...b, message: `Query B: ${b.message}` };
  return compareQueries(workspace, a.value, b.value);
}
