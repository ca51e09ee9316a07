import { Check, Repeat, ShieldCheck, ShieldOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { Button } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { Field, Input } from "@/app/components/ui/form";
import { Callout, ProblemCallout, Sentence } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { syntaxBreaks } from "@/lib/engine/damage";
import type { PageDraft } from "@/lib/session/view/page-view";
import { apply, askBeforeChecks, discard, setCheck, tryUntilPassing } from "../actions";
import { useChoices } from "../choices";
import { useSession, useStep } from "../session-context";

const MAX_REASONS = 3;
const TRIES = [2, 3, 5, 10];

interface ApplyBarProps {
  draft: PageDraft;
  /** An open diff is not on the screen yet. */
  isLoading: boolean;
  /** Every file is left out. */
  isEmpty: boolean;
  /** More buttons. */
  children: ReactNode;
}

/** The decision on the draft. While the screen differs from what would be written, Apply waits. */
export function ApplyBar({ draft, isLoading, isEmpty, children }: ApplyBarProps): ReactNode {
  const { ticket, doubts, has_failed } = draft;
  const at = { ...useStep(), step_id: ticket.run_id };
  const { isUnsaved, problem, settle, keepThen } = useChoices();
  const breaks = syntaxBreaks(draft.damage).map(({ message }) => message);
  const cannotApply = isEmpty || isUnsaved;
  const ways = settle && (
    <>
      <Button size="sm" onClick={() => settle(true)}>
        Keep mine
      </Button>
      <Button size="sm" onClick={() => settle(false)}>
        Take theirs
      </Button>
    </>
  );
  return (
    <div className="sticky bottom-0 z-20 space-y-2 rounded-b-lg border-t bg-surface px-3 py-2.5">
      {reasonsCallout("danger", "This change breaks a file", breaks)}
      {reasonsCallout("warning", "Read this change before you apply it", doubts)}
      {problem && ways ? (
        <Callout tone="warning" title={problem.message} actions={ways} />
      ) : (
        <ProblemCallout problem={problem} />
      )}
      <div className="flex flex-wrap items-center gap-2">
        <ActionButton
          variant={has_failed ? "secondary" : "primary"}
          icon={Check}
          disabled={cannotApply}
          busy={isLoading}
          action={() => apply(ticket)}
        >
          Apply
        </ActionButton>
        <KeepTrying disabled={cannotApply || isLoading || breaks.length + doubts.length > 0} />
        {/* Choices that can't be stored must not stand in the way of this. */}
        <ActionButton action={() => (problem ? discard(at) : keepThen(() => discard(at)))}>Discard</ActionButton>
        {children}
        <CheckChoice command={ticket.check} />
      </div>
    </div>
  );
}

function reasonsCallout(tone: "danger" | "warning", title: string, reasons: string[]): ReactNode {
  if (reasons.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      <Sentence text={reasons.slice(0, MAX_REASONS).join("\n")} />
      {reasons.length > MAX_REASONS && <p>And {reasons.length - MAX_REASONS} more.</p>}
    </Callout>
  );
}

/** A button for a wrapping row, and under that row what it does. Without a check there is nothing to try for. */
export function KeepTrying({ disabled }: { disabled?: boolean }): ReactNode {
  const { latest_run_id, check, draft } = useSession();
  const [tries, setTries] = useTabState("tries", 3);
  const order = { ...useStep(), run_id: latest_run_id ?? "", check, digest: draft?.ticket.digest ?? null, tries };
  if ((draft ? draft.ticket.check : check) === null) return null;
  return (
    <>
      <ActionButton icon={Repeat} disabled={disabled} action={() => tryUntilPassing(order)}>
        Keep trying
      </ActionButton>
      <p className="order-1 basis-full text-xs text-muted">
        Keep trying applies, checks and repairs, up to{" "}
        <select
          aria-label="Most tries"
          className="rounded border border-line-strong bg-surface text-ink"
          value={tries}
          onChange={({ target }) => setTries(Number(target.value))}
        >
          {TRIES.map((count) => (
            <option key={count}>{count}</option>
          ))}
        </select>{" "}
        times. It runs code that you have not read.
      </p>
    </>
  );
}

const FIXED_BY = {
  environment: "set by PAPAYU_CHECK_COMMAND",
  script: "part of this example",
  skipped: "as you chose for this change",
};

/** The command that will run after the write, and the way to choose it. */
function CheckChoice({ command }: { command: string | null }): ReactNode {
  const { fixed_by, suggestions, is_allowed } = useSession().check_choice;
  const at = useStep();
  const [isOpen, setOpen] = useState(false);
  const [typed, setTyped] = useState<string | null>(null);
  const { busy, problem, send } = useRequest();
  const [likeliest] = suggestions;
  const Icon = command ? ShieldCheck : ShieldOff;

  const close = (): void => {
    setOpen(false);
    setTyped(null);
  };
  const choose = (chosen: string | null): void => send(() => setCheck({ ...at, command: chosen }), close);
  const suggestion = (suggested: string): ReactNode => (
    <Button key={suggested} size="sm" onClick={() => choose(suggested)}>
      Use <code className="font-mono">{suggested}</code>
    </Button>
  );
  const trigger = (
    <Button variant="ghost" size="sm">
      {command ? "Change the check…" : "Choose a check…"}
    </Button>
  );

  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center justify-end gap-x-2 gap-y-1 text-xs">
      <p className="flex min-w-0 items-center gap-1.5 text-muted">
        <Icon className="size-3.5 shrink-0" />
        <span className="wrap-anywhere">
          {command ? "Then runs " : "No check will run"}
          {command && <code className="font-mono text-ink">{command}</code>}
          {fixed_by && ` (${FIXED_BY[fixed_by]})`}
        </span>
      </p>
      {is_allowed && (
        <ActionButton
          variant="ghost"
          size="sm"
          title="The model may now run it unasked."
          action={() => askBeforeChecks(at)}
        >
          Ask me first
        </ActionButton>
      )}
      {!fixed_by && !command && likeliest && suggestion(likeliest)}
      {!fixed_by && (
        <FloatingPanel label="The check" trigger={trigger} open={isOpen} onOpenChange={setOpen} align="end">
          <form className="flex items-end gap-2" action={() => choose(typed ?? command)}>
            <Field label="Check command" className="flex-1">
              <Input
                className="font-mono text-xs"
                spellCheck={false}
                value={typed ?? command ?? ""}
                onChange={({ target }) => setTyped(target.value)}
              />
            </Field>
            <Button type="submit" variant="primary" busy={busy}>
              Save
            </Button>
          </form>
          <p className="text-xs text-muted">
            It runs in a shell in this folder after every write. If it fails, the change is rolled back.
          </p>
          <div className="flex flex-wrap gap-1.5 empty:hidden">
            {suggestions.filter((each) => each !== command).map(suggestion)}
            {command && (
              <Button size="sm" onClick={() => choose(null)}>
                Run no check
              </Button>
            )}
          </div>
          <ProblemCallout problem={problem} />
        </FloatingPanel>
      )}
      {!isOpen && <ProblemCallout problem={problem} className="w-full" />}
    </div>
  );
}
