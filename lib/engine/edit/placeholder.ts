import { diffBlocks } from "../text/diff-blocks";
import { similarity, surplusOf } from "../text/similarity";

const COMMENT_OPENER = /^(?:\{?\/\*+|\/\/[/!]*|<!--|<%--|<#|\{[#-]|\(\*|#+|--+|;+|%+|::|rem\s|'(?!.*')|[!*]\s)/i;
const COMMENT_CLOSER = /(?:\*\/\}?|-->|--%>|#>|[#-]\}|\*\))$/;
const STARTS_WITH_ELLIPSIS = /^[[(<]?\s*(?:\.{3}|…)/;
const ELLIPSIS_AT_AN_END = /^[[(<]?\s*(?:\.{3}|…)|(?:\.{3}|…)[\])>]?$/;
/** Lines are compared by their starts, and only so many of them, to keep a huge rewrite quick. */
const MAX_COMPARED = 200;

export function hasEllipsis(text: string): boolean {
  return text.includes("...") || text.includes("…");
}

/** The new comment that stands for code which is gone, as in "// ... rest unchanged"; null if there is none. */
export function findPlaceholder(oldLines: string[], newLines: string[]): string | null {
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trim()).filter(Boolean);
  const [before, after] = [trimmed(oldLines), trimmed(newLines)];
  const added = surplusOf(after, before);
  const comments = added.filter((line) => isComment(line) && ELLIPSIS_AT_AN_END.test(commentBody(line)));
  if (comments.length === 0) return null;
  const removedCode = surplusOf(before, after).filter((line) => !isComment(line));
  const addedCode = added.filter((line) => !isComment(line));
  if (removedCode.length > addedCode.length) return comments[0] ?? null;

  // Code added in another place does not make up for what went missing where the comment stands.
  const [suspects, removed, fresh] = [new Set(comments), new Set(removedCode), new Set(addedCode)];
  for (const block of diffBlocks(before, after, MAX_COMPARED)) {
    const lost = before.slice(block.oldStart, block.oldEnd).filter((line) => removed.has(line));
    const written = after.slice(block.newStart, block.newEnd);
    const comment = written.find((line) => suspects.has(line));
    if (comment !== undefined && lost.length > written.filter((line) => fresh.has(line)).length) return comment;
  }

  // With as much code as before, "# Loading..." above new code only describes it, and a reworded line is not gone.
  const omission = after.find(
    (line, at) =>
      suspects.has(line) && (STARTS_WITH_ELLIPSIS.test(commentBody(line)) || !fresh.has(after[at + 1] ?? "")),
  );
  if (omission === undefined) return null;
  const rewordings = addedCode.slice(0, MAX_COMPARED).map((line) => line.slice(0, MAX_COMPARED));
  const isGone = (line: string): boolean =>
    rewordings.every((other) => similarity(line.slice(0, MAX_COMPARED), other) < 0.6);
  return removedCode.slice(0, MAX_COMPARED).some(isGone) ? omission : null;
}

function isComment(line: string): boolean {
  // These start like comments, but are code: a directive, an attribute, a decrement or a CSS variable.
  return COMMENT_OPENER.test(line) && !/^(?:#(?:include|define|if|else|endif|pragma|\[)|--\w.*;$)/.test(line);
}

function commentBody(line: string): string {
  return line.replace(COMMENT_OPENER, "").replace(COMMENT_CLOSER, "").trim();
}
