"use client";

import clsx from "clsx";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { checkVerdict, EventList, Output } from "@/app/components/run/run-parts";
import { Badge } from "@/app/components/ui/badge";
import { Note } from "@/app/components/ui/callout";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Panel } from "@/app/components/ui/panel";
import { Attempts } from "./attempts-panel";
import { ChangesPanel } from "./changes-panel";
import { FieldsPanel } from "./fields-panel";
import { TraceHeader } from "./trace-header";
import type { TraceModel } from "./trace-model";
import { TraceNotices } from "./trace-notices";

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
  const silence = keepsText ? "It printed nothing." : "Its output was not kept.";
  return (
    <Panel flush title="Check" aria-label="Check" description={description} actions={<Badge tone={tone}>{text}</Badge>}>
      {rewritten.length > 0 && (
        <Note text={`Changed while the check ran, by it or by your editor: ${rewritten.join(", ")}.`} />
      )}
      {output.trim() === "" ? (
        <Note text={silence} />
      ) : (
        <Output label="The check's output" text={output.trimEnd()} follows />
      )}
    </Panel>
  );
}
