import { CircleCheck, CircleSlash, CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { countChanged } from "@/app/components/ui/format";
import { Callout } from "@/app/components/ui/notices";
import type { PageRun } from "@/lib/session/view/page-view";
import { restore, undoOrRedo } from "../actions";
import { MoveButton } from "../choices";
import { DIRECTIONS } from "../history-buttons";
import { useSession } from "../session-context";

const KEPT = "Something else wrote to these files at the same time. The other versions are kept here:";

/** What became of the files, in a sentence, with Undo or Redo where this run's change is the next one. */
export function RunEnding({ run }: { run: PageRun }): ReactNode {
  const { latest_run_id, surroundings } = useSession();
  const [displaced, setDisplaced] = useState<string[]>([]);
  const sentence = sentenceOf(run);
  if (!sentence) return null;

  const kept = [...run.kept, ...displaced];
  const direction = run.is_undone ? "redo" : "undo";
  const { label, icon } = DIRECTIONS[direction];
  return (
    <div className="flex min-h-10 flex-wrap items-center gap-2 px-3 py-2">
      {iconOf(run)}
      <p role="status" className="flex-1 font-medium">
        {sentence}
      </p>
      {run.can_restore && latest_run_id && (
        <MoveButton size="sm" move={(at) => restore({ ...at, step_id: latest_run_id })}>
          Restore the draft
        </MoveButton>
      )}
      {surroundings.history[direction]?.id === run.id && (
        <MoveButton
          size="sm"
          icon={icon}
          title={`${label} this change to ${countChanged(run.files)} in ${surroundings.root}`}
          move={(at) => undoOrRedo({ ...at, direction, transaction_id: run.id })}
          onDone={(stepped) => setDisplaced(stepped.kept)}
        >
          {label}
        </MoveButton>
      )}
      {kept.length > 0 && (
        <Callout tone="warning" title={KEPT} className="w-full">
          <pre className="font-mono text-xs whitespace-pre-wrap">{kept.join("\n")}</pre>
        </Callout>
      )}
    </div>
  );
}

function iconOf({ outcome, is_undone, check }: PageRun): ReactNode {
  if (outcome === "applied" && !is_undone) return <CircleCheck className="size-4 text-success" />;
  const hasFailed = outcome === "failed" || (outcome === "rolled_back" && !check?.cancelled);
  return hasFailed ? <CircleX className="size-4 text-danger" /> : <CircleSlash className="size-4 text-muted" />;
}

const ENDINGS: Partial<Record<PageRun["outcome"], string>> = {
  failed: "The run failed. Nothing was written.",
  no_changes: "No file was changed.",
  discarded: "Discarded. Nothing was written.",
  interrupted: "Interrupted: its process stopped before this step was done. Nothing was written.",
};

function sentenceOf(run: PageRun): string | undefined {
  const { outcome, opening, check, files, is_undone, error, ending, is_drafted } = run;
  if (is_drafted) return undefined;
  if (ending) return ending;
  if (opening === "check" && check && !check.cancelled) {
    return check.passed
      ? "The check passes without your change, so the change is what broke it."
      : "The check fails without your change too.";
  }
  if (outcome !== "applied") return outcome === "rolled_back" ? error?.message : ENDINGS[outcome];
  return is_undone ? "Undone. This change is no longer in the files." : `Applied to ${countChanged(files)}.`;
}
