const MAX_CHARS = 100_000;
const MAX_INLINE_MARKS = 1000;
const DEEP_NESTING = /^(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]){80}/m;
const INLINE_MARK = /[*[]|\b_|_\b/g;

/** Whether a text is better shown plain: Markdown parsers take minutes over deep nesting and thousands of marks. */
export function isTangledMarkdown(text: string): boolean {
  if (text.length > MAX_CHARS || DEEP_NESTING.test(text)) return true;
  return (text.match(INLINE_MARK)?.length ?? 0) > MAX_INLINE_MARKS;
}
