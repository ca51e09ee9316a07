import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import { syntaxBreaks } from "@/lib/engine/damage";
import type { PageDraft, PageView } from "@/lib/session/view/page-view";
import { apply, discard } from "../actions";
import { useMove } from "../hooks/use-move";
import { useStepAddress } from "../session-context";
import { CheckChoice } from "./check-choice";
import { useChoices } from "./choices";
import { KeepTrying } from "./keep-trying";

const MAX_REASONS = 3;

interface ApplyBarProps {
  view: PageView;
  draft: PageDraft;
  /** An open diff is not on the screen yet. */
  isLoading: boolean;
  /** Every file is left out. */
  isEmpty: boolean;
  /** More buttons. */
  children: ReactNode;
}

/** The decision on the draft. While the screen differs from what would be written, Apply waits. */
export function ApplyBar({ view, draft, isLoading, isEmpty, children }: ApplyBarProps): ReactNode {
  const { ticket, doubts } = draft;
  const at = useStepAddress(ticket.run_id);
  const { isUnsaved, problem: unsaved, keepThen } = useChoices();
  const { move, moving, problem } = useMove();
  const breaks = syntaxBreaks(draft.damage).map(({ message }) => message);
  const refusal = unsaved ?? problem;
  return (
    <div className="sticky bottom-0 z-20 space-y-2 rounded-b-lg border-t bg-surface px-3 py-2.5">
      <Reasons tone="danger" title="This change breaks a file" reasons={breaks} />
      <Reasons tone="warning" title="Read this change before you apply it" reasons={doubts} />
      {refusal && <ProblemCallout problem={refusal} />}
      <KeepTrying view={view} disabled={isEmpty || isUnsaved || isLoading || breaks.length + doubts.length > 0}>
        {(keepTrying) => (
          <>
            <Button
              variant={draft.has_failed ? "secondary" : "primary"}
              icon={Check}
              disabled={isEmpty || isUnsaved}
              busy={isLoading || moving === "apply"}
              // The second half of a double click could land on the preview that the first half led to.
              onClick={({ detail }) => detail < 2 && move("apply", () => apply(ticket))}
            >
              Apply
            </Button>
            {keepTrying}
            <Button
              busy={moving === "discard"}
              onClick={() => move("discard", () => (unsaved ? discard(at) : keepThen(() => discard(at))))}
            >
              Discard
            </Button>
            {children}
            <CheckChoice command={ticket.check} choice={view.check_choice} />
          </>
        )}
      </KeepTrying>
    </div>
  );
}

function Reasons({
  tone,
  title,
  reasons,
}: {
  tone: "danger" | "warning";
  title: string;
  reasons: string[];
}): ReactNode {
  if (reasons.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      {reasons.slice(0, MAX_REASONS).map((reason) => (
        <p key={reason} className="wrap-anywhere">
          <Sentence text={reason} />
        </p>
      ))}
      {reasons.length > MAX_REASONS && <p>And {reasons.length - MAX_REASONS} more.</p>}
    </Callout>
  );
}
