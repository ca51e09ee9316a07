"use client";

import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { ScriptedBadge } from "@/app/components/ui/badge";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Panel } from "@/app/components/ui/panel";
import { Spinner } from "@/app/components/ui/progress";
import { useRequest } from "@/app/components/ui/use-request";
import { propose } from "../actions";
import { useIsLive } from "../session-context";

interface ExamplesProps {
  workspaceId: string;
  examples: { request: string; shows: string }[];
}

/** The sample project's example requests. A click sends one. */
export function Examples({ workspaceId, examples }: ExamplesProps): ReactNode {
  const { busy, problem, send } = useRequest<{ session_id: string }>();
  const [chosen, setChosen] = useState("");
  const router = useRouter();
  const isLive = useIsLive();
  function choose(text: string): void {
    setChosen(text);
    send(
      () => propose({ workspace_id: workspaceId, session_id: null, text, picks: [] }),
      ({ session_id }) => router.push(`/sessions/${session_id}`),
    );
  }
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
      <ProblemCallout problem={problem} className="m-3" />
      <ul className="grid grid-cols-2 p-1.5">
        {examples.map(({ request, shows }) => (
          <li key={request} className="min-w-0">
            <button
              type="button"
              disabled={!isLive}
              onClick={() => busy || choose(request)}
              className="flex w-full items-center gap-2.5 rounded-md px-2 py-1.5 text-left hover:bg-subtle"
            >
              {busy && chosen === request ? <Spinner /> : <Play className="size-3.5 shrink-0 text-muted" />}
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
