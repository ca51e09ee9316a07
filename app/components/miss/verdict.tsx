"use client";

import clsx from "clsx";
import { ArrowRight, CircleCheck, CircleX } from "lucide-react";
import { type ReactNode, useState, useTransition } from "react";
import type { Result } from "@/lib/protocol/result";
import { Button } from "../ui/button";
import { Sentence } from "../ui/sentence";

/** What the engine says of the change as it now stands. A screen reader is told as it changes. */
export function Verdict({ ok, title, children }: { ok: boolean; title: ReactNode; children?: ReactNode }): ReactNode {
  const Icon = ok ? CircleCheck : CircleX;
  return (
    <div
      role="status"
      aria-label="Verdict"
      className={clsx(
        "flex gap-2 rounded-md border px-2.5 py-2",
        ok ? "border-success/25 bg-success-soft" : "border-danger/25 bg-danger-soft",
      )}
    >
      <Icon className={clsx("mt-0.5 size-4 shrink-0", ok ? "text-success" : "text-danger")} />
      <div className="min-w-0 flex-1 space-y-1 text-xs wrap-anywhere">
        <p className="text-sm font-medium">{title}</p>
        {children}
      </div>
    </div>
  );
}

interface MissVerdictProps {
  miss: { code: string; cause: string | null; message: string };
  /** The recorded sentence, which stands above and need not be said twice. */
  recorded: string;
}

export function MissVerdict({ miss: { code, cause, message }, recorded }: MissVerdictProps): ReactNode {
  const title = (
    <>
      {code === "ERR_EDIT_SUSPICIOUS" ? "Looks like damage" : "Does not apply"}{" "}
      <code className="inline-block font-mono text-[11px] font-normal text-danger">
        {cause ? `${code} · ${cause}` : code}
      </code>
    </>
  );
  return (
    <Verdict ok={false} title={title}>
      <p>{message === recorded ? "The verdict follows as you type." : <Sentence text={message} />}</p>
    </Verdict>
  );
}

interface UseButtonProps {
  label: string;
  disabled?: boolean;
  onUse: () => Promise<Result<unknown>>;
}

export function UseButton({ label, disabled, onUse }: UseButtonProps): ReactNode {
  const [isBusy, startTransition] = useTransition();
  const [refusal, setRefusal] = useState<string | null>(null);

  async function submit(): Promise<void> {
    try {
      const result = await onUse();
      setRefusal(result.ok ? null : result.message);
    } catch {
      setRefusal("The server did not answer. Check that it is running, then try again.");
    }
  }

  return (
    <>
      <Button
        variant="primary"
        icon={ArrowRight}
        title="Goes to a preview. Nothing is written until you accept it."
        busy={isBusy}
        disabled={disabled}
        onClick={() => startTransition(submit)}
      >
        {label}
      </Button>
      {refusal && (
        <p role="alert" className="order-last basis-full text-xs text-danger">
          <Sentence text={refusal} />
        </p>
      )}
    </>
  );
}
