import { Repeat } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { useTabState } from "@/app/components/ui/use-tab-state";
import type { PageView } from "@/lib/session/view/page-view";
import { tryUntilPassing } from "../actions";
import { useMove } from "../hooks/use-move";

const TRIES = [2, 3, 5, 10];

interface KeepTryingProps {
  view: PageView;
  disabled?: boolean;
  /** The rest of the row that the button goes into. */
  children: (button: ReactNode) => ReactNode;
}

/** A row of buttons with Keep trying among them, and under it what that does. Without a check there is nothing to try for. */
export function KeepTrying({ view, disabled, children }: KeepTryingProps): ReactNode {
  const { id, surroundings, latest_run_id, check, draft } = view;
  const [tries, setTries] = useTabState("tries", 3);
  const { move, moving, problem } = useMove();
  const order = {
    workspace_id: surroundings.workspace_id,
    session_id: id,
    run_id: latest_run_id ?? "",
    check,
    digest: draft?.ticket.digest ?? null,
    tries,
  };
  const isOffered = (draft ? draft.ticket.check : check) !== null;
  const button = isOffered && (
    <Button
      icon={Repeat}
      disabled={disabled}
      busy={moving !== null}
      onClick={({ detail }) => detail < 2 && move("try", () => tryUntilPassing(order))}
    >
      Keep trying
    </Button>
  );
  return (
    <>
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex items-center gap-2">{children(button)}</div>
      {isOffered && (
        <p className="text-xs text-muted">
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
      )}
    </>
  );
}
