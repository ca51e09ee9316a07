import { ShieldCheck, ShieldOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { Field, Input } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import { askBeforeChecks, setCheck } from "../actions";
import { useSession, useStep } from "../session-context";

const FIXED_BY = {
  environment: "set by PAPAYU_CHECK_COMMAND",
  script: "part of this example",
  skipped: "as you chose for this change",
};

/** The command that will run after the write, and the way to choose it. */
export function CheckChoice({ command }: { command: string | null }): ReactNode {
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
          <form
            className="flex items-end gap-2"
            onSubmit={(event) => {
              event.preventDefault();
              choose(typed ?? command);
            }}
          >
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
