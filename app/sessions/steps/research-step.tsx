import { BookmarkPlus, Check, CornerDownLeft, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { Button, LinkButton } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { ExternalLink, Markdown } from "@/app/components/ui/markdown";
import type { Answer } from "@/lib/research/condense";
import type { ResearchView } from "@/lib/session/view/session-view";
import { adoptResearch, answerResearch, dropResearch, keepResearch, searchAgain } from "../actions";
import { useMove } from "../hooks/use-move";
import { useKeepThen } from "../review/choices";
import { useSession, useStepAddress } from "../session-context";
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

export function ResearchStep({ step, isLatest }: { step: ResearchView; isLatest: boolean }): ReactNode {
  const at = useStepAddress(step.id);
  const isAtWork = useSession().is_busy && isLatest;
  const needsReply = step.status === "condensing" && !isAtWork;
  const facts = (
    <>
      <Badge tone={TONES[step.status]}>{needsReply ? "needs a reply" : step.status}</Badge>
      {step.is_automatic && <Badge>started automatically</Badge>}
      {step.answer && (
        <span className="text-xs text-muted">confidence {Math.round(step.answer.confidence * 100)}%</span>
      )}
    </>
  );
  return (
    <StepFrame step={step} said={null} title="Online research" facts={facts} isLatest={isLatest}>
      <p className="px-3 py-2 wrap-anywhere">
        <span className="text-muted">Query:</span> {step.query}
      </p>
      {step.error && (
        <div className="p-3">
          <ProblemCallout problem={step.error} />
        </div>
      )}
      {step.answer && <ResearchAnswer step={step} answer={step.answer} />}
      {isLatest && !isAtWork && (step.status === "failed" || step.status === "interrupted") && (
        <SearchAgain stepId={step.id} />
      )}
      {isAtWork && <Activity stepId={step.id} doing="Working" />}
      {needsReply && (
        <PasteExchange
          stepId={step.id}
          attempt={0}
          purpose="Have the pages condensed."
          sizes={null}
          submit={(text) => answerResearch({ ...at, text })}
          discard={() => dropResearch(at)}
        />
      )}
    </StepFrame>
  );
}

function SearchAgain({ stepId }: { stepId: string }): ReactNode {
  const at = useStepAddress(stepId);
  const { move, moving, problem } = useMove();
  return (
    <div className="space-y-2 px-3 py-2.5">
      {problem && <ProblemCallout problem={problem} />}
      <Button
        variant="primary"
        icon={RefreshCw}
        busy={moving !== null}
        onClick={() => move("again", () => searchAgain(at))}
      >
        Search again
      </Button>
    </div>
  );
}

const USES = { next_request: "Goes into your next request", used: "Used as context" };

function ResearchAnswer({ step, answer }: { step: ResearchView; answer: Answer }): ReactNode {
  const at = useStepAddress(step.id);
  const { is_busy } = useSession();
  const keepThen = useKeepThen();
  const { move, moving, problem } = useMove();
  const [losses, setLosses] = useState<string[]>([]);
  const keep = (agreed: string[]): void =>
    move(
      "keep",
      () => keepResearch({ ...at, agreed }),
      (kept) => setLosses(kept.losses),
    );
  return (
    <div className="space-y-2.5 px-3 py-2.5">
      <Markdown>{answer.answer_md}</Markdown>
      <ol aria-label="Sources" className="list-decimal space-y-0.5 pl-5 text-xs wrap-anywhere">
        {answer.sources.map(({ url, title }) => (
          <li key={url}>
            <ExternalLink href={url}>{title || url}</ExternalLink> <span className="text-muted">{url}</span>
          </li>
        ))}
      </ol>
      {problem && <ProblemCallout problem={problem} />}
      <fieldset disabled={is_busy} className="flex flex-wrap items-center gap-2">
        {step.use === "unused" ? (
          <Button
            variant="primary"
            icon={CornerDownLeft}
            busy={moving === "use"}
            onClick={() => move("use", () => keepThen(() => adoptResearch(at)))}
          >
            Use as context
          </Button>
        ) : (
          <Done text={USES[step.use]} />
        )}
        {step.is_kept ? (
          <Done text="Kept as a note" />
        ) : (
          <Button icon={BookmarkPlus} busy={moving === "keep"} onClick={() => keep([])}>
            Keep as a note
          </Button>
        )}
      </fieldset>
      {losses.length > 0 && (
        <Callout
          tone="warning"
          title="Keeping it loses something"
          actions={
            <>
              <Button ref={reveal} size="sm" disabled={is_busy} onClick={() => keep(losses)}>
                Keep it anyway
              </Button>
              <LinkButton size="sm" variant="ghost" href="/settings#notes">
                Raise the limits
              </LinkButton>
            </>
          }
        >
          {losses.join(" ")}
        </Callout>
      )}
    </div>
  );
}

/** The question comes up at the foot of the page, where the message box would hide it. */
function reveal(control: HTMLElement | null): void {
  control?.scrollIntoView({ block: "center" });
}

function Done({ text }: { text: string }): ReactNode {
  return (
    <Badge tone="success">
      <Check /> {text}
    </Badge>
  );
}
