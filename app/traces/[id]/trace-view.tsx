"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { Page } from "@/app/components/ui/page-layout";
import { AttemptsPanel } from "./panels/attempts-panel";
import { ChangesPanel } from "./panels/changes-panel";
import { CheckPanel } from "./panels/check-panel";
import { EventsPanel } from "./panels/events-panel";
import { FieldsPanel } from "./panels/fields-panel";
import { JsonPanel } from "./panels/json-panel";
import { ResearchPanel } from "./panels/research-panel";
import { StoredTexts } from "./stored-text";
import { TraceHeader } from "./trace-header";
import type { TraceModel } from "./trace-model";
import { TraceNotices } from "./trace-notices";

const COLUMN = "col-start-1 flex min-w-0 flex-col gap-4 empty:hidden";

interface TraceViewProps {
  model: TraceModel;
  toolbar: ReactNode;
  /** What became of it, and its place in its session. */
  aftermath: ReactNode;
  session: ReactNode;
}

export function TraceView({ model, toolbar, aftermath, session }: TraceViewProps): ReactNode {
  const { trace } = model;
  const check = trace.check && <CheckPanel check={trace.check} keepsText={model.keepsText} />;
  const hasFields = !trace.agent || Object.keys(trace.labels ?? {}).length > 0;
  // What went wrong comes first.
  const checkFailed = trace.check?.passed === false;

  return (
    <StoredTexts traceId={trace.trace_id} preloaded={model.preloaded}>
      <Page width="full">
        {toolbar}
        <TraceHeader model={model} />
        <TraceNotices model={model} />
        <div
          className={clsx(
            "grid items-start gap-4",
            hasFields && "min-[85rem]:grid-cols-[minmax(0,1fr)_17rem] min-[85rem]:grid-rows-[auto_1fr]",
          )}
        >
          <div className={COLUMN}>
            {checkFailed && check}
            {trace.research && <ResearchPanel research={trace.research} />}
            {trace.attempts.length > 0 && <AttemptsPanel model={model} />}
          </div>
          {hasFields && <FieldsPanel trace={trace} />}
          <div className={COLUMN}>
            {trace.files.length > 0 && <ChangesPanel trace={trace} keepsText={model.keepsText} />}
            {!checkFailed && check}
            {aftermath}
            {session}
            {trace.events.length > 0 && !trace.agent && <EventsPanel trace={trace} />}
            <JsonPanel id={trace.trace_id} json={model.json} />
          </div>
        </div>
      </Page>
    </StoredTexts>
  );
}
