"use client";

import clsx from "clsx";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import {
  checkVerdict,
  EventList,
  FileSection,
  LayoutChoice,
  Output,
  useIsInline,
} from "@/app/components/run/run-parts";
import { Badge } from "@/app/components/ui/badge";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Loading } from "@/app/components/ui/fetched";
import { plural } from "@/app/components/ui/format";
import { Note } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import type { Trace, TraceFile } from "@/lib/traces/trace-format";
import { useStoredText } from "./attempt-texts";
import { Attempts } from "./attempts-panel";
import { FieldsPanel } from "./fields-panel";
import { TraceHeader, TraceNotices } from "./trace-header";
import type { TraceModel } from "./trace-model";

// Few traces have an answer, and the others should not wait for the Markdown parser to load.
const ResearchAnswer = dynamic(async () => (await import("@/app/components/run/research-answer")).ResearchAnswer);

const COLUMN = "col-start-1 flex min-w-0 flex-col gap-4 empty:hidden";
const BESIDE_FIELDS = "min-[85rem]:grid-cols-[minmax(0,1fr)_17rem] min-[85rem]:grid-rows-[auto_1fr]";
const ANSWER_NOTE = "Condensed from web pages, and given to a model only as untrusted reference";

/** `children` are the panels on its session: what became of it, and the edits around it. */
export function TraceView({ model, children }: { model: TraceModel; children: ReactNode }): ReactNode {
  const { trace, json, keepsText } = model;
  const hasFields = !trace.agent || Object.keys(trace.labels ?? {}).length > 0;
  // What went wrong comes first.
  const checkFailed = trace.check?.passed === false;

  return (
    <>
      <TraceHeader model={model} />
      <TraceNotices model={model} />
      <div className={clsx("grid items-start gap-4", hasFields && BESIDE_FIELDS)}>
        <div className={COLUMN}>
          {checkFailed && <CheckPanel model={model} />}
          {trace.research && (
            <Panel title="Answer" aria-label="Answer" description={ANSWER_NOTE}>
              <ResearchAnswer answer={trace.research} />
            </Panel>
          )}
          {trace.attempts.length > 0 && (
            <Panel flush aria-label="Attempts">
              <Attempts model={model} />
            </Panel>
          )}
        </div>
        {hasFields && <FieldsPanel trace={trace} />}
        <div className={COLUMN}>
          {trace.files.length > 0 && <ChangesPanel trace={trace} keepsText={keepsText} />}
          {!checkFailed && <CheckPanel model={model} />}
          {children}
          {trace.events.length > 0 && !trace.agent && (
            <Panel title="Events" aria-label="Events">
              <EventList
                events={trace.events.map(({ at, event, ...fields }) => ({ at, event, fields }))}
                startedAt={trace.created_at}
              />
            </Panel>
          )}
          <Panel
            flush
            title="JSON"
            aria-label="JSON"
            description={<code className="font-mono wrap-anywhere">.papa-yu/traces/{trace.trace_id}.json</code>}
            actions={<CopyButton text={json} label="Copy JSON" size="sm" />}
          >
            <CodeView label="The trace's JSON" path="trace.json" value={json} maxHeight={600} wrap />
          </Panel>
        </div>
      </div>
    </>
  );
}

function CheckPanel({ model: { trace, keepsText } }: { model: TraceModel }): ReactNode {
  if (!trace.check) return null;
  const { command, output, rewritten } = trace.check;
  const { tone, text } = checkVerdict(trace.check);
  const description = <code className="font-mono wrap-anywhere">{command}</code>;
  const silence = keepsText ? "(no output)" : "(its output was not kept)";
  return (
    <Panel flush title="Check" aria-label="Check" description={description} actions={<Badge tone={tone}>{text}</Badge>}>
      {rewritten.length > 0 && (
        <Note text={`Changed while the check ran, by it or by your editor: ${rewritten.join(", ")}.`} />
      )}
      <Output label="The check's output" text={output.trimEnd() || silence} follows />
    </Panel>
  );
}

/** Each open file is an editor, and a reply may change 200. */
const OPEN_AT_FIRST = 3;

function ChangesPanel({ trace, keepsText }: { trace: Trace; keepsText: boolean }): ReactNode {
  const description = `${plural(trace.files.length, "file")}, ${fateOf(trace)}`;
  return (
    <Panel flush title="Changes" aria-label="Changes" description={description} actions={keepsText && <LayoutChoice />}>
      {trace.files.map((file, index) => (
        <FileSection key={index} file={file} badge={<Badge>{file.kind}</Badge>} isOpen={index < OPEN_AT_FIRST}>
          {keepsText ? <FileDiff file={file} trace={trace} /> : <Note text="The diff was not kept." />}
        </FileSection>
      ))}
    </Panel>
  );
}

function fateOf({ outcome, undone_at }: Trace): string {
  if (outcome === "rolled_back") return "written, then rolled back";
  if (outcome !== "applied") return "not written";
  return undone_at ? "written, then undone" : "written";
}

/** The two versions where they are stored, and otherwise the unified diff that the trace itself holds. */
function FileDiff({ file, trace }: { file: TraceFile; trace: Trace }): ReactNode {
  const before = useStoredText(file.sha256_before);
  const after = useStoredText(file.sha256_after);
  const inline = useIsInline(file.bytes_before, file.bytes_after);
  const damage = trace.damage?.filter(({ path }) => path === (file.to ?? file.path));
  if (file.to !== undefined && file.sha256_before === file.sha256_after)
    return <Note text="The file moves unchanged." />;
  if (!before || !after) return <Loading what="the diff" />;
  if (before.ok && after.ok && before.value !== after.value) {
    return <DiffView path={file.path} before={before.value} after={after.value} damage={damage} inline={inline} />;
  }
  if (!file.diff) return <Note text="There is no text to compare." />;
  return (
    <>
      {!(before.ok && after.ok) && (
        <Note text="The whole file is not stored (it is not text, or was pruned), so this is the trace's own diff." />
      )}
      <CodeView label={`The diff of ${file.path}`} path="change.diff" value={file.diff} />
    </>
  );
}
