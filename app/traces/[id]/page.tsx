import { FileWarning } from "lucide-react";
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { Sentence } from "@/app/components/ui/sentence";
import { currentWorkspace } from "@/app/server/current";
import { explainCode } from "@/lib/protocol/error-codes";
import type { Problem } from "@/lib/protocol/result";
import { resolveTraceId } from "@/lib/traces/read-trace";
import { traceHref } from "./links";
import { loadTraceModel } from "./trace-model";
import { TraceView } from "./trace-view";

interface TracePageProps {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: TracePageProps): Promise<Metadata> {
  return {
    title: `Trace ${decoded((await params).id)
      .replace(/^online_/, "")
      .slice(0, 8)}`,
  };
}

export default async function TracePage({ params }: TracePageProps): Promise<ReactNode> {
  const id = decoded((await params).id);
  const workspace = currentWorkspace();
  const model = loadTraceModel(workspace, id);
  if (model.ok) return <TraceView key={id} model={model.value} />;
  if (model.code === "ERR_BAD_INPUT") notFound();
  if (model.code !== "ERR_NOT_FOUND") return <UnreadableTrace id={id} problem={model} />;

  // The start of an id will do, as it does for `papayu show`.
  const whole = resolveTraceId(workspace, id);
  if (whole.ok && whole.value !== id) redirect(traceHref(whole.value));
  notFound();
}

/** Next hands a page its path segment still percent-encoded. */
function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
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
