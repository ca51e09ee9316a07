import { ArrowUpRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ScriptedBadge } from "@/app/components/ui/badge";
import { LinkButton } from "@/app/components/ui/button";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { useSession } from "../session-context";
import { ATTENTION } from "../use-attention";

interface StepFrameProps {
  step: { id: string; created_at: string; scripted: boolean; message?: string };
  title: string;
  /** Badges and short facts, beside the title. */
  facts: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A step under what the user said. The page scrolls to the latest, unless something inside wants attention more. */
export function StepFrame({ step, title, facts, actions, children }: StepFrameProps): ReactNode {
  const { surroundings, steps } = useSession();
  const isLatest = steps.at(-1)?.id === step.id;
  return (
    <article aria-label={title} {...(isLatest && ATTENTION)} className="scroll-mt-12 space-y-2 outline-none">
      {step.message !== undefined && <Said text={step.message} at={step.created_at} />}
      <div className="rounded-lg border bg-surface shadow-xs">
        <div className="flex min-h-9 flex-wrap items-center gap-x-2 gap-y-1 py-1 pr-1.5 pl-3">
          <h2 className="font-semibold">{title}</h2>
          {facts}
          {step.scripted && <ScriptedBadge />}
          <div className="ml-auto flex items-center gap-1">
            {actions}
            {surroundings.keeps_traces && <TraceButton id={step.id} />}
          </div>
        </div>
        <div className="*:border-t *:last:rounded-b-lg">{children}</div>
      </div>
    </article>
  );
}

const MAX_SAID_CHARS = 700;

function Said({ text, at }: { text: string; at: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const start = text.split("\n", 10).join("\n").slice(0, MAX_SAID_CHARS).toWellFormed();
  return (
    <div className="flex items-baseline justify-end gap-2">
      <span className="text-xs text-muted">
        <RelativeTime at={at} />
      </span>
      <p className="any-script max-w-[80%] rounded-lg bg-accent-soft px-3 py-1.5 whitespace-pre-wrap wrap-anywhere">
        <span className="sr-only">You: </span>
        {isWhole || start === text ? text : `${start}…`}
        {start !== text && (
          <button type="button" className="link ml-2" onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Show less" : "Show all"}
          </button>
        )}
      </p>
    </div>
  );
}

export function TraceButton({ id }: { id: string }): ReactNode {
  return (
    <LinkButton href={`/traces/${id}`} variant="ghost" size="sm">
      Trace <ArrowUpRight />
    </LinkButton>
  );
}
