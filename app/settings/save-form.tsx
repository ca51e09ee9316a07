"use client";

import { Check } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import type { Request } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";

interface SaveFormProps {
  label: string;
  request: Request<void>;
  changed: boolean;
  /** Takes no typing. For a save under a new name, after which this form is gone. */
  locked?: boolean;
  onSave: () => void;
  onRevert: () => void;
  revertLabel?: string;
  /** More buttons, after Save. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Fields with a Save button, and what became of saving. */
export function SaveForm({
  label,
  request,
  changed,
  locked,
  onSave,
  onRevert,
  revertLabel = "Revert",
  actions,
  children,
}: SaveFormProps): ReactNode {
  return (
    <form
      aria-label={label}
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSave();
      }}
    >
      <fieldset disabled={locked} className="min-w-0 space-y-3">
        {children}
      </fieldset>
      <RefusalCallout result={request.result} />
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" variant={changed ? "primary" : "secondary"} busy={request.busy} disabled={!changed}>
          Save
        </Button>
        {actions}
        {changed && (
          <Button variant="ghost" onClick={onRevert}>
            {revertLabel}
          </Button>
        )}
        <span role="status" className="flex items-center gap-1 text-xs text-success">
          {request.result?.ok && !changed && (
            <>
              <Check className="size-3.5" /> Saved
            </>
          )}
        </span>
      </div>
    </form>
  );
}

/** Gives what to call once `typed` is saved: `done`, unless more has been typed meanwhile, which would be lost. */
export function useUnlessRetyped(typed: unknown, done: () => void): () => void {
  const latest = useRef(typed);
  latest.current = typed;
  return () => latest.current === typed && done();
}

/** The fields that were typed while `saved` was on its way. */
export function typedSince<Typed extends Record<string, string | undefined>>(saved: Typed, now: Typed): Typed {
  return Object.fromEntries(Object.entries(now).filter(([name, text]) => saved[name] !== text)) as Typed;
}

/** A refusal's own sentence. The code's general cure is left out: it mostly says to come to this page. */
export function RefusalCallout({ result }: { result: Result<unknown> | null }): ReactNode {
  if (!result || result.ok) return null;
  return (
    <Callout tone="danger">
      <span className="whitespace-pre-wrap wrap-anywhere">
        <Sentence text={result.message} />
      </span>{" "}
      <code className="font-mono text-[11px] text-muted">{result.code}</code>
    </Callout>
  );
}
