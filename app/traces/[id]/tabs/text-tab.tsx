"use client";

import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { CopyButton } from "@/app/components/ui/copy-button";
import { plural } from "@/app/components/ui/format";
import { countCharacters } from "@/lib/protocol/unicode";
import type { Trace, TraceAttempt } from "@/lib/traces/trace-format";
import { AbsentNote } from "../absent-note";
import { LoadingText, useStoredText } from "../stored-text";

type Part = "prompt" | "reply";

const WITHOUT_MODEL = new Map([
  ["local_repair", "No model was asked: the engine adjusted the edits of the attempt before."],
  ["revision", "No model was asked: the preview was changed by hand."],
  ["write", "No model was asked: this is the accepted preview, at the moment of writing."],
]);

/** An attempt's prompt or reply, exactly as it was sent or received. */
export function TextTab({ trace, index, part }: { trace: Trace; index: number; part: Part }): ReactNode {
  const attempt = trace.attempts[index];
  const text = useStoredText(attempt?.[part] ?? null);
  if (!attempt) return null;
  if (attempt[part] === null) return <AbsentNote text={whyAbsent(attempt, part)} />;
  if (!text) return <LoadingText />;
  if (!text.ok) return <AbsentNote text={`The ${part} can't be shown. ${text.message}`} />;

  return (
    <>
      <div className="flex items-center justify-between gap-3 border-b px-3 py-1.5 text-xs text-muted">
        <span>
          {plural(countCharacters(text.value), "character")}
          {part === "reply" && trace.scripted && ", from the sample's script"}
        </span>
        <CopyButton text={text.value} label={`Copy ${part}`} size="sm" />
      </div>
      <CodeView label={`The ${part} of attempt ${index + 1}`} path={`${part}.txt`} value={text.value} wrap />
    </>
  );
}

function whyAbsent({ kind }: TraceAttempt, part: Part): string {
  const otherwise =
    part === "prompt" ? "The reply was written elsewhere, so its prompt is not known." : "No reply was received.";
  return WITHOUT_MODEL.get(kind) ?? otherwise;
}
