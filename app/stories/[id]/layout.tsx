// The timeline is the layout, so that choosing a row draws only what stands beside it.
import { ListFilter, MessagesSquare } from "lucide-react";
import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { LiveIndex } from "@/app/components/inspector/keep-fresh";
import { type PageOfId, similarHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { LinkButton } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { shorten } from "@/lib/protocol/unicode";
import { describeCost } from "@/lib/reports/findings";
import { readSessionRecord } from "@/lib/session/store/session-store";
import { describeTrouble, type SessionSummary } from "@/lib/story/tell-story";
import { indexStatus } from "@/lib/trace-index/query/index-status";
import { storyOf } from "./load-story";
import { Timeline } from "./timeline";
import { rowsOf } from "./timeline-rows";

type StoryLayoutProps = Pick<PageOfId, "params"> & { children: ReactNode };

export async function generateMetadata({ params }: StoryLayoutProps): Promise<Metadata> {
  const story = await storyOf((await params).id);
  return { title: story.ok ? shorten(titleOf(story.value.summary), 60) : "Session" };
}

export default async function StoryLayout({ params, children }: StoryLayoutProps): Promise<ReactNode> {
  const workspace = indexedWorkspace();
  const status = await indexStatus(workspace);
  const story = await storyOf((await params).id);
  const live = status.ok && <LiveIndex status={status.value} />;
  if (!story.ok && story.code === "ERR_NOT_FOUND" && !(status.ok && status.value.indexing)) notFound();
  if (!story.ok)
    return (
      <Page width="narrow">
        {live}
        {story.code !== "ERR_NOT_FOUND" && <ProblemCallout problem={story} />}
      </Page>
    );

  const { summary, problem } = story.value;
  const facts = (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs">
      <Badge>{summary.source}</Badge>
      <RelativeTime at={summary.started_at} />
      <span>{plural(summary.edits, "edit")}</span>
      {describeTrouble(summary).map((text) => (
        <span key={text} className="font-medium text-warning">
          {text}
        </span>
      ))}
      {summary.last_check === "passed" && <span className="text-success">last check passed</span>}
      <span>{describeCost(summary)}</span>
    </div>
  );
  const actions = (
    <>
      {readSessionRecord(workspace, summary.id).ok && (
        <LinkButton href={`/sessions/${summary.id}`} icon={MessagesSquare}>
          Open session
        </LinkButton>
      )}
      <LinkButton href={similarHref("session", summary.id)} icon={ListFilter}>
        Its traces
      </LinkButton>
    </>
  );
  return (
    <Page width="full">
      <PageHeader title={titleOf(summary)} description={facts} actions={actions} />
      {live}
      {problem && <ProblemCallout tone="warning" problem={problem} />}
      <div className="grid grid-cols-[minmax(20rem,30%)_minmax(0,1fr)] items-start gap-4">
        <Timeline sessionId={summary.id} rows={rowsOf(story.value)} />
        <section aria-label="Chosen step" className="@container flex min-w-0 flex-col gap-3">
          {children}
        </section>
      </div>
    </Page>
  );
}

function titleOf({ request, id }: SessionSummary): string {
  return shorten(request, 140) || `Session ${shorten(id, 40)}`;
}
