import { FileQuestion } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { goldenLabel, type SearchParams } from "@/app/components/links";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import { ScriptedBadge } from "@/app/components/ui/badge";
import { Link, LinkButton } from "@/app/components/ui/button";
import { Callout, Sentence } from "@/app/components/ui/notices";
import { EmptyPage, Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import { pageVersion } from "@/app/server/page-version";
import { catalogueEntry } from "@/lib/goldens/catalogue";
import { ownGolden, readGolden } from "@/lib/goldens/golden-files";
import { goldenText } from "@/lib/goldens/golden-format";
import { type GoldenResult, testAndRemember } from "@/lib/goldens/replay/test-golden";
import { shorten } from "@/lib/protocol/unicode";
import type { GoldenRef } from "../actions";
import { AcceptButton, DeleteButton, RenameButton, RunButton } from "../file-buttons";
import { InputsPanel, PinsPanel } from "./panels";

const MAX_SHOWN_CHARS = 1_000_000;

export async function generateMetadata({ searchParams }: { searchParams: SearchParams }): Promise<Metadata> {
  return { title: goldenLabel(String((await searchParams).path ?? "Golden")) };
}

export default async function GoldenPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const workspace = currentWorkspace();
  const file = ownGolden(workspace, String((await searchParams).path));
  const version = pageVersion(workspace);
  const golden = readGolden(file);
  if (!golden.ok && golden.code === "ERR_NOT_FOUND") {
    const back = <LinkButton href="/goldens">All goldens</LinkButton>;
    return (
      <EmptyPage heading="Golden" icon={FileQuestion} title="No such golden" actions={back}>
        It may have been renamed or deleted, or belong to another folder.
      </EmptyPage>
    );
  }

  const result = testAndRemember(workspace, file);
  const { pins } = catalogueEntry(workspace, file);
  const reference = { workspaceId: workspace.id, path: file.path };
  const comparison = result.mismatch?.comparison;
  return (
    <Page>
      <KeepFresh {...version} />
      <PageHeader
        title={
          <span className="flex flex-wrap items-center gap-x-2">
            <Link href="/goldens" className="font-normal text-muted hover:text-ink">
              Goldens /
            </Link>
            {goldenLabel(file.path)}
            {pins?.scripted && <ScriptedBadge />}
          </span>
        }
        description={pins?.title}
        actions={
          <>
            <RunButton />
            <RenameButton golden={reference} />
            <DeleteButton golden={reference} />
          </>
        }
      />
      <Verdict result={result} golden={reference} />
      {comparison && (
        <Panel flush title="Expected against actual" description="the golden on the left, today's run on the right">
          <DiffView path="result.txt" before={capped(comparison.expected)} after={capped(comparison.actual)} wrap />
        </Panel>
      )}
      {golden.ok && (
        <>
          <div className="grid auto-cols-fr grid-flow-col gap-4">
            {pins && <PinsPanel golden={golden.value} pins={pins} />}
            {golden.value.replay && <InputsPanel inputs={golden.value.replay.log.inputs} />}
          </div>
          <Panel flush title="File" description={<span className="font-mono">{file.path}</span>}>
            <CodeView label="The golden's JSON" path="golden.json" value={capped(goldenText(golden.value.document))} />
          </Panel>
        </>
      )}
    </Page>
  );
}

function Verdict({ result: { kind, mismatch }, golden }: { result: GoldenResult; golden: GoldenRef }): ReactNode {
  if (mismatch) {
    return (
      <Callout tone="danger" title="Fails" actions={mismatch.acceptable && <AcceptButton golden={golden} />}>
        <Sentence text={mismatch.reason} />
      </Callout>
    );
  }
  return (
    <Callout tone="success" title="Passes">
      {kind === "replay"
        ? "Replayed just now, in memory, with the result that it pins."
        : "This is a static fixture: it holds no files, so only its reply was checked."}
    </Callout>
  );
}

function capped(text: string): string {
  return text.length <= MAX_SHOWN_CHARS ? text : `${shorten(text, MAX_SHOWN_CHARS)}\n[too long to be shown whole]`;
}
