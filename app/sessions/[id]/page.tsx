import { Plus } from "lucide-react";
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { decodeSegment, type PageOfId, storyHref } from "@/app/components/links";
import { Link, LinkButton, TextLink } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/notices";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { GoldenMarks } from "@/app/goldens/save-golden-button";
import { currentHost, currentWorkspace } from "@/app/server/current";
import { goldensOfTraces } from "@/lib/goldens/golden-marks";
import { inputDigest, inputLogOf } from "@/lib/run/input-log";
import type { Host } from "@/lib/runner/host";
import { prepareView } from "@/lib/session/large-steps";
import { loadSession } from "@/lib/session/store/load-session";
import { listSessionRecords, readSessionRecord } from "@/lib/session/store/session-store";
import { loadPageView } from "@/lib/session/view/page-view";
import { BadSettings } from "../bad-settings";
import { Conversation } from "../conversation";

const LISTED_SESSIONS = 30;

export async function generateMetadata({ params }: PageOfId): Promise<Metadata> {
  const record = readSessionRecord(currentWorkspace(), (await params).id);
  return { title: record.ok ? record.value.title : "Session" };
}

export default async function SessionPage({ params }: PageOfId): Promise<ReactNode> {
  const { id } = await params;
  const host = currentHost();
  if (!host.ok) return <BadSettings />;
  await prepareView(host.value.workspace, id);
  const view = loadPageView(host.value, id);
  // An agent's session, or one of ours that was pruned, has only its story.
  if (!view.ok && view.code === "ERR_NOT_FOUND") redirect(storyHref(decodeSegment(id)));
  if (!view.ok) {
    return (
      <Page width="narrow">
        <PageHeader title="This session can't be read" />
        <ProblemCallout problem={view} />
      </Page>
    );
  }
  const stepIds = view.value.steps.map((step) => step.id);
  const goldens = goldensOfTraces(host.value.workspace, stepIds, runDigests(host.value, id));
  return (
    <div className="flex flex-1">
      <RecentSessions currentId={id} />
      <GoldenMarks value={goldens}>
        <Conversation key={id} initial={view.value} />
      </GoldenMarks>
    </div>
  );
}

/** A session outlasts its traces, and still holds what ties each run to its golden. It is loaded only if that is asked for. */
function runDigests(host: Host, sessionId: string): (runId: string) => string | null {
  let session: ReturnType<typeof loadSession> | undefined;
  return (runId) => {
    session ??= loadSession(host, sessionId);
    const step = session.ok ? session.value.steps.find(({ id }) => id === runId) : undefined;
    const log = step?.type === "run" ? inputLogOf(step.run.state) : null;
    return log && inputDigest(log);
  };
}

function RecentSessions({ currentId }: { currentId: string }): ReactNode {
  const records = listSessionRecords(currentWorkspace());
  return (
    <nav
      aria-label="Recent sessions"
      className="sticky top-11 hidden h-[calc(100dvh-2.75rem)] w-60 shrink-0 space-y-0.5 overflow-y-auto border-r p-2 xl:block"
    >
      <LinkButton href="/" icon={Plus} className="mb-2 w-full">
        New session
      </LinkButton>
      {records.slice(0, LISTED_SESSIONS).map(({ id, title }) => (
        <Link
          key={id}
          href={`/sessions/${id}`}
          title={title}
          dir="auto"
          aria-current={id === currentId ? "page" : undefined}
          className="block truncate rounded-md px-2 py-1 text-left text-muted hover:bg-subtle hover:text-ink aria-[current]:bg-subtle aria-[current]:font-medium aria-[current]:text-ink"
        >
          {title}
        </Link>
      ))}
      {records.length > LISTED_SESSIONS && (
        <TextLink href="/" className="block px-2 py-1">
          All sessions
        </TextLink>
      )}
    </nav>
  );
}
