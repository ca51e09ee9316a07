import { isLowSurrogate, shorten } from "../../protocol/unicode";
import type { Suspicion } from "../edit/suspicions";
import { type Failure, failureOf, type LineRange } from "../failure";
import { lineEnd, lineRange, lineStart, type Span } from "../text/lines";

const CONTEXT_LINES = 3;
const MAX_CONTEXT_CHARS = 600;
const MAX_EXCERPT_CHARS = 12_000;
const MAX_LINES_LISTED = 10;

/** A cause with its sentence and evidence: a failure, but for its code and its place in the reply. */
export type Diagnosis = Omit<Failure, "code" | "path" | "action_index" | "edit_index">;

export const UNKNOWN: Diagnosis = {
  cause: "unknown",
  message:
    "It does not match, and the search for the reason reached its work limit; copy the text from the file again.",
};

/** The lines that a span lies on, and the file's real text around them. */
export function placeOf(view: string, span: Span): Required<Pick<Failure, "lines" | "excerpt">> {
  const lines = lineRange(view, span);
  let start = lineStart(view, span.start);
  let end = lineEnd(view, Math.max(span.start, span.end - 1));
  let startLine = lines.start;
  for (let added = 0; added < CONTEXT_LINES; added += 1) {
    if (start > 0 && span.start - lineStart(view, start - 1) <= MAX_CONTEXT_CHARS) {
      start = lineStart(view, start - 1);
      startLine -= 1;
    }
    if (end + 1 < view.length) end = lineEnd(view, end + 1);
  }
  // In a very long line, the excerpt starts near the span.
  let from = Math.max(start, span.start - MAX_CONTEXT_CHARS);
  if (isLowSurrogate(view.charCodeAt(from))) from += 1;
  const limit = Math.min(MAX_EXCERPT_CHARS, span.end + MAX_CONTEXT_CHARS - from);
  const text = (from > start ? "…" : "") + shorten(view.slice(from, end), limit);
  return { lines, excerpt: { start_line: startLine, text } };
}

/** "line 3", or "lines 3 to 5". */
export function nameLines({ start, end }: LineRange): string {
  return start === end ? `line ${start}` : `lines ${start} to ${end}`;
}

export function failureOfSuspicion(view: string, suspicion: Suspicion): Failure {
  const { cause, message } = suspicion;
  return { ...failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }, cause), ...placeOf(view, suspicion) };
}

export function failureOfDiagnosis(code: Failure["code"], diagnosis: Diagnosis): Failure {
  return { ...failureOf({ code, message: diagnosis.message }), ...diagnosis };
}

/** "line 3", or "lines 3, 8 and 9". `total` is the number of places, where only some are given. */
export function listLines(lines: number[], total = lines.length): string {
  const distinct = [...new Set(lines)].sort((a, b) => a - b);
  const items: (number | string)[] = distinct.slice(0, MAX_LINES_LISTED);
  if (total > lines.length || distinct.length > items.length) items.push("more");
  const last = items.pop();
  return items.length === 0 ? `line ${last}` : `line${distinct.length > 1 ? "s" : ""} ${items.join(", ")} and ${last}`;
}
