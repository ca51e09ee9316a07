// An input log, and a briefing, is stored with each long text as an object of its own, so that a file seen many times is kept once.

const LONG_TEXT_CHARS = 256;
const OBJECT_REFERENCE = /"text":\{"object":"([0-9a-f]{64})"\}/g;

/** Stores a text, and gives its hash; null if it can't be kept. */
export type KeepText = (text: string) => string | null;

export function storeWithTexts(stored: object, keep: KeepText): string | null {
  const json = JSON.stringify(stored, (key, value: unknown) => {
    // Half a character has no UTF-8 form, so such a text stays in the JSON, where it is escaped.
    const isLong =
      key === "text" && typeof value === "string" && value.length >= LONG_TEXT_CHARS && value.isWellFormed();
    const object = isLong ? keep(value) : null;
    return object ? { object } : value;
  });
  return keep(json);
}

export function objectsNamedIn(storedLog: string): string[] {
  return [...storedLog.matchAll(OBJECT_REFERENCE)].flatMap(([, hash]) => hash ?? []);
}
