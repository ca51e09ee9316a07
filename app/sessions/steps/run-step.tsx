import type { ReactNode } from "react";
import { checkVerdict, EventList, Output } from "@/app/components/run/run-parts";
import { Badge, OutcomeBadge } from "@/app/components/ui/badge";
import { Disclosure } from "@/app/components/ui/disclosure";
import { formatDuration, plural } from "@/app/components/ui/format";
import { Markdown } from "@/app/components/ui/markdown";
import { Callout, Sentence } from "@/app/components/ui/notices";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import { summaryForPeople } from "@/lib/run/for-people";
import type { PageRun } from "@/lib/session/view/page-view";
import { goOn } from "../actions";
import { MoveButton } from "../choices";
import { ChangedFiles } from "../review/changed-files";
import { Preview } from "../review/preview";
import { useSession } from "../session-context";
import { Activity } from "./activity";
import { ContextReportView, PickedFiles } from "./context-report";
import { endedOnMiss, FailedAttempts } from "./failed-attempts";
import { RunEnding } from "./run-ending";
import { CheckQuestion, FollowUps, MemoryOffer, PastePrompt, PlanApproval, RoundsSpent } from "./run-questions";
import { StepFrame } from "./step-frame";

const RECOVERIES = { local_repair: "repaired locally", repair: "repaired", fallback: "fell back" };

const WORTH_PINNING: PageRun["outcome"][] = ["applied", "no_changes", "failed", "rolled_back"];

const DOING: Partial<Record<PageRun["waits_for"], string>> = {
  context: "Gathering the context",
  write: "Writing the files, then running any check",
  check: "Running the check",
};

/** One run of a conversation, from the user's message to what became of the files. */
export function RunStep({ run }: { run: PageRun }): ReactNode {
  const view = useSession();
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
      title={titleOf(run)}
      actions={maySaveGolden && <SaveGoldenButton traceId={run.id} size="sm" />}
      facts={<Facts run={run} isAtWork={isAtWork} />}
    >
      <div className="flex flex-wrap items-center empty:hidden">
        {run.context && (
          <ContextReportView report={run.context} maySend={isLatestRun && !view.is_busy && run.opening === "ask"} />
        )}
        {isLatest && !isAtWork && run.whole_chars !== null && (
          <MoveButton size="sm" move={(at) => goOn(at, "send_whole")}>
            Ask again with whole files
            <span className="font-normal text-muted">about {plural(run.whole_chars, "character")}</span>
          </MoveButton>
        )}
        {run.events.length > 0 && (
          <Disclosure summary={plural(run.events.length, "event")} opensItself={isAtWork}>
            <EventList events={run.events} startedAt={run.created_at} />
          </Disclosure>
        )}
      </div>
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
      {run.unanswered.length > 0 && <RoundsSpent unanswered={run.unanswered} mayAllow={pending?.type === "plan"} />}
      {run.memory && <MemoryOffer {...run.memory} />}
      {pending?.type === "preview" && view.draft ? (
        <Preview key={view.draft.ticket.proposal} draft={view.draft} />
      ) : (
        run.files.length > 0 && <ChangedFiles files={run.files} part="listed" />
      )}
      <CheckResult run={run} isLatest={isLatest} />
      {isAtWork ? <Activity doing={DOING[run.waits_for] ?? "Working"} since={askedAt} /> : <RunEnding run={run} />}
      {pending?.type === "plan" && <PlanApproval {...pending} />}
      {pending?.type === "check" && <CheckQuestion command={pending.command} />}
      {pending?.type === "paste" && <PastePrompt run={run} paste={pending} />}
      {pending?.type === "choice" && <FollowUps wantsAttention={isLatest && !endedOnMiss(run)} />}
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
      <div className="px-3 py-2.5 not-last:pb-0.5">
        <Markdown withTables>{text}</Markdown>
      </div>
      {proposed_summary && (
        <Disclosure summary="The summary of the whole proposal">
          <Markdown withTables>{proposed_summary}</Markdown>
        </Disclosure>
      )}
    </div>
  );
}

function CheckResult({ run: { check, opening }, isLatest }: { run: PageRun; isLatest: boolean }): ReactNode {
  if (!check) return null;
  const { tone, text } = checkVerdict(check);
  const summary = (
    <>
      <Badge tone={tone}>Check {text}</Badge> <code className="truncate font-mono">{check.command}</code>
    </>
  );
  return (
    <div>
      <Disclosure summary={summary} opensItself={isLatest && (!check.passed || opening === "check")}>
        <Output label="Check output" text={check.output.trimEnd() || "(no output)"} follows />
      </Disclosure>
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
