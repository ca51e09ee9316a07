import { shorten } from "../../protocol/unicode";
import type { Cause } from "../failure";
import { findAll } from "../text/find-all";
import { lineEnd, lineStart, type Span } from "../text/lines";
import { findArtifact, MAY_BE_ARTIFACT, type Original } from "./artifacts";
import { findPlaceholder, hasEllipsis } from "./placeholder";
import type { Replacement } from "./under-indented";

/** Why a change that would apply is very likely damage, and the span that it would replace. */
export interface Suspicion extends Span {
  cause: Cause;
  message: string;
}

const LOST_CHARACTER = /\uFFFD/;

/** `above` is for a view of part of a file. The view is searched once at most, however many hunks ask. */
export function originalOf(view: string, path = "", above = ""): Original {
  const answers = new Map<RegExp, boolean>();
  const holds = (pattern: RegExp): boolean => {
    const answer = answers.get(pattern) ?? pattern.test(view);
    answers.set(pattern, answer);
    return answer;
  };
  return { view, path, above, holds };
}

/** Judges what an edit would do to a file; or, with `wholeLines`, what a hunk would. */
export function suspectReplacement(original: Original, replacement: Replacement, wholeLines = false): Suspicion | null {
  return suspectNewText(original, replacement) ?? suspectRepeat(original.view, replacement, wholeLines);
}

/** The suspicions that the new text raises by itself: a placeholder, or text that is not source. */
export function suspectNewText(original: Original, { start, end, text }: Replacement): Suspicion | null {
  const suspicion = (cause: Cause, message: string): Suspicion => ({ cause, message, start, end });
  const { view, holds } = original;
  const mayBeArtifact = MAY_BE_ARTIFACT.test(text);
  if (hasEllipsis(text) || mayBeArtifact) {
    const from = lineStart(view, start);
    const endsLine = text.endsWith("\n") && (end === 0 || view.charAt(end - 1) === "\n");
    const to = endsLine ? end : lineEnd(view, end);
    const oldLines = view.slice(from, to).split("\n");
    const newLines = (view.slice(from, start) + text + view.slice(end, to)).split("\n");
    const comment = findPlaceholder(oldLines, newLines);
    if (comment !== null) {
      const message = `The comment "${shorten(comment, 80)}" would take the place of real code; write that code out.`;
      return suspicion("placeholder", message);
    }
    const isWholeFile = from === 0 && to >= view.length - 1;
    const artifact =
      mayBeArtifact &&
      findArtifact(original, { above: original.above + view.slice(0, from), oldLines, newLines, isWholeFile });
    if (artifact) return suspicion(artifact.cause, artifact.message);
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
  if (!places.some((at) => !wholeLines || from + at === 0 || view.charAt(from + at - 1) === "\n")) return null;
  if (text.replace(/\s+/g, "") === view.slice(start, end).replace(/\s+/g, "")) return null;
  const message = "The new text already stands around the match, so the change would be made twice; drop it.";
  return { cause: "already_applied", message, start, end };
}
