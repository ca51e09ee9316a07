import type { Metadata } from "next";
import type { ReactNode } from "react";
import { scriptsOf } from "@/lib/sample/find-script";
import { surroundingsOf } from "@/lib/session/view/page-view";
import { TextLink } from "./components/ui/button";
import { Page, PageHeader } from "./components/ui/page-layout";
import { currentHost } from "./server/current";
import { BadSettings } from "./sessions/bad-settings";
import { Composer } from "./sessions/compose/composer";
import { HistoryButtons } from "./sessions/history-buttons";
import { Examples } from "./sessions/home/examples";
import { PastSessions } from "./sessions/home/past-sessions";

// The layout's title template does not reach a page of its own segment.
export const metadata: Metadata = { title: "Sessions · papayu" };

export default async function HomePage({ searchParams }: { searchParams: Promise<unknown> }): Promise<ReactNode> {
  const host = currentHost();
  if (!host.ok) return <BadSettings />;
  const surroundings = surroundingsOf(host.value);
  const examples = scriptsOf(host.value.workspace).map(({ request, shows }) => ({ request, shows }));
  const sampleNote = (
    <>
      This is a scratch copy of a small sample project. Try an example below, or{" "}
      <TextLink href="/settings#workspace">open a folder of your own</TextLink>.
    </>
  );

  return (
    <Page width="narrow">
      <PageHeader
        title="What should change?"
        description={
          examples.length > 0 ? sampleNote : "Nothing is written until you have seen the diff and pressed Apply."
        }
        actions={<HistoryButtons surroundings={surroundings} sessionId={null} />}
      />
      <div className="space-y-1.5">
        <Composer
          surroundings={surroundings}
          sessionId={null}
          placeholder="Describe a change or a bug, ask a question, or paste a stack trace"
        />
        {!surroundings.has_model && (
          <p className="px-1 text-xs text-muted">
            No model is set, so you will copy each prompt into any chat and paste its reply back.{" "}
            <TextLink href="/settings#model">Set a model</TextLink>
          </p>
        )}
      </div>
      {examples.length > 0 && <Examples workspaceId={surroundings.workspace_id} examples={examples} />}
      <PastSessions host={host.value} asked={await searchParams} />
    </Page>
  );
}
