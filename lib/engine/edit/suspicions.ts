import { shorten } from "../../protocol/unicode";
import type { SuspicionCause } from "../failure";
import { findAll } from "../text/find-all";
import { lineEnd, lineStart, type Span } from "../text/lines";
import { findPlaceholder, hasEllipsis } from "./placeholder";
import type { Replacement } from "./under-indented";

/** Why a change that would apply is very likely damage, and the span that it would replace. */
export interface Suspicion extends Span {
  cause: SuspicionCause;
  message: string;
}

const MARKER_LINE = /^[ \t]*(<{7} SEARCH|>{7} REPLACE)[ \t]*$/m;
const LOST_CHARACTER = /\uFFFD/;

/** The file that changes are judged against. It is searched once at most, however many hunks ask. */
export interface Original {
  view: string;
  holds(pattern: RegExp): boolean;
}

export function originalOf(view: string): Original {
  const answers = new Map<RegExp, boolean>();
  return {
    view,
    holds(pattern: RegExp): boolean {
      const answer = answers.get(pattern) ?? pattern.test(view);
      answers.set(pattern, answer);
      return answer;
    },
  };
}

/** Judges what an edit would do to a file; or, with `wholeLines`, what a hunk would. */
export function suspectReplacement(original: Original, replacement: Replacement, wholeLines = false): Suspicion | null {
  return suspectNewText(original, replacement) ?? suspectRepeat(original.view, replacement, wholeLines);
}

/** The suspicions that the new text raises by itself: a placeholder, or text that is not source. */
export function suspectNewText({ view, holds }: Original, { start, end, text }: Replacement): Suspicion | null {
  const suspicion = (cause: SuspicionCause, message: string): Suspicion => ({ cause, message, start, end });
  if (hasEllipsis(text) || text.includes("<<<<<<<") || text.includes(">>>>>>>")) {
    const left = view.slice(lineStart(view, start), start);
    const endsLine = text.endsWith("\n") && (end === 0 || view[end - 1] === "\n");
    const right = endsLine ? "" : view.slice(end, lineEnd(view, end));
    const lines = left + text + right;
    const comment = findPlaceholder((left + view.slice(start, end) + right).split("\n"), lines.split("\n"));
    if (comment !== null) {
      const message = `The comment "${shorten(comment, 80)}" would take the place of real code; write that code out.`;
      return suspicion("placeholder", message);
    }
    const marker = MARKER_LINE.exec(lines)?.[1];
    if (marker && !holds(MARKER_LINE)) {
      return suspicion("bad_text", `The line "${marker}" belongs to an edit format, not to the file; leave it out.`);
    }
  }
  if (LOST_CHARACTER.test(text) && !holds(LOST_CHARACTER)) {
    return suspicion("bad_text", "The new text holds U+FFFD, the mark of a character lost in decoding; restore it.");
  }
  return null;
}

function suspectRepeat(view: string, { start, end, text }: Replacement, wholeLines: boolean): Suspicion | null {
  if (text.length <= end - start) return null;
  // Any match within this reach covers the span. Lines that replace nothing can only stand after their place.
  const from = start === end ? start : Math.max(0, end - text.length);
  const places = findAll(view.slice(from, start + text.length), text);
  if (!places.some((at) => !wholeLines || from + at === 0 || view[from + at - 1] === "\n")) return null;
  if (text.replace(/\s+/g, "") === view.slice(start, end).replace(/\s+/g, "")) return null;
  const message = "The new text already stands around the match, so the change would be made twice; drop it.";
  return { cause: "already_applied", message, start, end };
}
