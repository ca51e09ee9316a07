import { Square } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { Output } from "@/app/components/run/run-parts";
import { ActionButton } from "@/app/components/ui/action-button";
import { Badge } from "@/app/components/ui/badge";
import { plural } from "@/app/components/ui/format";
import { Spinner } from "@/app/components/ui/notices";
import type { Progress } from "@/lib/session/moves/jobs";
import { cancel } from "../actions";
import { useStep } from "../session-context";
import { PASSING_ATTENTION } from "../use-attention";

/** Apart from the view, so that a stream of tokens redraws nothing but this. */
export const ProgressContext = createContext<Progress | null>(null);

/** What is going on, and the name of its output. */
const PHASES: Partial<Record<Progress["phase"], [doing: string, output?: string]>> = {
  files: ["Looking through the files", "What the model asks for"],
  model: ["Waiting for the model"],
  thinking: ["The model is thinking", "The reasoning so far"],
  check: ["Running the check", "Check output"],
  search: ["Searching the web"],
};

/** After so long with no output, the wait is explained. */
const LONG_SILENCE_SEC = 15;

/**
 * What a step is busy with, its output so far, and Cancel. `doing` is said while nothing more exact is known. With
 * `since`, the count of seconds outlasts a reload.
 */
export function Activity({ doing, since }: { doing: string; since?: number }): ReactNode {
  const progress = useContext(ProgressContext);
  const at = useStep();
  if (!progress) {
    return (
      <div className="px-3 py-2.5">
        <Spinner label="Another papayu process is at work on this step. It can only be cancelled there." />
      </div>
    );
  }

  const { phase, text, chars, tries } = progress;
  const [known = doing, output = "The reply so far"] = PHASES[phase] ?? [];
  const label = phase === "model" && chars > 0 ? "The model is answering" : known;
  return (
    <div {...PASSING_ATTENTION} className="space-y-2 px-3 py-2">
      <div className="flex flex-wrap items-center gap-3">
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
        <ActionButton size="sm" icon={Square} className="ml-auto" action={() => cancel(at)}>
          Cancel
        </ActionButton>
      </div>
      {text !== "" && <Output label={output} text={text} follows />}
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
