import { FlaskConical, Globe, MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { askAgainHref, experimentHref, goldenHref, similarHref, traceHref } from "@/app/components/links";
import { Badge, OutcomeBadge } from "@/app/components/ui/badge";
import { LinkButton, TextLink } from "@/app/components/ui/button";
import { CopyButton } from "@/app/components/ui/copy-button";
import { formatCount, formatDuration } from "@/app/components/ui/format";
import { Callout, ProblemCallout, Sentence } from "@/app/components/ui/notices";
import { PageHeader } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import { shorten } from "@/lib/protocol/unicode";
import { termOf } from "@/lib/query/filter";
import { printQuery } from "@/lib/query/print-query";
import { endingOf } from "@/lib/run/for-people";
import { headlineOf } from "@/lib/story/requests";
import type { Trace } from "@/lib/traces/trace-format";
import type { TraceModel } from "./trace-model";

const MAX_TITLE_CHARS = 160;

export function TraceHeader({ model }: { model: TraceModel }): ReactNode {
  const { trace, session } = model;
  const askAgain = askAgainHref(printQuery([termOf("id", trace.rerun?.case ?? trace.trace_id)]));
  const actions = (
    <>
      {trace.online_trace_id && (
        <LinkButton href={traceHref(trace.online_trace_id)} icon={Globe}>
          Research used
        </LinkButton>
      )}
      {session && (
        <LinkButton href={session} icon={MessagesSquare}>
          Open session
        </LinkButton>
      )}
      {trace.mode === "apply" && trace.outcome !== "running" && trace.rerun?.kind !== "golden" && (
        <LinkButton href={askAgain} icon={FlaskConical}>
          Ask again with…
        </LinkButton>
      )}
      {trace.mode !== "online" && trace.outcome !== "running" && <SaveGoldenButton traceId={trace.trace_id} />}
    </>
  );
  const title = titleOf(trace);
  return (
    <div className="space-y-1">
      <PageHeader title={title} description={<Facts model={model} />} actions={actions} />
      {trace.goal.trim() !== "" && trace.goal.trim() !== title && (
        <details>
          <summary className="text-xs text-muted">The whole request</summary>
          <p className="mt-1 rounded-md border bg-surface p-3 whitespace-pre-wrap wrap-anywhere">{trace.goal}</p>
        </details>
      )}
    </div>
  );
}

function titleOf({ goal, summary, attempts, files, mode }: Trace): string {
  const request = headlineOf(goal.trim() || summary, MAX_TITLE_CHARS);
  if (request) return request;
  const path = attempts.flatMap(({ failures }) => failures).find(({ path }) => path)?.path ?? files[0]?.path;
  if (path) return shorten(`A change to ${path}`, MAX_TITLE_CHARS);
  return mode === "online" ? "Online research" : "A run with no request recorded";
}

function Facts({ model: { trace, foreign, keepsText } }: { model: TraceModel }): ReactNode {
  const { usage, model, provider, recovered_by } = trace;
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs">
      <span className="flex flex-wrap gap-1">
        {trace.research?.answer_md ? <Badge tone="success">answered</Badge> : <OutcomeBadge outcome={trace.outcome} />}
        {recovered_by && <Badge tone="warning">recovered by {recovered_by.replace("_", " ")}</Badge>}
        {trace.undone_at && (
          <Badge tone="warning">
            undone <RelativeTime at={trace.undone_at} />
          </Badge>
        )}
        {trace.mode && !trace.agent && <Badge>{trace.mode.toUpperCase()}</Badge>}
        {trace.scripted && <Badge tone="accent">scripted replies, no model</Badge>}
        {(foreign || !keepsText) && <Badge>not replayable</Badge>}
      </span>
      <RelativeTime at={trace.created_at} />
      {model && !trace.scripted && (
        <TextLink href={similarHref("model", model)} className="wrap-anywhere">
          {model}
        </TextLink>
      )}
      {trace.prompt && (
        <span>
          prompt {trace.prompt.name}@{trace.prompt.digest}
        </span>
      )}
      {provider && <span>via {provider}</span>}
      {trace.source !== "session" && <span>from {trace.source}</span>}
      {trace.duration_ms !== null && <span>{formatDuration(trace.duration_ms)}</span>}
      {usage && (
        <span>
          {formatCount(usage.input_tokens - (usage.cached_tokens ?? 0))} tokens in
          {usage.cached_tokens ? ` + ${formatCount(usage.cached_tokens)} cached` : ""},{" "}
          {formatCount(usage.output_tokens)} out
        </span>
      )}
      <span className="flex min-w-0 items-center gap-0.5">
        <code className="font-mono text-[11px] wrap-anywhere">{trace.trace_id}</code>
        <CopyButton text={trace.trace_id} label="Copy the trace's id" iconOnly />
      </span>
    </div>
  );
}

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

const EXPLANATIONS: Record<NonNullable<Trace["file_text"]>, string> = {
  exact: "The file is known to have held this text at that moment.",
  rebuilt:
    "It is pieced together from reads, edits, snapshots or the commit. Nothing contradicts it, but a change that the log missed would not show.",
  partial: "The log shows only some of its lines, and the miss is judged on those alone.",
  unknown: "The log does not give it, or contradicts what could be rebuilt, so nothing is diagnosed from it.",
};
const VERBS: Partial<Record<Trace["outcome"], string>> = { failed: "refused", discarded: "never tried" };
const PROTECTED = "The edit touches a protected file, so no text of it is kept.";

/** What another agent said of its call, and how far the file's text on this page can be trusted. */
function AgentNotice({ trace }: { trace: Trace }): ReactNode {
  const { agent, file_text, source, outcome, events } = trace;
  if (!agent || !file_text) return null;
  if (events.some(({ event }) => event === "SUPERSEDED")) {
    return (
      <Callout title="An earlier release misread the log here">
        Other traces of this session now stand for the call, so this one is in no figure.
      </Callout>
    );
  }
  const isProtected = events.some(({ event }) => event === "PROTECTED_TEXT_WITHHELD");
  return (
    <Callout
      tone={file_text === "unknown" && outcome === "failed" ? "warning" : "info"}
      title={`${[source, agent.version].filter(Boolean).join(" ")} ${VERBS[outcome] ?? "applied"} this edit`}
    >
      {outcome === "discarded" && <p>It was turned down or never ran, so it is in no failure rate.</p>}
      <p hidden={outcome === "discarded"}>
        The file's text is{" "}
        <TextLink href={similarHref("file_text", file_text)} className="font-semibold">
          {file_text}
        </TextLink>
        . <span className="text-muted">{isProtected ? PROTECTED : EXPLANATIONS[file_text]}</span>
      </p>
      {agent.error && (
        <details open={outcome === "discarded"}>
          <summary className="text-xs text-muted">What the agent told its model</summary>
          <pre className="mt-1 font-mono text-xs whitespace-pre-wrap">{agent.error}</pre>
        </details>
      )}
    </Callout>
  );
}

function RerunNotice({ trace: { experiment, variant, rerun } }: { trace: Trace }): ReactNode {
  if (experiment === undefined || !rerun) return null;
  const original = rerun.kind === "golden" ? goldenHref(rerun.case) : traceHref(rerun.case);
  return (
    <Callout>
      A result of {variant} in the experiment <TextLink href={experimentHref(experiment)}>{experiment}</TextLink>, which
      asked <TextLink href={original}>this {rerun.kind}</TextLink> again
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
