"use client";

import { type ReactNode, useState } from "react";
import { StoredTexts } from "@/app/traces/[id]/stored-text";
import { VerdictTab } from "@/app/traces/[id]/tabs/verdict-tab";
import type { TraceModel } from "@/app/traces/[id]/trace-model";

/** An attempt's misses, drawn as on its trace's page. */
export function MissPanel({ model, attempt }: { model: TraceModel; attempt: number }): ReactNode {
  const [failure, setFailure] = useState(0);
  return (
    <StoredTexts traceId={model.trace.trace_id} preloaded={model.preloaded}>
      <VerdictTab model={model} index={attempt} failureIndex={failure} onChoose={setFailure} />
    </StoredTexts>
  );
}
