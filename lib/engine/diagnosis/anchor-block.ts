import { indentOf, isBlank, lineEnd, lineStart, type Span } from "../text/lines";

/** An anchor's line, and the lines indented under it: the body of a function, say. */
export function blockUnder(view: string, anchor: Span): Span {
  const quoted = view.slice(anchor.start, anchor.end);
  const start = lineStart(view, anchor.start + quoted.length - quoted.trimStart().length);
  let end = lineEnd(view, start);
  const depth = indentOf(view.slice(start, end)).length;
  let hasBody = false;
  while (end < view.length) {
    const next = lineEnd(view, end + 1);
    const line = view.slice(end + 1, next);
    if (!isBlank(line)) {
      const { length } = indentOf(line);
      // The head may go on at its own depth: below a decorator, where a long signature closes, or with a lone brace.
      const isHead = !hasBody && end + 1 + length < anchor.end;
      const goesOn = length === depth && (isHead || /^(?:\{|[)\]].*[:{])$/.test(line.trim()));
      if (length <= depth && !goesOn) break;
      hasBody ||= length > depth;
    }
    end = next;
  }
  return { start, end: Math.min(view.length, end + 1) };
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
