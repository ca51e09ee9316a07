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

const HEAD = /(-(?=\S))?(?:([a-z_][a-z0-9_]*):)?/iy;
const BARE = /[^\s,]*/y;
const SPACE = /\s*/y;

/** Cuts a query into terms and judges nothing, so that completion can use it on half-typed text. */
export function scanQuery(query: string): ScannedTerm[] {
  const terms: ScannedTerm[] = [];
  let position = matchAt(SPACE, query, 0).length;
  while (position < query.length) {
    const term = scanTerm(query, position);
    terms.push(term);
    position = term.end + matchAt(SPACE, query, term.end).length;
  }
  return terms;
}

function scanTerm(query: string, start: number): ScannedTerm {
  HEAD.lastIndex = start;
  const [head = "", minus, key] = HEAD.exec(query) ?? [];
  const values: ScannedValue[] = [];
  let error: string | null = null;
  let position = start + head.length;
  for (;;) {
    const quote = query[position] === '"' ? scanQuote(query, position) : null;
    const rest = matchAt(BARE, query, quote?.end ?? position);
    const end = (quote?.end ?? position) + rest.length;
    const prefix = rest.endsWith("*");
    const bare = prefix ? rest.slice(0, -1) : rest;
    if (quote && !quote.closed) error = "Its quote is not closed.";
    else if (quote && bare !== "") error = "Put a space after the closing quote.";
    values.push({ text: quote?.text ?? bare, quoted: quote !== null, prefix, start: position, end });
    if (query[end] !== ",")
      return { negated: minus !== undefined, key: key?.toLowerCase() ?? null, values, error, start, end };
    position = end + 1;
  }
}

/** Inside quotes, a backslash escapes a quote or a backslash, and stands for itself before anything else. */
function scanQuote(query: string, start: number): { text: string; end: number; closed: boolean } {
  let text = "";
  for (let position = start + 1; position < query.length; position++) {
    if (query[position] === '"') return { text, end: position + 1, closed: true };
    if (query[position] === "\\" && (query[position + 1] === '"' || query[position + 1] === "\\")) position++;
    text += query[position];
  }
  return { text, end: query.length, closed: false };
}

function matchAt(sticky: RegExp, query: string, position: number): string {
  sticky.lastIndex = position;
  return sticky.exec(query)?.[0] ?? "";
}
