import { ShieldCheck, ShieldOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Field, Input } from "@/app/components/ui/form";
import type { PageView } from "@/lib/session/view/page-view";
import { askBeforeChecks, setCheck } from "../actions";
import { FloatingPanel } from "../floating-panel";
import { useMove } from "../hooks/use-move";
import { useSession } from "../session-context";

const FIXED_BY = {
  environment: "set by PAPAYU_CHECK_COMMAND",
  script: "part of this example",
  skipped: "as you chose for this change",
};

interface CheckChoiceProps {
  command: string | null;
  choice: PageView["check_choice"];
}

/** The command that will run after the write, and the way to choose it. */
export function CheckChoice({ command, choice: { fixed_by, suggestions, is_allowed } }: CheckChoiceProps): ReactNode {
  const { id, surroundings } = useSession();
  const at = { workspace_id: surroundings.workspace_id, session_id: id };
  const [isOpen, setOpen] = useState(false);
  const [typed, setTyped] = useState<string | null>(null);
  const { move, moving, problem } = useMove();
  const [likeliest] = suggestions;
  const Icon = command ? ShieldCheck : ShieldOff;

  const choose = (chosen: string | null): void =>
    move(
      "choose",
      () => setCheck({ ...at, command: chosen }),
      () => {
        setOpen(false);
        setTyped(null);
      },
    );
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
        <Button
          variant="ghost"
          size="sm"
          title="The model may now run it unasked."
          onClick={() => move("ask", () => askBeforeChecks(at))}
        >
          Ask me first
        </Button>
      )}
      {!fixed_by && !command && likeliest && suggestion(likeliest)}
      {!fixed_by && (
        <FloatingPanel label="The check" trigger={trigger} isOpen={isOpen} onOpenChange={setOpen} align="end">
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
            <Button type="submit" variant="primary" busy={moving !== null}>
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
          {problem && <ProblemCallout problem={problem} />}
        </FloatingPanel>
      )}
      {problem && !isOpen && <ProblemCallout problem={problem} className="w-full" />}
    </div>
  );
}
