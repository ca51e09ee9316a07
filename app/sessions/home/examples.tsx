"use client";

import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Panel } from "@/app/components/ui/panel";
import { Spinner } from "@/app/components/ui/progress";
import { propose } from "../actions";
import { useIsLive } from "../hooks/use-is-live";
import { useMove } from "../hooks/use-move";
import { ScriptedBadge } from "../scripted-badge";

interface ExamplesProps {
  workspaceId: string;
  examples: { request: string; shows: string }[];
}

/** The sample project's example requests. A click sends one. */
export function Examples({ workspaceId, examples }: ExamplesProps): ReactNode {
  const { move, moving, problem } = useMove();
  const router = useRouter();
  const isLive = useIsLive();
  const send = (text: string): void =>
    move(
      text,
      () => propose({ workspace_id: workspaceId, session_id: null, text, picks: [] }),
      ({ session_id }) => router.push(`/sessions/${session_id}`),
    );
  const title = (
    <>
      Example requests <ScriptedBadge />
    </>
  );
  return (
    <Panel
      title={title}
      description="Their replies are scripted, and go through the real pipeline. No model is asked."
      flush
    >
      {problem && <ProblemCallout problem={problem} className="m-3" />}
      <ul className="grid grid-cols-2 p-1.5">
        {examples.map(({ request, shows }) => (
          <li key={request} className="min-w-0">
            <button
              type="button"
              disabled={!isLive}
              onClick={() => send(request)}
              className="group flex w-full items-center gap-2.5 rounded-md px-2 py-1.5 text-left hover:bg-subtle"
            >
              {moving === request ? (
                <Spinner />
              ) : (
                <Play className="size-3.5 shrink-0 text-muted group-hover:text-accent" />
              )}
              <span className="min-w-0">
                <span className="block truncate">{request}</span>
                <span className="block truncate text-xs text-muted">{shows}</span>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
