import { Check, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import type { PageView } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { apply, discard, previewRevisions } from "../actions";
import { useMove } from "../hooks/use-move";
import { useStepAddress } from "../session-context";
import { CheckChoice } from "./check-choice";
import { useChoices } from "./choices";

interface ApplyBarProps {
  runId: string;
  preview: Extract<Pending, { type: "preview" }>;
  checkChoice: PageView["check_choice"];
  /** An open diff is not on the screen yet. */
  isLoading: boolean;
  /** More buttons. */
  children: ReactNode;
}

/** The decision on a preview. While the screen differs from what would be written, there is no Apply. */
export function ApplyBar({ runId, preview, checkChoice, isLoading, children }: ApplyBarProps): ReactNode {
  const { ticket, files_defining_check } = preview;
  const at = useStepAddress(runId);
  const { revisions, needsUpdate, reset } = useChoices();
  const { move, moving, problem } = useMove();
  return (
    <div className="sticky bottom-0 z-20 space-y-2 rounded-b-lg border-t bg-surface px-3 py-2.5">
      {files_defining_check.length > 0 && (
        <Callout tone="warning" title="This change decides what the check runs">
          <Sentence text={`It touches ${files_defining_check.map((path) => `\`${path}\``).join(", ")}.`} /> Read that
          diff with care: the check runs it on this machine.
        </Callout>
      )}
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex items-center gap-2">
        {needsUpdate ? (
          <Button
            key="revise"
            variant="primary"
            icon={RefreshCw}
            busy={moving === "revise"}
            onClick={() => move("revise", () => previewRevisions({ ...ticket, revisions }))}
          >
            Update the preview
          </Button>
        ) : (
          <Button
            key="apply"
            variant="primary"
            icon={Check}
            busy={isLoading || moving === "apply"}
            // The second half of a double click could land on the preview that the first half led to.
            onClick={({ detail }) => detail < 2 && move("apply", () => apply(ticket))}
          >
            Apply
          </Button>
        )}
        {needsUpdate && <Button onClick={reset}>Reset</Button>}
        <Button busy={moving === "discard"} onClick={() => move("discard", () => discard(at))}>
          Discard
        </Button>
        {children}
        {needsUpdate ? (
          <span className="ml-auto text-xs text-muted">Your changes make a new preview, which you then apply.</span>
        ) : (
          <CheckChoice runId={runId} command={ticket.check} choice={checkChoice} />
        )}
      </div>
    </div>
  );
}
