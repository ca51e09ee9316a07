"use client";

import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState, useTransition } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { ProgressBar, Spinner } from "@/app/components/ui/progress";
import { useRequest } from "@/app/components/ui/use-request";
import { RefusalCallout } from "@/app/settings/save-form";
import { deleteExperiment, type Quote, quoteExperiment, stopExperiment } from "../actions";
import { QuoteCard } from "../quote-card";

const REFRESH_MS = 700;

interface Named {
  workspaceId: string;
  name: string;
}

/** Progress and Cancel. While it shows, the page keeps itself fresh. */
export function Running({ workspaceId, name, done, total }: Named & { done: number; total: number }): ReactNode {
  const router = useRouter();
  const request = useRequest<void>();
  const [isRefreshing, startRefresh] = useTransition();
  useEffect(() => {
    if (isRefreshing) return;
    // A refresh that gets no answer would take the browser to its own error page.
    const refresh = (): Promise<void> =>
      fetch("/api/health").then(
        () => startRefresh(router.refresh),
        () => {},
      );
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, [isRefreshing, router]);
  return (
    <Panel>
      <div className="flex items-center gap-4 whitespace-nowrap">
        <Spinner label={`${formatCount(done)} of ${plural(total, "run")}`} />
        <ProgressBar label="Runs" value={done} max={total} />
        <Button
          busy={request.busy || request.result?.ok}
          onClick={() => request.send(() => stopExperiment(workspaceId, name))}
        >
          Cancel
        </Button>
      </div>
      <RefusalCallout result={request.result} />
    </Panel>
  );
}

export function Resume({ workspaceId, name, open }: Named & { open: number }): ReactNode {
  const request = useRequest<Quote>();
  if (request.result?.ok) {
    return <QuoteCard workspaceId={workspaceId} wanted={name} quote={request.result.value} onStarted={request.clear} />;
  }
  const button = (
    <Button busy={request.busy} onClick={() => request.send(() => quoteExperiment(workspaceId, name))}>
      Resume…
    </Button>
  );
  return (
    <>
      <Callout tone="warning" title={`Not finished: ${plural(open, "run")} with no score`} actions={button}>
        Resuming asks only for the replies that are still missing.
      </Callout>
      <RefusalCallout result={request.result} />
    </>
  );
}

export function DeleteButton({ workspaceId, name }: Named): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  const request = useRequest<void>();
  const router = useRouter();
  if (!isAsking) {
    return (
      <Button icon={Trash2} onClick={() => setIsAsking(true)}>
        Delete
      </Button>
    );
  }
  const remove = (): void =>
    request.send(
      () => deleteExperiment(workspaceId, name),
      () => router.replace("/experiments"),
    );
  return (
    <>
      <RefusalCallout result={request.result} />
      <Button variant="danger" busy={request.busy} onClick={remove}>
        Delete it and its traces
      </Button>
      <Button autoFocus onClick={() => setIsAsking(false)}>
        Keep
      </Button>
    </>
  );
}
