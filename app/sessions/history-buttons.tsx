"use client";

import { Redo2, Undo2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { Button } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { plural } from "@/app/components/ui/format";
import type { Direction } from "@/lib/runner/undo-run";
import type { Surroundings } from "@/lib/session/view/page-view";
import { undoOrRedo } from "./actions";
import { TraceButton } from "./steps/step-frame";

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
  const router = useRouter();
  const [isRefreshing, startRefresh] = useTransition();
  const { workspace_id, root, history, keeps_traces } = surroundings;
  const { label, icon } = DIRECTIONS[direction];
  const entry = history[direction];

  const trigger = (
    <Button variant="ghost" size="sm" icon={icon} disabled={!entry}>
      {label}…
    </Button>
  );
  if (kept.length > 0) {
    return (
      <FloatingPanel label="Undone" trigger={trigger} open onOpenChange={() => setKept([])} align="end">
        <p role="status">Undone. An edit made during the check overlapped the change. That version is kept in:</p>
        <pre className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">{kept.join("\n")}</pre>
      </FloatingPanel>
    );
  }
  if (!entry) return trigger;

  const step = (): ReturnType<typeof undoOrRedo> =>
    undoOrRedo({ workspace_id, session_id: sessionId, direction, transaction_id: entry.id });
  // A session's page hears of each change by its event stream. The first page has to ask.
  const refresh = (): void => {
    if (sessionId === null) startRefresh(() => router.refresh());
  };
  const show = (opens: boolean): void => {
    setOpen(opens);
    if (opens) refresh();
  };
  const done = (stepped: { kept: string[] }): void => {
    setKept(stepped.kept);
    setOpen(false);
    refresh();
  };
  const unnamed = entry.paths.length - MAX_NAMED_PATHS;
  return (
    <FloatingPanel label={`${label} a change`} trigger={trigger} open={isOpen} onOpenChange={show} align="end">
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
      <div className="flex flex-wrap items-center justify-between gap-2">
        <ActionButton variant="primary" icon={icon} busy={isRefreshing} action={step} onDone={done}>
          {label} this change
        </ActionButton>
        {keeps_traces && <TraceButton id={entry.id} />}
      </div>
    </FloatingPanel>
  );
}
