import { FlaskConical, Globe, MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, OutcomeBadge } from "@/app/components/ui/badge";
import { LinkButton, TextLink } from "@/app/components/ui/button";
import { CopyButton } from "@/app/components/ui/copy-button";
import { formatCount, formatDuration } from "@/app/components/ui/format";
import { PageHeader } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { askAgainHref } from "@/app/experiments/links";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import { shorten } from "@/lib/protocol/unicode";
import { termOf } from "@/lib/query/filter";
import { printQuery } from "@/lib/query/print-query";
import { headlineOf } from "@/lib/story/requests";
import type { Trace } from "@/lib/traces/trace-format";
import { similarHref, traceHref } from "./links";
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
