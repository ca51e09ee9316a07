"use client";

import { Redo2, Undo2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { plural } from "@/app/components/ui/format";
import type { Direction } from "@/lib/runner/undo-run";
import type { Surroundings } from "@/lib/session/view/page-view";
import { undoOrRedo } from "./actions";
import { FloatingPanel } from "./floating-panel";
import { useIsLive } from "./hooks/use-is-live";
import { useMove } from "./hooks/use-move";
import { TraceLink } from "./steps/step-frame";

export const DIRECTIONS = { undo: { label: "Undo", icon: Undo2 }, redo: { label: "Redo", icon: Redo2 } };

const MAX_NAMED_PATHS = 6;

interface HistoryProps {
  surroundings: Surroundings;
  sessionId: string | null;
}

/** Undo and Redo for the whole workspace. The change may be any session's or a command's, so each names it first. */
export function HistoryButtons(props: HistoryProps): ReactNode {
  return (
    <div className="flex gap-1">
      <HistoryButton {...props} direction="undo" />
      <HistoryButton {...props} direction="redo" />
    </div>
  );
}

function HistoryButton({ surroundings, sessionId, direction }: HistoryProps & { direction: Direction }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [kept, setKept] = useState<string[]>([]);
  const { move, moving, problem } = useMove();
  const router = useRouter();
  const [isRefreshing, startRefresh] = useTransition();
  const isLive = useIsLive();
  const { workspace_id, root, history, keeps_traces } = surroundings;
  const { label, icon } = DIRECTIONS[direction];
  const entry = history[direction];

  const trigger = (
    <Button variant="ghost" size="sm" icon={icon} disabled={!entry || !isLive}>
      {label}…
    </Button>
  );
  if (kept.length > 0) {
    return (
      <FloatingPanel label="Undone" trigger={trigger} isOpen onOpenChange={() => setKept([])} align="end">
        <p role="status">Undone. An edit made during the check overlapped the change. That version is kept in:</p>
        <pre className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">{kept.join("\n")}</pre>
      </FloatingPanel>
    );
  }
  if (!entry) return trigger;

  // A session's page hears of each change by its event stream. The first page has to ask.
  const refresh = (): void => {
    if (sessionId === null) startRefresh(() => router.refresh());
  };
  const setOpenAfresh = (opens: boolean): void => {
    setOpen(opens);
    if (opens) refresh();
  };
  const step = (): void =>
    move(
      direction,
      () => undoOrRedo({ workspace_id, session_id: sessionId, direction, transaction_id: entry.id }),
      (stepped) => {
        setKept(stepped.kept);
        setOpen(false);
        refresh();
      },
    );
  const unnamed = entry.paths.length - MAX_NAMED_PATHS;
  return (
    <FloatingPanel
      label={`${label} a change`}
      trigger={trigger}
      isOpen={isOpen}
      onOpenChange={setOpenAfresh}
      align="end"
    >
      <p className="any-script font-medium wrap-anywhere">{entry.goal || `Change ${entry.id.slice(0, 8)}`}</p>
      <ul className="font-mono text-xs wrap-anywhere">
        {entry.paths.slice(0, MAX_NAMED_PATHS).map((path) => (
          <li key={path}>{path}</li>
        ))}
        {unnamed > 0 && <li className="font-sans text-muted">and {plural(unnamed, "more file")}</li>}
      </ul>
      <p className="text-xs text-muted wrap-anywhere">
        In <span className="font-mono">{root}</span>
      </p>
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex items-center justify-between">
        <Button variant="primary" icon={icon} busy={moving !== null || isRefreshing} onClick={step}>
          {label} this change
        </Button>
        {keeps_traces && <TraceLink id={entry.id} />}
      </div>
    </FloatingPanel>
  );
}
