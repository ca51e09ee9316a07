// A run holds one file's text in many places, and each of its prompts repeats the one before. On disk each stands once.

const LONG_TEXT_CHARS = 256;
/** What a reference starts with. A short text that starts so is put in the table too, so none is mistaken for one. */
const MARK = "\0";

type Content = Record<string, unknown>;

/** The content with each long text moved to a table, `texts`, and its place taken by a reference. */
export function shareTexts(content: unknown): Content {
  const indexes = new Map<string, number>();
  const shared = mapTexts(content, (text) => {
    if (text.length < LONG_TEXT_CHARS && !text.startsWith(MARK)) return text;
    if (!indexes.has(text)) indexes.set(text, indexes.size);
    return `${MARK}${indexes.get(text)}`;
  });
  return { ...(shared as Content), texts: [...indexes.keys()] };
}

/** Undoes `shareTexts`. Content with no table is returned as it is, and a reference to nothing throws. */
export function restoreTexts({ texts, ...content }: Content): Content {
  if (!Array.isArray(texts)) return content;
  return mapTexts(content, (text) => {
    const restored: unknown = text.startsWith(MARK) ? texts[Number(text.slice(1))] : text;
    if (typeof restored !== "string") throw new Error("A text is missing from the table.");
    return restored;
  }) as Content;
}

function mapTexts(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, map)]));
}
