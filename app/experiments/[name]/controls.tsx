"use client";

import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Field, Input } from "@/app/components/ui/form";
import { formatCount, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { ProgressBar, Spinner } from "@/app/components/ui/progress";
import { useRequest } from "@/app/components/ui/use-request";
import { RefusalCallout } from "@/app/settings/save-form";
import { deleteExperiment, type Quote, quoteExperiment, stopExperiment } from "../actions";
import { QuoteCard } from "../quote-card";

interface Named {
  workspaceId: string;
  name: string;
}

export function Running({ done, total, ...own }: Named & { done: number; total: number }): ReactNode {
  return (
    <Panel>
      <div className="flex items-center gap-4 whitespace-nowrap">
        <Spinner label={`${formatCount(done)} of ${plural(total, "run")}`} />
        <ProgressBar label="Runs" value={done} max={total} />
        <CancelButton {...own} />
      </div>
    </Panel>
  );
}

export function CancelButton({ workspaceId, name }: Named): ReactNode {
  const request = useRequest<void>();
  return (
    <>
      <RefusalCallout result={request.result} />
      <Button
        busy={request.busy || request.result?.ok}
        onClick={() => request.send(() => stopExperiment(workspaceId, name))}
      >
        Cancel
      </Button>
    </>
  );
}

/** Has a judge, the same or another, look at the changes that were made. No model is asked. */
export function JudgeAgain({ workspaceId, name, judge }: Named & { judge: string | null }): ReactNode {
  const [command, setCommand] = useState(judge ?? "");
  const request = useRequest<Quote>();
  const wanted = { resume: name, judge: command };
  const change = (typed: string): void => {
    setCommand(typed);
    request.clear();
  };
  return (
    <Panel title="Judge" aria-label="Judge" description="The changes are kept, so judging them costs no call">
      <div className="space-y-3">
        <form
          className="flex items-end gap-3"
          onSubmit={(event) => {
            event.preventDefault();
            request.send(() => quoteExperiment(workspaceId, wanted));
          }}
        >
          <Field label="A command that gets the files before and after. Exit code 0 passes." className="flex-1">
            <Input
              className="font-mono text-xs"
              spellCheck={false}
              placeholder="node my-judge.mjs"
              value={command}
              readOnly={request.busy}
              onChange={({ target }) => change(target.value)}
            />
          </Field>
          <Button type="submit" busy={request.busy} disabled={command.trim() === ""}>
            {judge === null ? "Judge…" : "Judge again…"}
          </Button>
        </form>
        <RefusalCallout result={request.result} />
        {request.result?.ok && (
          <QuoteCard workspaceId={workspaceId} wanted={wanted} quote={request.result.value} onStarted={request.clear} />
        )}
      </div>
    </Panel>
  );
}

export function Resume({ workspaceId, name, open }: Named & { open: number }): ReactNode {
  const request = useRequest<Quote>();
  const wanted = { resume: name };
  if (request.result?.ok) {
    return (
      <QuoteCard workspaceId={workspaceId} wanted={wanted} quote={request.result.value} onStarted={request.clear} />
    );
  }
  const button = (
    <Button busy={request.busy} onClick={() => request.send(() => quoteExperiment(workspaceId, wanted))}>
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
