"use client";

import clsx from "clsx";
import { memo, type ReactNode, useEffect, useReducer } from "react";
import { ProblemCallout } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import type { Problem } from "@/lib/protocol/result";
import type { Progress } from "@/lib/session/moves/jobs";
import type { PageNews } from "@/lib/session/view/follow-session";
import type { PageView } from "@/lib/session/view/page-view";
import { ChoicesProvider, StrandedEdits } from "./choices";
import { Composer } from "./compose/composer";
import { ResearchForm } from "./compose/forms";
import { HistoryButtons } from "./history-buttons";
import { listenToSession } from "./listen-to-session";
import { Preview } from "./review/preview";
import { SessionContext, StepContext, useSession } from "./session-context";
import { ProgressContext } from "./steps/activity";
import { ResearchStep } from "./steps/research-step";
import { RunStep } from "./steps/run-step";
import { useAttention } from "./use-attention";

const PLACEHOLDERS: Record<NonNullable<PageView["pending"]>["type"], string> = {
  plan: "Say “ok”, or what to do differently",
  check: "Or drop this request and send another",
  preview: "Say what to change in the draft, or ask about it",
  paste: "Or drop this request and send another",
  choice: "Or say what to do instead",
};

/** A control that takes the focus is scrolled out from under the title above it, and the message box or Apply below. */
const CLEAR_OF_BARS = "[&_:is(a,button,input,textarea,section[tabindex='0'])]:scroll-m-[5rem_0_7rem_0]";

interface LiveSession {
  view: PageView;
  progress: Progress | null;
  /** Why the view may be out of date. */
  trouble: Problem | null;
}

function withNews(held: LiveSession, news: PageNews): LiveSession {
  if (news.type === "view") return { view: news.view, progress: news.view.progress, trouble: null };
  return news.type === "progress" ? { ...held, progress: news.progress } : { ...held, trouble: news.problem };
}

/** A session's page: its steps as they happen, and the box for the next message. */
export function Conversation({ initial }: { initial: PageView }): ReactNode {
  const [live, hear] = useReducer(withNews, { view: initial, progress: initial.progress, trouble: null });
  useEffect(() => listenToSession(initial.id, hear), [initial.id]);
  const { id, title, is_busy, pending, draft, steps, surroundings } = live.view;
  const run = steps.findLast((step) => step.type === "run");

  return (
    <SessionContext value={live.view}>
      <ChoicesProvider onSaved={(view) => hear({ type: "view", view })}>
        <div className="flex min-w-0 flex-1 flex-col [--bars:5.25rem]">
          <div className="sticky top-11 z-30 border-b bg-canvas px-5">
            <div className="mx-auto flex h-10 max-w-6xl items-center gap-4">
              <h1 title={title} dir="auto" className="mr-auto truncate font-semibold tracking-tight">
                {title}
              </h1>
              <HistoryButtons surroundings={surroundings} sessionId={id} />
            </div>
            <ProblemCallout problem={live.trouble} className="mx-auto mb-2 max-w-6xl" />
          </div>
          <ProgressContext value={live.progress}>
            <Steps />
          </ProgressContext>
          {/* A preview keeps its own buttons in view instead. */}
          <div className={clsx("bg-canvas px-5 pt-2 pb-3 *:mx-auto *:max-w-6xl", !draft && "sticky bottom-0 z-20")}>
            <Composer
              surroundings={surroundings}
              sessionId={id}
              placeholder={pending || draft ? PLACEHOLDERS[pending?.type ?? "preview"] : "What should change next?"}
              openRequest={pending && run?.opening === "ask" ? { run_id: run.id, goal: run.goal } : undefined}
              isBusy={is_busy}
            />
          </div>
        </div>
      </ChoicesProvider>
    </SessionContext>
  );
}

const Steps = memo(function Steps(): ReactNode {
  const { id, steps, pending, draft, latest_run_id, surroundings, research_offer: offer } = useSession();
  const last = steps.at(-1);
  const stage = last?.type === "run" ? [last.outcome, last.attempts.length] : last?.status;
  const container = useAttention(JSON.stringify([last?.id, stage, pending?.type]));
  const isResearching = last?.type === "research" && last.status === "condensing";

  return (
    <div ref={container} className={clsx("flex-1 px-5 pt-4 pb-2", CLEAR_OF_BARS)}>
      <div className="mx-auto max-w-6xl space-y-4">
        {steps.map((step) => (
          <StepContext key={step.id} value={step.id}>
            {step.type === "run" ? <RunStep run={step} /> : <ResearchStep step={step} />}
          </StepContext>
        ))}
        {offer && !isResearching && (surroundings.has_research || !offer.blocker) && (
          <Panel key={latest_run_id} title="Online research may help">
            <ResearchForm
              target={{ workspace_id: surroundings.workspace_id, session_id: id, run_id: latest_run_id }}
              suggestion={offer.query}
              blocker={offer.blocker}
            />
          </Panel>
        )}
        {draft && pending?.type !== "preview" && (
          <section aria-label="Draft" className="rounded-lg border bg-surface shadow-xs">
            <h2 className="border-b px-3 py-2 font-semibold">The draft is kept</h2>
            <Preview key={draft.ticket.proposal} draft={draft} />
          </section>
        )}
        <StrandedEdits />
      </div>
    </div>
  );
});
