const SURROGATE = /[\ud800-\udfff]/;
const NOT_ASCII = /[\u0080-\uffff]/;

export function isLowSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xdc00;
}

export function hasSurrogates(text: string): boolean {
  return SURROGATE.test(text);
}

/** The protocol's "characters" are code points, where `length` counts an emoji twice. */
export function countCharacters(text: string): number {
  if (!hasSurrogates(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) count += 1;
  return count;
}

/** The size of a text as UTF-8. */
export function countBytes(text: string): number {
  return NOT_ASCII.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** False for NUL, and for half a character, which has no UTF-8 form. */
export function isPlainText(text: string): boolean {
  return !text.includes("\0") && text.isWellFormed();
}

/** At most `limit` UTF-16 units, and never half a character; a cut is marked with an ellipsis. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, isLowSurrogate(text.charCodeAt(limit - 1)) ? limit - 2 : limit - 1)}…`;
}

/**
 * Spells out, as JSON would, the characters that reorder text or that a terminal obeys as C1 controls. JSON leaves
 * both raw, so JSON that goes through this still has the same value.
 */
export function escapeHiddenControls(text: string): string {
  return text.replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
