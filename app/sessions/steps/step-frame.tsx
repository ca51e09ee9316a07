// The parts that every step of a conversation is drawn with.
import clsx from "clsx";
import { ArrowUpRight, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { ATTENTION } from "../hooks/use-attention";
import { ScriptedBadge } from "../scripted-badge";
import { useSession } from "../session-context";

interface StepFrameProps {
  step: { id: string; created_at: string; scripted: boolean };
  /** What the user typed or pressed. */
  said: string | null;
  title: string;
  /** Badges and short facts, beside the title. */
  facts: ReactNode;
  actions?: ReactNode;
  /** The page scrolls here, unless something inside wants attention more. */
  isLatest: boolean;
  children: ReactNode;
}

export function StepFrame({ step, said, title, facts, actions, isLatest, children }: StepFrameProps): ReactNode {
  const { surroundings } = useSession();
  return (
    <article aria-label={title} {...(isLatest && ATTENTION)} className="scroll-mt-12 space-y-2 outline-none">
      {said !== null && <Said text={said} at={step.created_at} />}
      <div className="rounded-lg border bg-surface shadow-xs">
        <div className="flex min-h-9 flex-wrap items-center gap-x-2 gap-y-1 py-1 pr-1.5 pl-3">
          <h2 className="font-semibold">{title}</h2>
          {facts}
          {step.scripted && <ScriptedBadge />}
          <div className="ml-auto flex items-center gap-1">
            {actions}
            {surroundings.keeps_traces && <TraceLink id={step.id} />}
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

export function TraceLink({ id }: { id: string }): ReactNode {
  return (
    <LinkButton href={`/traces/${id}`} variant="ghost" size="sm">
      Trace <ArrowUpRight />
    </LinkButton>
  );
}

export function Chevron({ isOpen }: { isOpen: boolean }): ReactNode {
  return <ChevronRight className={clsx("size-3.5 shrink-0 text-muted transition-transform", isOpen && "rotate-90")} />;
}

interface DisclosureProps {
  summary: ReactNode;
  /** Holds until the user opens or closes it. */
  opensItself?: boolean;
  /** Only drawn while it is open. */
  children: ReactNode;
}

/** A row of `Disclosure`s. Their buttons share a line, and what they open comes below. */
export function DisclosureRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap empty:hidden">{children}</div>;
}

/** A quiet button that opens some details of a step. */
export function Disclosure({ summary, opensItself = false, children }: DisclosureProps): ReactNode {
  const [chosen, setChosen] = useState<boolean | null>(null);
  const isOpen = chosen ?? opensItself;
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setChosen(!isOpen)}
        className="flex min-h-8 max-w-full items-center gap-1.5 px-3 text-left text-xs text-muted -outline-offset-2 hover:text-ink"
      >
        <Chevron isOpen={isOpen} />
        {summary}
      </button>
      {isOpen && <div className="order-last w-full px-3 pb-2.5">{children}</div>}
    </>
  );
}

/** A program's or a model's raw text. With `follows`, it stays scrolled to its end as it grows. */
export function Output({ label, text, follows }: { label: string; text: string; follows?: boolean }): ReactNode {
  return (
    <section
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
      tabIndex={0}
      className={clsx("flex max-h-56 overflow-y-auto rounded-md bg-subtle", follows ? "flex-col-reverse" : "flex-col")}
    >
      <pre className="p-2.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{text}</pre>
    </section>
  );
}
