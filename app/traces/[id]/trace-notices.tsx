import type { ReactNode } from "react";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import type { Trace } from "@/lib/traces/trace-format";
import type { TraceModel } from "./trace-model";

/** What has to be known before the panels make sense. */
export function TraceNotices({ model: { trace, foreign, keepsText } }: { model: TraceModel }): ReactNode {
  return (
    <>
      {foreign && (
        <Callout title="Written by papa-yu">
          Its traces hold no file contents, prompts or times, so this one can't be replayed or drawn on the file. The
          time shown is the trace file's own.
        </Callout>
      )}
      {!keepsText && (
        <Callout title={<Sentence text="Recorded with `PAPAYU_TRACE_RAW=0`" />}>
          It holds codes, causes and figures, but no text of a file, prompt or reply. Set it to 1 and run the request
          again to see a miss on its file.
        </Callout>
      )}
      {trace.outcome === "interrupted" && (
        <Callout tone="warning" title="The run was interrupted">
          Its process ended before the run did. Send the request again.
        </Callout>
      )}
      <Ending trace={trace} />
    </>
  );
}

/** What ended the run, unless an attempt shows it already. */
function Ending({ trace: { error_code, error_message, attempts } }: { trace: Trace }): ReactNode {
  if (error_code === null) return error_message && <Callout tone="danger" title={error_message} />;
  if (attempts.some(({ failures }) => failures.some(({ code }) => code === error_code))) return null;
  return <ProblemCallout problem={{ code: error_code, message: error_message ?? "The run failed." }} />;
}
