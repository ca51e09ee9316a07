/** A stretch of text that starts like a JSON object, or like an array of them. It need not be valid. */
export interface JsonSpan {
  start: number;
  end: number;
  /** False if the text or its code fence ended before the last bracket. */
  closed: boolean;
  depth: number;
}

// Comments, single quotes and bare keys count as a start, so that what lies inside such a value is never used alone.
const OPENING = /(?:\[\s*)?\{\s*(?:["'“]|\/[/*]|\w{1,40}\s*:)/g;
const MAX_INLINE_CODE = 200;

/** The outermost spans, in order. A brace in prose opens none, and each character is read once. */
export function* jsonSpans(text: string): Generator<JsonSpan> {
  const opening = new RegExp(OPENING);
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const span = inlineCodeAt(text, found.index) ?? spanAt(text, found.index);
    yield span;
    opening.lastIndex = span.end;
  }
}

/** Prose may quote a piece of code whose brackets never close, as in `f({ a: 1,`. That piece ends with its backtick. */
function inlineCodeAt(text: string, start: number): JsonSpan | null {
  const above = text.slice(Math.max(0, start - MAX_INLINE_CODE), start);
  const line = above.slice(above.lastIndexOf("\n") + 1);
  if (line.includes("```") || line.split("`").length % 2 === 1) return null;
  const code = /^[^`\n]*(?=`)/.exec(text.slice(start, start + MAX_INLINE_CODE))?.[0];
  if (code === undefined || endsInString(code)) return null;
  const span = spanAt(code, 0);
  return { ...span, start, end: start + span.end };
}

function endsInString(code: string): boolean {
  return code.replace(/"(?:[^"\\]|\\.)*"/g, "").includes('"');
}

/** Follows the brackets from the one at `start` to its partner. Brackets inside strings are data. */
export function spanAt(text: string, start: number): JsonSpan {
  let level = 0;
  let depth = 0;
  for (let at = start; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "{" || character === "[") depth = Math.max(depth, ++level);
    else if (character === "}" || character === "]") {
      if (--level === 0) return { start, end: at + 1, closed: true, depth };
    } else if (character === "`" && text.startsWith("```", at)) return { start, end: at, closed: false, depth };
  }
  return { start, end: text.length, closed: false, depth };
}

/** No JSON string holds a raw newline, so one ends the string: a stray quote in prose then spoils one line only. */
function endOfString(text: string, quote: number): number {
  for (let at = quote + 1; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"' || character === "\n") return at;
    if (character === "\\") at += 1;
  }
  return text.length;
}

/** A key that one object of a valid JSON text has twice, with different values. `JSON.parse` would keep only the last. */
export function findRepeatedKey(json: string): string | null {
  const open: { values: Map<string, string>; key: string | null; valueStart: number }[] = [];
  let [stringStart, stringEnd] = [0, 0];
  for (let at = 0; at < json.length; at += 1) {
    const character = json[at];
    const inner = open.at(-1);
    if (character === '"') {
      [stringStart, stringEnd] = [at, endOfString(json, at)];
      at = stringEnd;
    } else if (character === "{" || character === "[") open.push({ values: new Map(), key: null, valueStart: 0 });
    else if (inner && character === ":") {
      inner.key = JSON.parse(json.slice(stringStart, stringEnd + 1));
      inner.valueStart = at + 1;
    } else if (inner && (character === "," || character === "}" || character === "]")) {
      if (inner.key !== null) {
        const value = json.slice(inner.valueStart, at).trim();
        if ((inner.values.get(inner.key) ?? value) !== value) return inner.key;
        inner.values.set(inner.key, value);
      }
      if (character !== ",") open.pop();
    }
  }
  return null;
}
