import clsx from "clsx";
import { CircleCheck, CircleSlash, CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { countChanged } from "@/app/components/ui/format";
import type { PageRun } from "@/lib/session/view/page-view";
import { restore, undoOrRedo } from "../actions";
import { DIRECTIONS } from "../history-buttons";
import { useMove } from "../hooks/use-move";
import { useSession } from "../session-context";
import { Disclosure, DisclosureRow, Output } from "./step-frame";

type Check = NonNullable<PageRun["check"]>;

export function CheckResult({ check, opensItself }: { check: Check; opensItself: boolean }): ReactNode {
  const summary = (
    <>
      <span
        className={clsx("shrink-0 font-medium", !check.cancelled && (check.passed ? "text-success" : "text-danger"))}
      >
        Check {verdictOf(check)}
      </span>
      <code className="truncate font-mono">{check.command}</code>
    </>
  );
  return (
    <DisclosureRow>
      <Disclosure summary={summary} opensItself={opensItself}>
        <Output label="Check output" text={check.output.trimEnd() || "(no output)"} follows />
      </Disclosure>
    </DisclosureRow>
  );
}

function verdictOf({ passed, cancelled, timed_out, exit_code }: Check): string {
  if (passed) return "passed";
  if (cancelled) return "cancelled";
  if (timed_out) return "timed out";
  return exit_code === null ? "failed" : `failed (exit ${exit_code})`;
}

/** What became of the files, in a sentence, with Undo or Redo where this run's change is the next one. */
export function RunEnding({ run, latestRunId }: { run: PageRun; latestRunId: string | null }): ReactNode {
  const { id, is_busy, surroundings } = useSession();
  const { move, moving, problem } = useMove();
  const [displaced, setDisplaced] = useState<string[]>([]);
  const sentence = sentenceOf(run);
  const kept = [...run.kept, ...displaced];
  if (!sentence) return null;

  const { workspace_id, root, history } = surroundings;
  const direction = run.is_undone ? "redo" : "undo";
  const { label, icon } = DIRECTIONS[direction];
  const step = (): void =>
    move(
      direction,
      () => undoOrRedo({ workspace_id, session_id: id, direction, transaction_id: run.id }),
      (stepped) => setDisplaced(stepped.kept),
    );
  const { Icon, colour } = lookOf(run);
  return (
    <div className="space-y-2 px-3 py-2">
      <div className="flex min-h-6 items-center gap-2">
        <Icon className={clsx("size-4 shrink-0", colour)} />
        <p role="status" className="mr-auto font-medium">
          {sentence}
        </p>
        {run.can_restore && latestRunId && (
          <Button
            size="sm"
            disabled={is_busy}
            busy={moving !== null}
            onClick={() => move("restore", () => restore({ workspace_id, session_id: id, step_id: latestRunId }))}
          >
            Restore the draft
          </Button>
        )}
        {history[direction]?.id === run.id && (
          <Button
            size="sm"
            icon={icon}
            title={`${label} this change to ${countChanged(run.files)} in ${root}`}
            disabled={is_busy}
            busy={moving !== null}
            onClick={({ detail }) => detail < 2 && step()}
          >
            {label}
          </Button>
        )}
      </div>
      {kept.length > 0 && (
        <Callout
          tone="warning"
          title="Something else wrote to these files at the same time. The other versions are kept here:"
        >
          <pre className="font-mono text-xs whitespace-pre-wrap">{kept.join("\n")}</pre>
        </Callout>
      )}
      {problem && <ProblemCallout problem={problem} />}
    </div>
  );
}

function lookOf({ outcome, is_undone, check }: PageRun): { Icon: typeof CircleCheck; colour: string } {
  if (outcome === "applied" && !is_undone) return { Icon: CircleCheck, colour: "text-success" };
  if (outcome === "failed" || (outcome === "rolled_back" && !check?.cancelled))
    return { Icon: CircleX, colour: "text-danger" };
  return { Icon: CircleSlash, colour: "text-muted" };
}

function sentenceOf({ outcome, opening, check, files, is_undone, error, ending, is_drafted }: PageRun): string | null {
  if (is_drafted) return null;
  if (ending) return ending;
  if (opening === "check" && check && !check.cancelled) {
    return check.passed
      ? "The check passes without your change, so the change is what broke it."
      : "The check fails without your change too.";
  }
  switch (outcome) {
    case "applied":
      return is_undone ? "Undone. This change is no longer in the files." : `Applied to ${countChanged(files)}.`;
    case "rolled_back":
      return error?.message ?? null;
    case "failed":
      return "The run failed. Nothing was written.";
    case "no_changes":
      return "No file was changed.";
    case "discarded":
      return "Discarded. Nothing was written.";
    case "interrupted":
      return "Interrupted: its process stopped before this step was done. Nothing was written.";
    default:
      return null;
  }
}
