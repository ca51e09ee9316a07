import clsx from "clsx";
import { Eye, EyeOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { TraceLink } from "@/app/traces/trace-link";
import { isDamageFailure } from "@/lib/engine/damage";
import { nameLines } from "@/lib/engine/diagnosis/place";
import { textSeenByEdit } from "@/lib/engine/edit/judge-edit";
import type { LineRange } from "@/lib/engine/failure";
import { originsOf } from "@/lib/engine/text/diff-blocks";
import { viewOf } from "@/lib/engine/text/file-text";
import { splitLines } from "@/lib/engine/text/lines";
import { ACTION_KINDS, editsOf } from "@/lib/protocol/action-kinds";
import { explainCode } from "@/lib/protocol/error-codes";
import type { Action } from "@/lib/protocol/reply";
import { explainValue } from "@/lib/query/explain-value";
import { CodeBadge, ValueBadge } from "../ui/badge";
import { Sentence } from "../ui/notices";
import type { Miss } from "./bench";

/** The failure as it was recorded: where, why, what to do, and whether the model could have known. */
export function MissSummary({ path, fileText, actions, failure, shown, isAgents }: Miss): ReactNode {
  const { code, cause, message, lines, action_index, edit_index, origin, origin_message, origin_trace_id } = failure;
  const sight = useMemo(() => whatWasShown({ fileText, actions, failure, shown }), [fileText, actions, failure, shown]);
  const cure = isAgents ? null : explainCode(code)?.cure;
  const SightIcon = sight?.wasShown ? Eye : EyeOff;

  return (
    <div className="space-y-1.5 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-xs">
        <CodeBadge code={code} />
        {cause && <ValueBadge of="cause" value={cause} tone="warning" />}
        {path !== "" && (
          <span className="font-mono font-medium wrap-anywhere">{lines ? `${path}:${lines.start}` : path}</span>
        )}
        <span className="text-muted">{placeInReply(actions, action_index, edit_index)}</span>
        {sight && (
          <span className={clsx("ml-auto flex gap-1.5", sight.wasShown ? "text-muted" : "font-medium text-warning")}>
            <SightIcon className="mt-px size-3.5 shrink-0" />
            {sight.sentence}
          </span>
        )}
      </div>
      <Sentence text={message} className="block font-medium wrap-anywhere" />
      {origin && (
        <p className="wrap-anywhere">
          <ValueBadge of="origin" value={origin} tone="info" />{" "}
          <Sentence text={origin_message ?? explainValue("origin", origin)} />{" "}
          {origin_trace_id && (
            <TraceLink traceId={origin_trace_id} className="link">
              {origin === "other_file" ? "See where it was in view" : "See that edit"}
            </TraceLink>
          )}
        </p>
      )}
      {/* A diagnosis ends with its own advice, which is more exact than its code's. */}
      {cure && (cause === null || fileText === null) && <Sentence text={cure} className="block text-muted" />}
    </div>
  );
}

function placeInReply(actions: Action[], actionIndex: number | null, editIndex: number | null): string {
  if (actionIndex === null) return "";
  const action = actions[actionIndex];
  const parts = actions.length > 1 ? [`action ${actionIndex + 1} of ${actions.length}`] : [];
  const part = action && ACTION_KINDS[action.kind].part;
  if (part && editIndex !== null)
    parts.push(`${part} ${editIndex + 1}${part === "edit" ? ` of ${editsOf(action).length}` : ""}`);
  return parts.join(", ");
}

const MAX_RANGES_NAMED = 3;

type Evidence = Pick<Miss, "fileText" | "actions" | "failure" | "shown">;

/** Whether the prompt held the lines that a failure concerns. Null where that can't be told. */
export function whatWasShown(evidence: Evidence): { wasShown: boolean; sentence: string } | null {
  const { fileText, failure, shown } = evidence;
  if (shown === null || fileText === null) return null;
  if (shown.length === 0) return { wasShown: false, sentence: "The model was never shown this file." };
  // The ranges are those of another version of the file.
  if (failure.cause === "stale" || isDamageFailure(failure)) return null;

  const isShown = (line: number): boolean => shown.some(({ start, end }) => start <= line && line <= end);
  const fileLines = splitLines(viewOf(fileText));
  if (fileLines.every((_, index) => isShown(index + 1))) {
    return { wasShown: true, sentence: "The model was shown the whole file." };
  }
  const concerned = failure.lines ? linesInFile(evidence, fileLines, failure.lines) : [];
  const missed = concerned.filter((line) => !isShown(line));
  const only = `only ${nameRanges(shown)}`;
  if (concerned.length === 0) return { wasShown: false, sentence: `The model was shown ${only}.` };
  if (missed.length === 0) return { wasShown: true, sentence: "The model was shown these lines." };
  const which = missed.length === concerned.length ? "these lines" : "some of these lines";
  return { wasShown: false, sentence: `The model was never shown ${which}, ${only}.` };
}

/** A failure counts lines after the edits before it, and a prompt before them. Lines that those edits added drop out. */
function linesInFile({ fileText, actions, failure }: Evidence, fileLines: string[], lines: LineRange): number[] {
  const seen = textSeenByEdit(actions, fileText ?? "", failure.action_index ?? 0, failure.edit_index ?? 0);
  const origins = originsOf(fileLines, splitLines(viewOf(seen)));
  return origins.slice(lines.start - 1, lines.end).flatMap((origin) => (origin < 0 ? [] : origin + 1));
}

function nameRanges(ranges: LineRange[]): string {
  const named = ranges.slice(0, MAX_RANGES_NAMED).map(nameLines).join(", ");
  return ranges.length > MAX_RANGES_NAMED ? `${named} and ${ranges.length - MAX_RANGES_NAMED} more` : named;
}
