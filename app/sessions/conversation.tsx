"use client";

import clsx from "clsx";
import { memo, type ReactNode, useEffect, useMemo, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Panel } from "@/app/components/ui/panel";
import type { Problem } from "@/lib/protocol/result";
import type { Progress } from "@/lib/session/moves/jobs";
import type { PageNews } from "@/lib/session/view/follow-session";
import type { PageView } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { Composer } from "./compose/composer";
import { ResearchForm } from "./compose/research-form";
import { HistoryButtons } from "./history-buttons";
import { listenToSession } from "./hooks/listen-to-session";
import { useAttention } from "./hooks/use-attention";
import { useIsLive } from "./hooks/use-is-live";
import { ChoicesProvider, useChoices } from "./review/choices";
import { Preview } from "./review/preview";
import { SessionContext } from "./session-context";
import { ProgressContext } from "./steps/activity";
import { ResearchStep } from "./steps/research-step";
import { RunStep } from "./steps/run-step";

const PLACEHOLDERS: Record<Pending["type"], string> = {
  plan: "Say “ok”, or what to do differently",
  check: "Or drop this request and send another",
  preview: "Say what to change in the draft, or ask about it",
  paste: "Or drop this request and send another",
  choice: "Or say what to do instead",
};

/** A control that takes the focus is scrolled out from under the title above it, and the message box or Apply below. */
const CLEAR_OF_BARS = "[&_:is(a,button,input,textarea,section[tabindex='0'])]:scroll-m-[5rem_0_7rem_0]";

interface ConversationProps {
  initial: PageView;
}

/** A session's page: its steps as they happen, and the box for the next message. */
export function Conversation({ initial }: ConversationProps): ReactNode {
  const { view, progress, trouble, show } = useLiveSession(initial);
  const { id, title, is_busy, pending, surroundings } = view;
  const session = useMemo(() => ({ id, is_busy, surroundings }), [id, is_busy, surroundings]);
  const run = view.steps.findLast((step) => step.type === "run");
  // A preview keeps its own buttons in view instead.
  const isComposerPinned = view.draft === null;

  return (
    <ChoicesProvider view={view} onSaved={show}>
      <div className="flex min-w-0 flex-1 flex-col">
        <div className="sticky top-11 z-30 border-b bg-canvas px-5">
          <div className="mx-auto flex h-10 max-w-6xl items-center gap-4">
            <h1 title={title} dir="auto" className="mr-auto truncate font-semibold tracking-tight">
              {title}
            </h1>
            <HistoryButtons surroundings={surroundings} sessionId={id} />
          </div>
          {trouble && (
            <div className="mx-auto max-w-6xl pb-2">
              <ProblemCallout problem={trouble} />
            </div>
          )}
        </div>
        <SessionContext value={session}>
          <ProgressContext value={progress}>
            <Steps view={view} />
          </ProgressContext>
        </SessionContext>
        <div className={clsx("bg-canvas px-5 pt-2 pb-3", isComposerPinned && "sticky bottom-0 z-20")}>
          <div className="mx-auto max-w-6xl">
            <Composer
              surroundings={surroundings}
              sessionId={id}
              placeholder={
                pending || view.draft ? PLACEHOLDERS[pending?.type ?? "preview"] : "What should change next?"
              }
              openRequest={pending && run?.opening === "ask" ? { run_id: run.id, goal: run.goal } : undefined}
              isBusy={is_busy}
            />
          </div>
        </div>
      </div>
    </ChoicesProvider>
  );
}

const Steps = memo(function Steps({ view }: { view: PageView }): ReactNode {
  const { steps, pending, draft, research_offer: offer } = view;
  const last = steps.at(-1);
  const stage = last?.type === "run" ? [last.outcome, last.attempts.length] : last?.status;
  const container = useAttention(JSON.stringify([last?.id, stage, pending?.type]));
  const isResearching = last?.type === "research" && last.status === "condensing";

  return (
    <div ref={container} className={clsx("flex-1 px-5 pt-4 pb-2", CLEAR_OF_BARS)}>
      <fieldset disabled={!useIsLive()} className="mx-auto max-w-6xl min-w-0 space-y-4">
        {steps.map((step) =>
          step.type === "run" ? (
            <RunStep key={step.id} run={step} view={view} />
          ) : (
            <ResearchStep key={step.id} step={step} isLatest={step === last} />
          ),
        )}
        {offer && !isResearching && (view.surroundings.has_research || !offer.blocker) && (
          <Panel key={view.latest_run_id} title="Online research may help">
            <ResearchForm
              target={{ workspace_id: view.surroundings.workspace_id, session_id: view.id, run_id: view.latest_run_id }}
              suggestion={offer.query}
              blocker={offer.blocker}
            />
          </Panel>
        )}
        {draft && pending?.type !== "preview" && (
          <section aria-label="Draft" className="rounded-lg border bg-surface shadow-xs">
            <h2 className="border-b px-3 py-2 font-semibold">The draft is kept</h2>
            <Preview key={draft.ticket.proposal} view={view} draft={draft} />
          </section>
        )}
        <StrandedEdits />
      </fieldset>
    </div>
  );
});

function StrandedEdits(): ReactNode {
  const { stranded, forgetStranded } = useChoices();
  if (stranded.length === 0) return null;
  const dismiss = (
    <Button size="sm" onClick={forgetStranded}>
      Dismiss
    </Button>
  );
  return (
    <Callout tone="warning" title="The draft moved on before this typing was stored" actions={dismiss}>
      {stranded.map(({ path, text = "" }) => (
        <p key={path}>
          <code className="font-mono">{path}</code> <CopyButton text={text} label="Copy your version" />
        </p>
      ))}
    </Callout>
  );
}

interface LiveSession {
  view: PageView;
  progress: Progress | null;
  /** Why the view may be out of date. */
  trouble: Problem | null;
}

/** A session, kept up to date by its event stream. */
function useLiveSession(initial: PageView): LiveSession & { show: (view: PageView) => void } {
  const [live, setLive] = useState<LiveSession>({ view: initial, progress: initial.progress, trouble: null });

  useEffect(() => listenToSession(initial.id, (news) => setLive((held) => withNews(held, news))), [initial.id]);

  return { ...live, show: (view) => setLive((held) => withNews(held, { type: "view", view })) };
}

function withNews(held: LiveSession, news: PageNews): LiveSession {
  if (news.type === "view") return { view: news.view, progress: news.view.progress, trouble: null };
  return news.type === "progress" ? { ...held, progress: news.progress } : { ...held, trouble: news.problem };
}
