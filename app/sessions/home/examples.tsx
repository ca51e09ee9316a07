"use client";

import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { ScriptedBadge } from "@/app/components/ui/badge";
import { Panel } from "@/app/components/ui/page-layout";
import { propose } from "../actions";

interface ExamplesProps {
  workspaceId: string;
  examples: { request: string; shows: string }[];
}

/** The sample project's example requests. A click sends one. */
export function Examples({ workspaceId, examples }: ExamplesProps): ReactNode {
  const router = useRouter();
  const note = "Their replies are scripted, and go through the real pipeline. No model is asked.";
  const title = (
    <>
      Example requests <ScriptedBadge />
    </>
  );
  return (
    <Panel title={title} description={note} flush>
      <ul className="grid grid-cols-2 p-1.5">
        {examples.map(({ request, shows }) => (
          <li key={request} className="min-w-0">
            <ActionButton
              variant="ghost"
              icon={Play}
              action={() => propose({ workspace_id: workspaceId, session_id: null, text: request, picks: [] })}
              onDone={({ session_id }) => router.push(`/sessions/${session_id}`)}
              className="h-auto! w-full gap-2.5 px-2! py-1.5 text-left font-normal disabled:opacity-100"
            >
              <span className="min-w-0 flex-1">
                <span className="block truncate text-ink">{request}</span>
                <span className="block truncate text-xs text-muted">{shows}</span>
              </span>
            </ActionButton>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
