"use client";

import clsx from "clsx";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ActionList } from "@/app/components/miss/action-list";
import { MissView } from "@/app/components/miss/miss-view";
import { CodeBadge } from "@/app/components/ui/badge";
import { Markdown } from "@/app/components/ui/markdown";
import type { Action } from "@/lib/protocol/reply";
import type { Result } from "@/lib/protocol/result";
import { summaryForPeople } from "@/lib/protocol/summary";
import { actionsIn } from "@/lib/traces/loose-json";
import type { TraceAttempt, TraceFailure } from "@/lib/traces/trace-format";
import { AbsentNote } from "../absent-note";
import { targetOf } from "../attempts";
import { previewActions } from "../preview-actions";
import { LoadingText, useStoredText } from "../stored-text";
import type { TraceModel } from "../trace-model";
import { TextTab } from "./text-tab";

interface VerdictTabProps {
  model: TraceModel;
  index: number;
  failureIndex: number;
  onChoose: (failureIndex: number) => void;
}

/** An attempt's failures, one at a time; or, where it has none, what it said and did. */
export function VerdictTab({ model, index, failureIndex, onChoose }: VerdictTabProps): ReactNode {
  const attempt = model.trace.attempts[index];
  if (!attempt) return null;
  const chosen = attempt.failures[failureIndex] ? failureIndex : 0;
  const failure = attempt.failures[chosen];
  if (!failure) return <ReplyDigest model={model} index={index} />;
  return (
    <>
      {attempt.failures.length > 1 && <FailureList failures={attempt.failures} chosen={chosen} onChoose={onChoose} />}
      <Miss key={chosen} model={model} index={index} attempt={attempt} failure={failure} />
      {attempt.reply !== null && attempt.actions === null && (
        // No actions could be read from the reply, so the reply itself is the evidence.
        <div className="border-t">
          <TextTab trace={model.trace} index={index} part="reply" />
        </div>
      )}
      {model.foreign && index === model.trace.attempts.length - 1 && (
        <div className="border-t">
          <ReplyDigest model={model} index={index} />
        </div>
      )}
    </>
  );
}

interface FailureListProps {
  failures: TraceFailure[];
  chosen: number;
  onChoose: (index: number) => void;
}

function FailureList({ failures, chosen, onChoose }: FailureListProps): ReactNode {
  return (
    <ul aria-label="Failures" className="max-h-40 overflow-y-auto border-b">
      {failures.map(({ code, cause, path, edit_index }, index) => (
        <li key={index}>
          <button
            type="button"
            aria-current={index === chosen}
            onClick={() => onChoose(index)}
            className={clsx(
              "flex w-full items-center gap-2 px-3 py-1 text-left text-xs -outline-offset-2",
              index === chosen ? "bg-accent-soft shadow-[inset_2px_0_var(--color-accent)]" : "hover:bg-subtle",
            )}
          >
            <CodeBadge code={code} /> <span className="truncate font-mono">{path}</span>{" "}
            <span className="whitespace-nowrap text-muted">
              {[edit_index !== null && `change ${edit_index + 1}`, cause].filter(Boolean).join(" · ")}
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

interface MissProps {
  model: TraceModel;
  index: number;
  attempt: TraceAttempt;
  failure: TraceFailure;
}

function Miss({ model, index, attempt, failure }: MissProps): ReactNode {
  const router = useRouter();
  const target = targetOf(attempt, failure);
  const text = useStoredText(target?.sha256 ?? null);
  const actions = model.actions[index];
  if (!text) return <LoadingText />;

  async function preview(changed: Action[]): Promise<Result<unknown>> {
    const started = await previewActions(model.trace.trace_id, index, changed);
    if (started.ok) router.push(`/sessions/${started.value.session_id}`);
    return started;
  }

  return (
    <>
      {!text.ok && <AbsentNote text={`The file as it was then can't be shown. ${text.message}`} />}
      {text.ok && actions?.ok === false && <AbsentNote text={`The edit can't be shown. ${actions.message}`} />}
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
function ReplyDigest({ model, index }: { model: TraceModel; index: number }): ReactNode {
  const { trace, keepsText, foreign } = model;
  const isLast = trace.attempts.slice(index + 1).every(({ reply }) => reply === null && !foreign);
  const stored = model.actions[index];
  const actions = actionsIn(stored?.ok ? stored.value : isLast ? trace.validated_json : null);
  const summary = isLast ? summaryForPeople(trace.summary) : "";
  if (summary === "" && actions.length === 0) {
    if (trace.research?.answer_md) return <AbsentNote text="The reply is the answer above." />;
    if (!keepsText) return <AbsentNote text="This attempt has no failure. Its reply was not kept." />;
    if (trace.outcome === "running" && isLast) return <AbsentNote text="Waiting for the reply." />;
    return <AbsentNote text={foreign ? "The trace holds no actions for this attempt." : "The reply has no actions."} />;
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
