import { Square } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { plural } from "@/app/components/ui/format";
import { Spinner } from "@/app/components/ui/progress";
import type { Progress } from "@/lib/session/moves/jobs";
import { cancel } from "../actions";
import { PASSING_ATTENTION } from "../hooks/use-attention";
import { useMove } from "../hooks/use-move";
import { useStepAddress } from "../session-context";
import { Output } from "./step-frame";

/** Apart from the view, so that a stream of tokens redraws nothing but this. */
export const ProgressContext = createContext<Progress | null>(null);

const PHASES: Record<Exclude<Progress["phase"], "working" | "saving">, string> = {
  files: "Looking through the files",
  model: "Waiting for the model",
  thinking: "The model is thinking",
  check: "Running the check",
  search: "Searching the web",
};

const OUTPUTS: Partial<Record<Progress["phase"], string>> = {
  files: "What the model asks for",
  check: "Check output",
  thinking: "The reasoning so far",
};

/** After so long with no output, the wait is explained. */
const LONG_SILENCE_SEC = 15;

interface ActivityProps {
  stepId: string;
  /** Said while nothing more exact is known. */
  doing: string;
  /** When the wait began, if that is on record. The count then outlasts a reload. */
  since?: number;
}

/** What a step is busy with, its output so far, and Cancel. */
export function Activity({ stepId, doing, since }: ActivityProps): ReactNode {
  const progress = useContext(ProgressContext);
  const at = useStepAddress(stepId);
  const { move, moving, problem } = useMove();
  if (!progress) {
    return (
      <div className="px-3 py-2.5">
        <Spinner label="Another papayu process is at work on this step. It can only be cancelled there." />
      </div>
    );
  }

  const { phase, text, chars, tries } = progress;
  const isAnswering = phase === "model" && chars > 0;
  let label = phase === "working" || phase === "saving" ? doing : PHASES[phase];
  if (isAnswering) label = "The model is answering";
  return (
    <div {...PASSING_ATTENTION} className="space-y-2 px-3 py-2">
      <div className="flex items-center gap-3">
        {tries && (
          <Badge tone="accent">
            Try {tries.at} of {tries.of}
          </Badge>
        )}
        <Spinner label={`${label}…`} />
        <span className="text-xs text-muted tabular-nums">
          <Stopwatch since={since} isSilent={phase === "model" && chars === 0} />
          {phase !== "check" && chars > 0 && ` · ${plural(chars, "character")}`}
        </span>
        <Button
          size="sm"
          icon={Square}
          className="ml-auto"
          busy={moving !== null}
          onClick={() => move("cancel", () => cancel(at))}
        >
          Cancel
        </Button>
      </div>
      {text !== "" && <Output label={OUTPUTS[phase] ?? "The reply so far"} text={text} follows />}
      {problem && <ProblemCallout problem={problem} />}
    </div>
  );
}

function Stopwatch({ since, isSilent }: { since?: number; isSilent: boolean }): ReactNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    // The server's clock may be ahead of this one.
    const began = Math.min(since ?? Infinity, Date.now());
    const tick = (): void => setSeconds(Math.round((Date.now() - began) / 1000));
    tick();
    const timer = setInterval(tick, 1000);
    return () => clearInterval(timer);
  }, [since]);
  return `${seconds} s${isSilent && seconds >= LONG_SILENCE_SEC ? " · It may be thinking: some models do so unseen, for minutes." : ""}`;
}
