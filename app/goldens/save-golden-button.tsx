"use client";

import clsx from "clsx";
import { BookmarkCheck, BookmarkPlus, CircleX } from "lucide-react";
import Link from "next/link";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button, buttonClass } from "@/app/components/ui/button";
import { Sentence } from "@/app/components/ui/sentence";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Problem } from "@/lib/protocol/result";
import { type SaveOutcome, saveAsGolden } from "./actions";
import { goldenHref, goldenLabel } from "./golden-href";
import { keepFromRow, PopoverCard } from "./popover-card";

interface SaveGoldenButtonProps {
  traceId: string;
  size?: "sm" | "md";
  /** An icon alone, for a row of a list. */
  compact?: boolean;
  /** The golden that is known to stand for this trace: the button is then a link to it. */
  savedPath?: string | null;
}

/** One click writes the golden and replays it; the button then gives way to the result, which links to it. */
export function SaveGoldenButton(props: SaveGoldenButtonProps): ReactNode {
  return <SaveOne key={props.traceId} {...props} />;
}

function SaveOne({
  traceId,
  compact = false,
  size = compact ? "sm" : "md",
  savedPath,
}: SaveGoldenButtonProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<SaveOutcome | null>(null);
  const [problem, setProblem] = useState<Problem | null>(null);

  async function save(keepSecrets: boolean): Promise<void> {
    setProblem(null);
    setBusy(true);
    const saved = await saveAsGolden(traceId, keepSecrets).catch(() => NO_ANSWER);
    setBusy(false);
    if (saved.ok) setOutcome(saved.value);
    else setProblem(saved);
  }

  const path = outcome?.path ?? savedPath;
  if (path) return <SavedLink path={path} outcome={outcome} size={size} compact={compact} />;
  return (
    <>
      <Button
        ref={button}
        icon={BookmarkPlus}
        size={size}
        variant={compact ? "ghost" : "secondary"}
        busy={busy}
        aria-label="Save as golden"
        title="Save as golden: a regression test of this run that needs no model"
        onClick={(event) => {
          keepFromRow(event);
          save(false);
        }}
      >
        {!compact && "Save as golden"}
      </Button>
      {/* Made only when it is needed, because a list has this button in every row. */}
      {problem && (
        <Popover.Root open onOpenChange={() => setProblem(null)}>
          <Popover.Anchor virtualRef={button} />
          <PopoverCard label="Not saved">
            <p role="alert">
              <Sentence text={problem.message} />
            </p>
            <div className="flex justify-end gap-1.5">
              <Button size="sm" onClick={() => setProblem(null)}>
                {problem.code === "ERR_LIKELY_SECRET" ? "Cancel" : "Close"}
              </Button>
              {problem.code === "ERR_LIKELY_SECRET" && (
                <Button size="sm" variant="danger" onClick={() => save(true)}>
                  Keep it
                </Button>
              )}
            </div>
          </PopoverCard>
        </Popover.Root>
      )}
    </>
  );
}

interface SavedLinkProps {
  path: string;
  /** Null for a golden that was saved earlier. */
  outcome: SaveOutcome | null;
  size: "sm" | "md";
  compact: boolean;
}

function SavedLink({ path, outcome, size, compact }: SavedLinkProps): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  // The button that had the focus is gone, and a screen reader should hear the result.
  useEffect(() => {
    if (outcome && document.activeElement === document.body) link.current?.focus({ preventScroll: true });
  }, [outcome]);

  const Icon = outcome?.failure ? CircleX : BookmarkCheck;
  const what = outcome?.kind === "static" ? "Static fixture" : "Golden";
  const verdict = outcome ? `${what} ${outcome.failure ? "fails" : "passes"}` : what;
  return (
    <Link
      ref={link}
      prefetch={false}
      href={goldenHref(path)}
      aria-label={`${verdict}: ${goldenLabel(path)}`}
      title={`${verdict}: ${outcome?.failure ?? path}`}
      className={buttonClass({ size, variant: compact ? "ghost" : "secondary" }, compact)}
      onClick={keepFromRow}
    >
      <span className={clsx("inline-flex items-center gap-1.5", outcome?.failure ? "text-danger" : "text-success")}>
        <Icon />
        {!compact && verdict}
      </span>
      {!compact && (
        <span className="max-w-56 truncate font-mono text-xs font-normal text-muted">{goldenLabel(path)}</span>
      )}
    </Link>
  );
}
