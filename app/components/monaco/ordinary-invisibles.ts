/** Spaces, the soft hyphen, joiners and direction marks: what typeset Russian, French, Japanese or Persian is full of. */
const TYPOGRAPHIC = /[\u00A0\u00AD\u2002-\u200A\u200C-\u200F\u202F\u3000]/g;
const MAX_STRAYS = 100;

/**
 * The invisible characters that this text uses as a matter of course. Monaco boxes each invisible one, and past a
 * thousand covers the text with a banner. A stray one is still worth its box.
 */
export function ordinaryInvisibles(text: string): Record<string, true> {
  const counts = new Map<string, number>();
  for (const [character] of text.matchAll(TYPOGRAPHIC)) counts.set(character, (counts.get(character) ?? 0) + 1);
  const ordinary = [...counts].filter(([, count]) => count > MAX_STRAYS);
  return Object.fromEntries(ordinary.map(([character]) => [character, true]));
}
