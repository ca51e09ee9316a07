"use client";

import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { parseAsIndex, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { ActionList } from "@/app/components/miss/action-list";
import { MissView } from "@/app/components/miss/miss-view";
import { CodeBadge } from "@/app/components/ui/badge";
import { Loading } from "@/app/components/ui/fetched";
import { Note } from "@/app/components/ui/notices";
import type { Action } from "@/lib/protocol/reply";
import type { Result } from "@/lib/protocol/result";
import { summaryForPeople } from "@/lib/run/for-people";
import { actionsIn } from "@/lib/traces/loose-json";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { previewActions } from "./actions";
import { TextTab, useStoredText } from "./attempt-texts";
import { targetOf } from "./attempts";
import type { TraceModel } from "./trace-model";

// A miss needs no Markdown, and should not wait for its parser to load.
const Markdown = dynamic(async () => (await import("@/app/components/ui/markdown")).Markdown);

interface AttemptProps {
  model: TraceModel;
  index: number;
}

/** An attempt's failures, one at a time; or, where it has none, what it said and did. */
export function VerdictTab({ model, index }: AttemptProps): ReactNode {
  const { trace, opening, foreign } = model;
  const { failures = [], reply, actions } = trace.attempts[index] ?? {};
  const [asked, choose] = useQueryState("failure", parseAsIndex);
  const chosen = failures[asked ?? (index === opening.attempt ? opening.failure : 0)] ?? failures[0];
  if (!chosen) return <ReplyDigest model={model} index={index} />;

  const row = (failure: TraceFailure, order: number): ReactNode => (
    <li key={order}>
      <button
        type="button"
        aria-current={failure === chosen}
        onClick={() => choose(order)}
        className="flex w-full items-center gap-2 px-3 py-1 text-left -outline-offset-2 hover:bg-subtle aria-[current=true]:bg-accent-soft aria-[current=true]:shadow-[inset_2px_0_var(--color-accent)]"
      >
        <CodeBadge code={failure.code} /> <span className="truncate font-mono">{failure.path}</span>{" "}
        <span className="whitespace-nowrap text-muted">
          {[failure.edit_index !== null && `change ${failure.edit_index + 1}`, failure.cause]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </button>
    </li>
  );
  return (
    <>
      {failures.length > 1 && (
        <ul aria-label="Failures" className="max-h-40 overflow-y-auto border-b text-xs">
          {failures.map(row)}
        </ul>
      )}
      <Miss key={failures.indexOf(chosen)} model={model} index={index} failure={chosen} />
      <div className="border-t empty:hidden">
        {/* Where no actions could be read from the reply, the reply itself is the evidence. */}
        {reply && !actions && <TextTab trace={trace} index={index} part="reply" />}
        {foreign && index === trace.attempts.length - 1 && <ReplyDigest model={model} index={index} />}
      </div>
    </>
  );
}

function Miss({ model, index, failure }: AttemptProps & { failure: TraceFailure }): ReactNode {
  const router = useRouter();
  const target = targetOf(model.trace.attempts[index], failure);
  const text = useStoredText(target?.sha256 ?? null, model.preloaded);
  const actions = model.actions[index];
  if (!text) return <Loading what="the file" />;

  async function preview(changed: Action[]): Promise<Result<unknown>> {
    const started = await previewActions(model.trace.trace_id, index, changed);
    if (started.ok) router.push(`/sessions/${started.value.session_id}`);
    return started;
  }

  return (
    <>
      {!text.ok && <Note text={`The file as it was then can't be shown. ${text.message}`} />}
      {text.ok && actions?.ok === false && <Note text={`The edit can't be shown. ${actions.message}`} />}
      <MissView
        path={failure.path ?? ""}
        fileText={target && text.ok ? text.value : null}
        actions={actions?.ok ? actions.value : []}
        failure={failure}
        shown={target?.shown ?? null}
        isAgents={model.trace.agent !== undefined}
        onUse={preview}
      />
    </>
  );
}

/** The trace's own summary and reply are those of the last attempt that had a reply. */
function ReplyDigest({ model, index }: AttemptProps): ReactNode {
  const { trace, keepsText, foreign } = model;
  const isLast = trace.attempts.slice(index + 1).every(({ reply }) => reply === null && !foreign);
  const stored = model.actions[index];
  const actions = actionsIn(stored?.ok ? stored.value : isLast ? trace.validated_json : null);
  const summary = isLast ? summaryForPeople(trace.summary) : "";
  if (summary === "" && actions.length === 0) {
    if (trace.research?.answer_md) return <Note text="The reply is the answer above." />;
    if (!keepsText) return <Note text="This attempt has no failure. Its reply was not kept." />;
    if (trace.outcome === "running" && isLast) return <Note text="Waiting for the reply." />;
    return <Note text={foreign ? "The trace holds no actions for this attempt." : "The reply has no actions."} />;
  }
  return (
    <>
      {summary !== "" && (
        <div className="px-3 py-2.5 not-last:border-b">
          <Markdown>{summary}</Markdown>
        </div>
      )}
      {actions.length > 0 && <ActionList actions={actions} isAgents={trace.agent !== undefined} />}
    </>
  );
}
