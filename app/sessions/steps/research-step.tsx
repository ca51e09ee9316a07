import { BookmarkPlus, Check, CornerDownLeft, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ResearchAnswer } from "@/app/components/run/research-answer";
import { reveal } from "@/app/components/ui/action-button";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { LinkButton } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import type { ResearchView } from "@/lib/session/view/session-view";
import { adoptResearch, answerResearch, dropResearch, keepResearch, searchAgain } from "../actions";
import { MoveButton } from "../choices";
import { useSession } from "../session-context";
import { Activity } from "./activity";
import { PasteExchange } from "./paste-exchange";
import { StepFrame } from "./step-frame";

const TONES: Record<ResearchView["status"], Tone> = {
  searching: "accent",
  condensing: "accent",
  answered: "success",
  failed: "danger",
  discarded: "neutral",
  interrupted: "warning",
};

export function ResearchStep({ step }: { step: ResearchView }): ReactNode {
  const { steps, is_busy } = useSession();
  const isLatest = steps.at(-1) === step;
  const isAtWork = is_busy && isLatest;
  const needsReply = step.status === "condensing" && !isAtWork;
  const mayRetry = isLatest && !isAtWork && (step.status === "failed" || step.status === "interrupted");
  const facts = (
    <>
      <Badge tone={TONES[step.status]}>{needsReply ? "needs a reply" : step.status}</Badge>
      {step.is_automatic && <Badge>started automatically</Badge>}
    </>
  );
  return (
    <StepFrame step={step} title="Online research" facts={facts}>
      <p className="px-3 py-2 wrap-anywhere">
        <span className="text-muted">Query:</span> {step.query}
      </p>
      <div className="flex flex-wrap items-center gap-2 px-3 py-2.5 empty:hidden *:[div]:w-full">
        <ProblemCallout problem={step.error} />
        {step.answer && <ResearchAnswer answer={step.answer} />}
        {step.answer && <Uses step={step} />}
        {mayRetry && (
          <MoveButton variant="primary" icon={RefreshCw} move={searchAgain}>
            Search again
          </MoveButton>
        )}
      </div>
      {isAtWork && <Activity doing="Working" />}
      {needsReply && (
        <PasteExchange purpose="Have the pages condensed." submit={answerResearch}>
          <MoveButton move={dropResearch}>Discard</MoveButton>
        </PasteExchange>
      )}
    </StepFrame>
  );
}

const USES = { next_request: "Goes into your next request", used: "Used as context" };

/** What can be done with an answer. Where a note would lose something, the button asks once more. */
function Uses({ step }: { step: ResearchView }): ReactNode {
  const [losses, setLosses] = useState<string[]>([]);
  const done = (text: string): ReactNode => (
    <Badge tone="success">
      <Check /> {text}
    </Badge>
  );
  const keep = (label: string, agreed: string[]): ReactNode => (
    <MoveButton icon={BookmarkPlus} move={(at) => keepResearch(at, agreed)} onDone={(kept) => setLosses(kept.losses)}>
      {label}
    </MoveButton>
  );
  return (
    <>
      {step.use === "unused" ? (
        <MoveButton variant="primary" icon={CornerDownLeft} move={adoptResearch}>
          Use as context
        </MoveButton>
      ) : (
        done(USES[step.use])
      )}
      {step.is_kept ? done("Kept as a note") : keep("Keep as a note", [])}
      {losses.length > 0 && (
        <Callout ref={reveal} tone="warning" title="Keeping it loses something" className="scroll-mb-32">
          {losses.join(" ")}
          <div className="mt-1.5 flex flex-wrap gap-2">
            {keep("Keep it anyway", losses)}
            <LinkButton variant="ghost" href="/settings#notes">
              Raise the limits
            </LinkButton>
          </div>
        </Callout>
      )}
    </>
  );
}
