/** A value as it was typed. Offsets are into the query's text. */
export interface ScannedValue {
  text: string;
  quoted: boolean;
  prefix: boolean;
  start: number;
  end: number;
}

export interface ScannedTerm {
  negated: boolean;
  /** As typed, in lower case; null for free text. */
  key: string | null;
  values: ScannedValue[];
  /** Why it can't be read, if so. */
  error: string | null;
  start: number;
  end: number;
}

/** A term starts at the next character that is no space, with a minus and a key if it has them. */
const HEAD = /(?=\S)(-(?=\S))?(?:([a-z_][a-z0-9_]*):)?/gi;
/** Inside quotes, a backslash escapes a quote or a backslash, and stands for itself before anything else. */
const VALUE = /(?:"(?<quoted>(?:\\["\\]|[^"])*)(?<closing>"?))?(?<bare>[^\s,]*?)(?<star>\*?)(?=[\s,]|$)/y;

/** Cuts a query into terms and judges nothing, so that completion can use it on half-typed text. */
export function scanQuery(query: string): ScannedTerm[] {
  const terms: ScannedTerm[] = [];
  for (let term = scanTerm(query, 0); term; term = scanTerm(query, term.end)) terms.push(term);
  return terms;
}

function scanTerm(query: string, from: number): ScannedTerm | null {
  HEAD.lastIndex = from;
  const head = HEAD.exec(query);
  if (!head) return null;
  const [, minus, key] = head;
  const values: ScannedValue[] = [];
  let error: string | null = null;
  for (let start = HEAD.lastIndex; ; start = VALUE.lastIndex + 1) {
    VALUE.lastIndex = start;
    const { quoted, closing, bare = "", star } = VALUE.exec(query)?.groups ?? {};
    const end = VALUE.lastIndex;
    if (closing === "") error = "Its quote is not closed.";
    else if (closing && bare !== "") error = "Put a space after the closing quote.";
    const text = quoted?.replace(/\\(["\\])/g, "$1") ?? bare;
    values.push({ text, quoted: quoted !== undefined, prefix: star === "*", start, end });
    if (query[end] === ",") continue;
    return { negated: minus !== undefined, key: key?.toLowerCase() ?? null, values, error, start: head.index, end };
  }
}
