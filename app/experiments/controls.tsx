"use client";

import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { useRequest } from "@/app/components/ui/use-request";
import { DeleteButton, Form, TextField } from "@/app/settings/form";
import type { Result } from "@/lib/protocol/result";
import { beginExperiment, deleteExperiment, type Quote, quoteExperiment, stopExperiment } from "./actions";

interface Named {
  workspaceId: string;
  name: string;
}

interface QuoteCardProps {
  quoted: Result<Quote>;
  onStarted: (name: string) => void;
}

/** What an experiment will take, with the button that agrees to it; or why it can't be made. */
export function QuoteCard({ quoted, onStarted }: QuoteCardProps): ReactNode {
  const request = useRequest<string>();
  if (!quoted.ok) return <ProblemCallout problem={quoted} />;
  const { runs, onlyJudges, variants, sentences, wanted } = quoted.value;
  const start = (): void => request.send(() => beginExperiment(quoted.value), onStarted);
  const button = (
    <Button variant="primary" icon={Play} busy={request.busy || request.result?.ok} onClick={start}>
      {runs === 0 ? "Finish" : `${onlyJudges ? "Judge" : "Start"} ${plural(runs, "run")}`}
    </Button>
  );
  return (
    <>
      <Callout
        tone={runs > 0 ? "info" : "warning"}
        title={runs > 0 ? variants.join(" · ") : "There is nothing to run"}
        actions={(runs > 0 || "resume" in wanted) && button}
      >
        <p className="whitespace-pre-wrap">{sentences.join("\n")}</p>
      </Callout>
      <ProblemCallout problem={request.problem} />
    </>
  );
}

export function CancelButton({ workspaceId, name }: Named): ReactNode {
  const request = useRequest<void>();
  return (
    <>
      <ProblemCallout problem={request.problem} />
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
  const { busy, result, send, clear } = useRequest<Quote>();
  const quote = (): void => send(() => quoteExperiment(workspaceId, { resume: name, judge: command }));
  return (
    <Panel title="Judge" aria-label="Judge" description="The changes are kept, so judging them costs no call">
      <div className="space-y-3">
        <Form className="flex items-end gap-3" onSubmit={quote}>
          <TextField
            label="A command that gets the files before and after. Exit code 0 passes."
            className="flex-1"
            code
            placeholder="node my-judge.mjs"
            value={command}
            readOnly={busy}
            onInput={clear}
            onChange={({ target }) => setCommand(target.value)}
          />
          <Button type="submit" busy={busy} disabled={command.trim() === ""}>
            {judge === null ? "Judge…" : "Judge again…"}
          </Button>
        </Form>
        {result && <QuoteCard quoted={result} onStarted={clear} />}
      </div>
    </Panel>
  );
}

export function Resume({ workspaceId, name, open }: Named & { open: number }): ReactNode {
  const { busy, result, send, clear } = useRequest<Quote>();
  const button = (
    <Button busy={busy} onClick={() => send(() => quoteExperiment(workspaceId, { resume: name }))}>
      Resume…
    </Button>
  );
  return (
    <>
      {!result?.ok && (
        <Callout tone="warning" title={`Not finished: ${plural(open, "run")} with no score`} actions={button}>
          Resuming asks only for the replies that are still missing.
        </Callout>
      )}
      {result && <QuoteCard quoted={result} onStarted={clear} />}
    </>
  );
}

export function DeleteExperiment({ workspaceId, name }: Named): ReactNode {
  const router = useRouter();
  const remove = (): Promise<Result<void>> => deleteExperiment(workspaceId, name);
  return (
    <DeleteButton confirm="Delete it and its traces" action={remove} onDone={() => router.replace("/experiments")} />
  );
}
