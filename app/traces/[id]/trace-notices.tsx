import Link from "next/link";
import type { ReactNode } from "react";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import { experimentHref } from "@/app/experiments/links";
import { goldenHref } from "@/app/goldens/golden-href";
import { endingOf } from "@/lib/run/ending";
import type { Trace } from "@/lib/traces/trace-format";
import { AgentNotice } from "./agent-notice";
import { traceHref } from "./links";
import type { TraceModel } from "./trace-model";

/** What has to be known before the panels make sense. */
export function TraceNotices({ model: { trace, foreign, keepsText } }: { model: TraceModel }): ReactNode {
  const ending = endingOf(trace);
  return (
    <>
      {foreign && (
        <Callout title="Written by papa-yu">
          Its traces hold no file contents, prompts or times, so this one can't be replayed or drawn on the file. The
          time shown is the trace file's own.
        </Callout>
      )}
      {!keepsText && trace.config_snapshot.withheld === true && (
        <Callout title="The hook kept no copy of this file">
          It is git-ignored, or holds a secret. So the edit can't be replayed or drawn on the file.
        </Callout>
      )}
      {!keepsText && trace.config_snapshot.withheld !== true && (
        <Callout title={<Sentence text="Recorded with `PAPAYU_TRACE_RAW=0`" />}>
          It holds codes, causes and figures, but no text of a file, prompt or reply. Set it to 1 and run the request
          again to see a miss on its file.
        </Callout>
      )}
      {ending && <Callout tone="warning" title={ending} />}
      {trace.outcome === "interrupted" && !ending && (
        <Callout tone="warning" title="The run was interrupted">
          Its process ended before the run did. Send the request again.
        </Callout>
      )}
      <AgentNotice trace={trace} />
      <RerunNotice trace={trace} />
      {!trace.check?.cancelled && <Ending trace={trace} />}
    </>
  );
}

function RerunNotice({ trace: { experiment, variant, rerun } }: { trace: Trace }): ReactNode {
  if (experiment === undefined || !rerun) return null;
  const link = (href: string, text: string): ReactNode => (
    <Link prefetch={false} href={href} className="link">
      {text}
    </Link>
  );
  return (
    <Callout>
      A result of {variant} in the experiment {link(experimentHref(experiment), experiment)}, which asked{" "}
      {link(rerun.kind === "golden" ? goldenHref(rerun.case) : traceHref(rerun.case), `this ${rerun.kind}`)} again
      {rerun.partial && ", with only the files that it edited"}. Nothing was written, and an edit that applies may still
      be wrong.
    </Callout>
  );
}

/** What ended the run, unless an attempt shows it already. */
function Ending({ trace: { error_code, error_message, attempts } }: { trace: Trace }): ReactNode {
  if (error_code === null) return error_message && <Callout tone="danger" title={error_message} />;
  if (attempts.some(({ failures }) => failures.some(({ code }) => code === error_code))) return null;
  return <ProblemCallout problem={{ code: error_code, message: error_message ?? "The run failed." }} />;
}
