import { isDamageFailure } from "@/lib/engine/damage";
import { nameLines } from "@/lib/engine/diagnosis/place";
import { textSeenByEdit } from "@/lib/engine/edit/judge-edit";
import type { LineRange } from "@/lib/engine/failure";
import { originsOf } from "@/lib/engine/text/diff-blocks";
import { viewOf } from "@/lib/engine/text/file-text";
import { splitLines } from "@/lib/engine/text/lines";
import type { Miss } from "./bench";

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
