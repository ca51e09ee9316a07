"use client";

import { type ReactNode, useState } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Segmented } from "@/app/components/ui/tabs";
import { AbsentNote } from "../absent-note";
import { actionsAsText } from "../attempts";
import { LoadingText, useStoredText } from "../stored-text";
import type { TraceModel } from "../trace-model";

const PARTS = [
  { value: "actions", label: "Actions" },
  { value: "prompt", label: "Prompt" },
  { value: "reply", label: "Raw reply" },
] as const;

type Part = (typeof PARTS)[number]["value"];

/** What an attempt did differently. Each part is set against the latest earlier attempt that has that part. */
export function ComparisonTab({ model, index }: { model: TraceModel; index: number }): ReactNode {
  const { attempts } = model.trace;
  const earlierWith = (part: Part): number => attempts.slice(0, index).findLastIndex((each) => each[part] !== null);
  const parts = PARTS.filter(({ value }) => attempts[index]?.[value] && earlierWith(value) >= 0);
  const [chosen, setChosen] = useState<Part | null>(null);
  const part = chosen ?? parts[0]?.value;
  if (!part) return <AbsentNote text="The two attempts have no prompt, reply or actions in common to compare." />;
  const earlier = earlierWith(part);

  return (
    <>
      <div className="flex items-center justify-between gap-3 border-b px-3 py-1 text-xs text-muted">
        <span>
          Attempt {earlier + 1} on the left, attempt {index + 1} on the right
        </span>
        <Segmented label="What to compare" options={parts} value={part} onChange={setChosen} />
      </div>
      <Comparison key={part} model={model} part={part} sides={[earlier, index]} />
    </>
  );
}

function Comparison({ model, part, sides }: { model: TraceModel; part: Part; sides: [number, number] }): ReactNode {
  const before = usePartText(model, part, sides[0]);
  const after = usePartText(model, part, sides[1]);
  if (!before || !after) return <LoadingText />;
  if (!before.ok) return <AbsentNote text={`Attempt ${sides[0] + 1} can't be shown. ${before.message}`} />;
  if (!after.ok) return <AbsentNote text={`Attempt ${sides[1] + 1} can't be shown. ${after.message}`} />;
  if (before.value === after.value) return <AbsentNote text="There is no difference: the two are the same." />;
  return <DiffView path={`${part}.txt`} before={before.value} after={after.value} wrap />;
}

function usePartText(model: TraceModel, part: Part, index: number): ReturnType<typeof useStoredText> {
  const stored = useStoredText(part === "actions" ? null : (model.trace.attempts[index]?.[part] ?? null));
  const actions = part === "actions" && model.actions[index];
  if (!actions) return stored;
  return actions.ok ? { ok: true, value: actionsAsText(actions.value) } : actions;
}
