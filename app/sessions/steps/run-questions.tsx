// What a run asks of the user, apart from its preview.
import { Brain, Check, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Callout, Sentence } from "@/app/components/ui/notices";
import type { AttemptKind } from "@/lib/run/run-state";
import type { FollowUp } from "@/lib/session/moves/follow-up";
import type { PageRun } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { answerMemory, answerPrompt, approve, decideCheck, discard, goOn, previewUnmended } from "../actions";
import { MoveButton } from "../choices";
import { KeepTrying } from "../review/apply-bar";
import { useSession } from "../session-context";
import { PASSING_ATTENTION } from "../use-attention";
import { PasteExchange } from "./paste-exchange";

/** Its text takes a whole line, and its buttons share the next. */
const QUESTION = "flex flex-wrap items-center gap-2 px-3 py-2.5";

export function PlanApproval({ changed_files, is_earlier }: Extract<Pending, { type: "plan" }>): ReactNode {
  const isStale = changed_files.length > 0;
  return (
    <div className={QUESTION}>
      {isStale && (
        <>
          <Callout tone="warning" title="Files have changed since this plan" className="w-full">
            <Sentence text={changed_files.map((path) => `\`${path}\``).join(", ")} />. OK works from them as they were,
            and an edit to one will need a repair.
          </Callout>
          <MoveButton variant="primary" icon={RefreshCw} move={(at) => approve(at, true)}>
            Refresh them and go on
          </MoveButton>
        </>
      )}
      <MoveButton variant={isStale ? "secondary" : "primary"} icon={Check} move={(at) => approve(at, false)}>
        OK
      </MoveButton>
      <span className="text-xs text-muted">
        {is_earlier && "The plan above still stands. "}You will see the diff before anything is written.
      </span>
    </div>
  );
}

/** The model asks for the check's output. */
export function CheckQuestion({ command }: { command: string }): ReactNode {
  return (
    <div {...PASSING_ATTENTION} className={QUESTION}>
      <p className="w-full">
        The model asks to run <code className="font-mono wrap-anywhere">{command}</code> on the files as they are, and
        to read its output.
      </p>
      <MoveButton variant="primary" move={(at) => decideCheck(at, command, "once")}>
        Run the check
      </MoveButton>
      <MoveButton move={(at) => decideCheck(at, command, "always")}>Always here</MoveButton>
      <KeepTrying />
      <MoveButton move={(at) => decideCheck(at, command, "no")}>Not now</MoveButton>
    </div>
  );
}

const MAX_UNANSWERED = 8;

/** Says that a run ended before the model had seen all it wanted. At a plan, it has the button that allows more. */
export function RoundsSpent({ unanswered, mayAllow }: { unanswered: string[]; mayAllow: boolean }): ReactNode {
  const more = unanswered.length > MAX_UNANSWERED ? `; and ${unanswered.length - MAX_UNANSWERED} more` : "";
  return (
    <div className={QUESTION}>
      <Callout tone="warning" title="The model's rounds ran out, with requests unanswered" className="min-w-0 flex-1">
        <Sentence text={`It still wanted ${unanswered.slice(0, MAX_UNANSWERED).join("; ")}${more}.`} />
      </Callout>
      {mayAllow && <MoveButton move={(at) => goOn(at, "more_rounds")}>Allow more rounds</MoveButton>}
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
  const wanted = run.is_answer ? "an answer" : "a plan";
  return (
    <PasteExchange
      // Dropping a file rewrites the prompt, which the page has fetched already.
      key={`${paste.attempt}:${run.dropped.length}`}
      purpose={PURPOSES[paste.kind] ?? `Ask for ${run.mode === "plan" ? wanted : "the edits"}.`}
      prompt={paste}
      submit={(at, text) => answerPrompt(at, paste.attempt, text)}
    >
      {paste.kind === "mend" && <MoveButton move={previewUnmended}>Preview it as it is</MoveButton>}
      <MoveButton move={discard}>Discard</MoveButton>
    </PasteExchange>
  );
}

const LIKELIEST: FollowUp[] = ["repair", "repair_with_output", "send_less", "try_again", "more_rounds"];

/** It wants no attention where something above it has more to say, such as an open miss. */
export function FollowUps({ wantsAttention }: { wantsAttention: boolean }): ReactNode {
  const ways = useSession().follow_ups;
  const likeliest = ways.find(({ choice }) => LIKELIEST.includes(choice))?.choice;
  return (
    <div {...(wantsAttention && PASSING_ATTENTION)} className={`${QUESTION} scroll-mt-[35vh]`}>
      {ways.map(({ choice, label }) => (
        <MoveButton
          key={choice}
          variant={choice === likeliest ? "primary" : "secondary"}
          move={(at) => goOn(at, choice)}
        >
          {label}
        </MoveButton>
      ))}
    </div>
  );
}

const MEMORY_TITLES = {
  offered: "The model suggests remembering this about the project",
  stored: "Stored in the project's memory",
};

export function MemoryOffer({ status, text }: NonNullable<PageRun["memory"]>): ReactNode {
  if (status === "dismissed") return null;
  const answer = (label: string, store: boolean): ReactNode => (
    <MoveButton size="sm" move={(at) => answerMemory(at, store)}>
      {label}
    </MoveButton>
  );
  return (
    <div className={QUESTION}>
      <Brain className="size-3.5 text-muted" />
      <p className="mr-auto font-medium">{MEMORY_TITLES[status]}</p>
      {status === "offered" && answer("Remember", true)}
      {status === "offered" && answer("Dismiss", false)}
      <pre className="w-full pl-5.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{text}</pre>
      <p className="pl-5.5 text-xs text-muted">Memory goes into later prompts. No command in it is ever run.</p>
    </div>
  );
}
