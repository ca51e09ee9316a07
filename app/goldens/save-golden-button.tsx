"use client";

import clsx from "clsx";
import { BookmarkCheck, BookmarkPlus, CircleX } from "lucide-react";
import Link from "next/link";
import { Popover } from "radix-ui";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { Button, buttonClass } from "@/app/components/ui/button";
import { Sentence } from "@/app/components/ui/sentence";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { GoldenMark } from "@/lib/goldens/golden-marks";
import type { Problem } from "@/lib/protocol/result";
import { goldenHref, goldenLabel } from "./golden-href";
import { keepFromRow, PopoverCard } from "./popover-card";
import { saveAsGolden } from "./save-action";

interface SaveGoldenButtonProps {
  traceId: string;
  size?: "sm" | "md";
  /** An icon alone, for a row of a list. */
  compact?: boolean;
}

const MarksContext = createContext<Record<string, GoldenMark>>({});

/** Tells the buttons below it which traces have a golden: such a button is a link to it. */
export function GoldenMarks({
  value,
  children,
}: {
  value: Record<string, GoldenMark>;
  children: ReactNode;
}): ReactNode {
  return <MarksContext value={value}>{children}</MarksContext>;
}

/** One click writes the golden and replays it; the button then gives way to the result, which links to it. */
export function SaveGoldenButton(props: SaveGoldenButtonProps): ReactNode {
  return <SaveOne key={props.traceId} {...props} />;
}

function SaveOne({ traceId, compact = false, size = compact ? "sm" : "md" }: SaveGoldenButtonProps): ReactNode {
  const marks = use(MarksContext);
  const known = Object.hasOwn(marks, traceId) ? marks[traceId] : undefined;
  const button = useRef<HTMLButtonElement>(null);
  const [busy, setBusy] = useState(false);
  const [justSaved, setJustSaved] = useState<GoldenMark | null>(null);
  // Once the page knows of the golden, the page alone says whether it still exists and passes.
  if (known && justSaved) setJustSaved(null);
  const [problem, setProblem] = useState<Problem | null>(null);

  async function save(keepSecrets: boolean): Promise<void> {
    setProblem(null);
    setBusy(true);
    const saved = await saveAsGolden(traceId, keepSecrets).catch(() => NO_ANSWER);
    setBusy(false);
    if (saved.ok) setJustSaved(saved.value);
    else setProblem(saved);
  }

  const mark = known ?? justSaved;
  if (mark) return <SavedLink mark={mark} isNew={justSaved !== null} size={size} compact={compact} />;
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
  mark: GoldenMark;
  isNew: boolean;
  size: "sm" | "md";
  compact: boolean;
}

function SavedLink({ mark: { path, kind, failure }, isNew, size, compact }: SavedLinkProps): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  // The button that had the focus is gone, and a screen reader should hear the result.
  useEffect(() => {
    if (isNew && document.activeElement === document.body) link.current?.focus({ preventScroll: true });
  }, [isNew]);

  const Icon = failure ? CircleX : BookmarkCheck;
  const what = kind === "static" ? "Static fixture" : "Golden";
  const verdict = `${what} ${failure ? "fails" : "passes"}`;
  return (
    <Link
      ref={link}
      prefetch={false}
      href={goldenHref(path)}
      aria-label={`${verdict}: ${goldenLabel(path)}`}
      title={`${verdict}: ${failure ?? path}`}
      className={buttonClass({ size, variant: compact ? "ghost" : "secondary" }, compact)}
      onClick={keepFromRow}
    >
      <span className={clsx("inline-flex items-center gap-1.5", failure ? "text-danger" : "text-success")}>
        <Icon />
        {!compact && verdict}
      </span>
      {!compact && (
        <span className="max-w-56 truncate font-mono text-xs font-normal text-muted">{goldenLabel(path)}</span>
      )}
    </Link>
  );
}
