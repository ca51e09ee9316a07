import type { ReactNode } from "react";
import { Badge, OutcomeBadge } from "@/app/components/ui/badge";
import { Callout } from "@/app/components/ui/callout";
import { formatDuration } from "@/app/components/ui/format";
import { Markdown } from "@/app/components/ui/markdown";
import { Sentence } from "@/app/components/ui/sentence";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import { summaryForPeople } from "@/lib/protocol/summary";
import type { PageRun, PageView } from "@/lib/session/view/page-view";
import { ChangedFiles } from "../review/changed-files";
import { Preview } from "../review/preview";
import { Activity } from "./activity";
import { ContextReportView, SendWhole } from "./context-report";
import { EventLog } from "./event-log";
import { endedOnMiss, FailedAttempts } from "./failed-attempts";
import { PickedFiles } from "./picked-files";
import { CheckResult, RunEnding } from "./run-ending";
import { CheckQuestion, FollowUps, MemoryOffer, PastePrompt, PlanApproval, RoundsSpent } from "./run-questions";
import { Disclosure, DisclosureRow, StepFrame } from "./step-frame";

const RECOVERIES = { local_repair: "repaired locally", repair: "repaired", fallback: "fell back" };

const WORTH_PINNING: PageRun["outcome"][] = ["applied", "no_changes", "failed", "rolled_back"];

const DOING: Partial<Record<PageRun["waits_for"], string>> = {
  context: "Gathering the context",
  write: "Writing the files, then running any check",
  check: "Running the check",
};

interface RunStepProps {
  run: PageRun;
  view: PageView;
}

/** One run of a conversation, from the user's message to what became of the files. */
export function RunStep({ run, view }: RunStepProps): ReactNode {
  const isLatestRun = view.latest_run_id === run.id;
  const isLatest = view.steps.at(-1)?.id === run.id;
  const pending = isLatestRun ? view.pending : null;
  const isAtWork = isLatest && view.is_busy;
  const askedAt = run.waits_for === "reply" ? run.events.at(-1)?.at : undefined;
  const maySaveGolden =
    view.surroundings.keeps_traces && run.opening !== "check" && WORTH_PINNING.includes(run.outcome);

  return (
    <StepFrame
      step={run}
      said={run.message}
      title={titleOf(run)}
      isLatest={isLatest}
      actions={maySaveGolden && <SaveGoldenButton traceId={run.id} size="sm" />}
      facts={<Facts run={run} isAtWork={isAtWork} />}
    >
      <DisclosureRow>
        {run.context && (
          <ContextReportView
            report={run.context}
            runId={isLatestRun && !view.is_busy && run.opening === "ask" ? run.id : undefined}
          />
        )}
        {isLatest && !isAtWork && run.whole_chars !== null && <SendWhole runId={run.id} chars={run.whole_chars} />}
        {run.events.length > 0 && <EventLog run={run} isLive={isAtWork} />}
      </DisclosureRow>
      {(pending || isAtWork) && <PickedFiles run={run} />}
      {run.warnings.map((warning) => (
        <div key={warning} className="p-3">
          <Callout tone="warning">
            <Sentence text={warning} />
          </Callout>
        </div>
      ))}
      <FailedAttempts run={run} isLatest={isLatest} />
      <Summary run={run} />
      {run.unanswered.length > 0 && <RoundsSpent run={run} mayAllow={pending?.type === "plan"} />}
      {run.memory && <MemoryOffer runId={run.id} memory={run.memory} />}
      {pending?.type === "preview" && view.draft ? (
        <Preview key={view.draft.ticket.proposal} view={view} draft={view.draft} />
      ) : (
        run.files.length > 0 && <ChangedFiles runId={run.id} files={run.files} part="listed" />
      )}
      {run.check && (
        <CheckResult check={run.check} opensItself={isLatest && (!run.check.passed || run.opening === "check")} />
      )}
      {isAtWork ? (
        <Activity stepId={run.id} doing={DOING[run.waits_for] ?? "Working"} since={askedAt} />
      ) : (
        <RunEnding run={run} latestRunId={view.latest_run_id} />
      )}
      {pending?.type === "plan" && <PlanApproval runId={run.id} plan={pending} />}
      {pending?.type === "check" && <CheckQuestion view={view} runId={run.id} command={pending.command} />}
      {pending?.type === "paste" && <PastePrompt run={run} paste={pending} />}
      {pending?.type === "choice" && (
        <FollowUps runId={run.id} ways={view.follow_ups} wantsAttention={isLatest && !endedOnMiss(run)} />
      )}
    </StepFrame>
  );
}

/** A summary belongs to a reply, and says nothing true of one that was refused. */
function Summary({ run: { outcome, files, summary, proposed_summary } }: { run: PageRun }): ReactNode {
  const stoppedBeforePreview = (outcome === "discarded" || outcome === "interrupted") && files.length === 0;
  const text = summaryForPeople(summary);
  if (outcome === "failed" || outcome === "running" || stoppedBeforePreview || text === "") return null;
  return (
    <div>
      <div className="px-3 py-2.5">
        <Markdown withTables>{text}</Markdown>
      </div>
      {proposed_summary && (
        <div className="-mt-2">
          <Disclosure summary="The summary of the whole proposal">
            <Markdown withTables>{proposed_summary}</Markdown>
          </Disclosure>
        </div>
      )}
    </div>
  );
}

function titleOf({ opening, mode, is_answer }: PageRun): string {
  if (is_answer) return "Answer";
  if (opening === "check") return "Check";
  if (opening === "draft") return "Draft";
  return mode === "plan" ? "Plan" : "Change";
}

function Facts({ run, isAtWork }: { run: PageRun; isAtWork: boolean }): ReactNode {
  const { outcome, recovered_by, model, scripted, opening } = run;
  const needsReply = outcome === "running" && !isAtWork;
  const details = [
    !scripted && (model ?? "by hand"),
    run.protocol_attempts.join(" → "),
    // By hand, the time is the user's own.
    model && outcome !== "running" && formatDuration(run.duration_ms),
  ];
  if (opening === "check") return null;
  return (
    <>
      {needsReply && <Badge tone="accent">{run.waits_for === "context" ? "needs your answer" : "needs a reply"}</Badge>}
      {run.is_drafted && <Badge>in the draft</Badge>}
      {!needsReply && !run.is_drafted && !(run.is_answer && outcome === "planned") && (
        <OutcomeBadge outcome={outcome} />
      )}
      {run.is_undone && <Badge>undone</Badge>}
      {recovered_by && <Badge tone="warning">{RECOVERIES[recovered_by]}</Badge>}
      {opening !== "draft" && <span className="text-xs text-muted">{details.filter(Boolean).join(" · ")}</span>}
    </>
  );
}
