// What a run asks of the user, apart from its preview.

import { Brain, Check, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import type { AttemptKind } from "@/lib/run/run-state";
import type { FollowUp } from "@/lib/session/moves/follow-up";
import type { PageRun, PageView } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { answerMemory, answerPrompt, approve, decideCheck, discard, goOn, previewUnmended } from "../actions";
import { PASSING_ATTENTION } from "../hooks/use-attention";
import { useMove } from "../hooks/use-move";
import { useKeepThen } from "../review/choices";
import { KeepTrying } from "../review/keep-trying";
import { useSession, useStepAddress } from "../session-context";
import { PasteExchange } from "./paste-exchange";

export function PlanApproval({ runId, plan }: { runId: string; plan: Extract<Pending, { type: "plan" }> }): ReactNode {
  const { changed_files: changedFiles, is_earlier } = plan;
  const at = useStepAddress(runId);
  const { move, moving, problem } = useMove();
  const keepThen = useKeepThen();
  const isStale = changedFiles.length > 0;
  const go = (refresh: boolean): void =>
    move(refresh ? "refresh" : "ok", () => keepThen(() => approve({ ...at, refresh })));
  return (
    <div className="space-y-2 px-3 py-2.5">
      {isStale && (
        <Callout tone="warning" title="Files have changed since this plan">
          <Sentence text={changedFiles.map((path) => `\`${path}\``).join(", ")} />. OK works from them as they were, and
          an edit to one will need a repair.
        </Callout>
      )}
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex items-center gap-2">
        {isStale && (
          <Button variant="primary" icon={RefreshCw} busy={moving === "refresh"} onClick={() => go(true)}>
            Refresh them and go on
          </Button>
        )}
        <Button
          variant={isStale ? "secondary" : "primary"}
          icon={Check}
          busy={moving === "ok"}
          onClick={() => go(false)}
        >
          OK
        </Button>
        <span className="text-xs text-muted">
          {is_earlier && "The plan above still stands. "}You will see the diff before anything is written.
        </span>
      </div>
    </div>
  );
}

/** The model asks for the check's output. */
export function CheckQuestion({ view, runId, command }: { view: PageView; runId: string; command: string }): ReactNode {
  const at = useStepAddress(runId);
  const { move, moving, problem } = useMove();
  const choice = (answer: "once" | "always" | "no", label: string): ReactNode => (
    <Button
      variant={answer === "once" ? "primary" : "secondary"}
      busy={moving === answer}
      onClick={() => move(answer, () => decideCheck({ ...at, command, answer }))}
    >
      {label}
    </Button>
  );
  return (
    <div {...PASSING_ATTENTION} className="space-y-2 px-3 py-2.5">
      <p>
        The model asks to run <code className="font-mono wrap-anywhere">{command}</code> on the files as they are, and
        to read its output.
      </p>
      {problem && <ProblemCallout problem={problem} />}
      <KeepTrying view={view}>
        {(keepTrying) => (
          <>
            {choice("once", "Run the check")}
            {choice("always", "Always here")}
            {keepTrying}
            {choice("no", "Not now")}
          </>
        )}
      </KeepTrying>
    </div>
  );
}

const MAX_UNANSWERED = 8;

/** Says that a run ended before the model had seen all it wanted. At a plan, it has the button that allows more. */
export function RoundsSpent({ run, mayAllow }: { run: PageRun; mayAllow: boolean }): ReactNode {
  const at = useStepAddress(run.id);
  const { move, moving, problem } = useMove();
  const { unanswered } = run;
  const more = unanswered.length > MAX_UNANSWERED ? `; and ${unanswered.length - MAX_UNANSWERED} more` : "";
  const allow = mayAllow && (
    <Button size="sm" busy={moving !== null} onClick={() => move("more", () => goOn({ ...at, choice: "more_rounds" }))}>
      Allow more rounds
    </Button>
  );
  return (
    <div className="space-y-2 px-3 py-2.5">
      <Callout tone="warning" title="The model's rounds ran out, with requests unanswered" actions={allow}>
        <Sentence text={`It still wanted ${unanswered.slice(0, MAX_UNANSWERED).join("; ")}${more}.`} />
      </Callout>
      {problem && <ProblemCallout problem={problem} />}
    </div>
  );
}

const PURPOSES: Partial<Record<AttemptKind, string>> = {
  context: "The model asked to see more.",
  format_repair: "The reply could not be used as it was.",
  repair: "The reply needs a repair.",
  mend: "The change would break a file, so the model is asked once to mend it.",
  fallback: "The older protocol is tried next.",
};

export function PastePrompt({ run, paste }: { run: PageRun; paste: Extract<Pending, { type: "paste" }> }): ReactNode {
  const at = useStepAddress(run.id);
  const { attempt, kind, news_chars, full_chars } = paste;
  return (
    <PasteExchange
      // Dropping a file rewrites the prompt, which the page has fetched already.
      key={`${attempt}:${run.dropped.length}`}
      stepId={run.id}
      attempt={attempt}
      purpose={
        PURPOSES[kind] ??
        (run.mode === "plan" ? `Ask for ${run.is_answer ? "an answer" : "a plan"}.` : "Ask for the edits.")
      }
      sizes={news_chars === null ? null : { news: news_chars, full: full_chars }}
      submit={(text) => answerPrompt({ ...at, attempt, text })}
      discard={() => discard(at)}
      skip={kind === "mend" ? () => previewUnmended(at) : undefined}
    />
  );
}

const LIKELIEST: FollowUp[] = ["repair", "repair_with_output", "send_less", "try_again", "more_rounds"];

interface FollowUpsProps {
  runId: string;
  ways: { choice: FollowUp; label: string }[];
  /** False where something above them has more to say, such as an open miss. */
  wantsAttention: boolean;
}

export function FollowUps({ runId, ways, wantsAttention }: FollowUpsProps): ReactNode {
  const at = useStepAddress(runId);
  const { move, moving, problem } = useMove();
  const keepThen = useKeepThen();
  return (
    <div {...(wantsAttention && PASSING_ATTENTION)} className="scroll-mt-[35vh] space-y-2 px-3 py-2.5">
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex flex-wrap items-center gap-2">
        {ways.map(({ choice, label }) => (
          <Button
            key={choice}
            variant={choice === ways.find((way) => LIKELIEST.includes(way.choice))?.choice ? "primary" : "secondary"}
            busy={moving === choice}
            onClick={() => move(choice, () => keepThen(() => goOn({ ...at, choice })))}
          >
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}

const MEMORY_TITLES = {
  offered: "The model suggests remembering this about the project",
  stored: "Stored in the project's memory",
};

export function MemoryOffer({ runId, memory }: { runId: string; memory: NonNullable<PageRun["memory"]> }): ReactNode {
  const at = useStepAddress(runId);
  const { is_busy } = useSession();
  const { move, moving, problem } = useMove();
  if (memory.status === "dismissed") return null;
  const answer = (label: string, store: boolean): ReactNode => (
    <Button
      size="sm"
      disabled={is_busy}
      busy={moving === label}
      onClick={() => move(label, () => answerMemory({ ...at, store }))}
    >
      {label}
    </Button>
  );
  return (
    <div className="space-y-1.5 px-3 py-2.5">
      <div className="flex items-center gap-2">
        <Brain className="size-3.5 text-muted" />
        <p className="mr-auto font-medium">{MEMORY_TITLES[memory.status]}</p>
        {memory.status === "offered" && answer("Remember", true)}
        {memory.status === "offered" && answer("Dismiss", false)}
      </div>
      <pre className="pl-5.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{memory.text}</pre>
      <p className="pl-5.5 text-xs text-muted">Memory goes into later prompts. No command in it is ever run.</p>
      {problem && <ProblemCallout problem={problem} />}
    </div>
  );
}
