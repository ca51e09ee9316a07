import { type Result, refuse, succeed } from "../protocol/result";
import { type Filter, matcherOf, type Term, type Value } from "./filter";
import { fixedValuesOf, isQueryKey, isTimeKey, KEY_NAMES, type QueryKey } from "./keys";
import { type ScannedTerm, type ScannedValue, scanQuery } from "./scan-query";
import { parseInstant } from "./time-range";
import { tokenize } from "./tokenize";

const MAX_QUERY_CHARS = 4000;
const MAX_VALUES = 200;

/** Reads a query. An empty one matches every trace. Never throws. */
export function parseQuery(query: string): Result<Filter> {
  if (query.length > MAX_QUERY_CHARS) {
    return refuse("ERR_BAD_QUERY", `The query is over ${MAX_QUERY_CHARS} characters. Shorten it.`);
  }
  const filter: Term[] = [];
  for (const scanned of scanQuery(query)) {
    const term = scanned.error ?? (scanned.key === null ? readWords(scanned) : readKeyed(scanned, scanned.key));
    if (typeof term === "string") {
      return refuse("ERR_BAD_QUERY", `Can't read ${query.slice(scanned.start, scanned.end)} in the query. ${term}`);
    }
    // Punctuation on its own, as in a pasted line of code, asks for nothing.
    if (term.values.length > 0) filter.push(term);
  }
  if (filter.length === 0 && query.trim() !== "") {
    return refuse("ERR_BAD_QUERY", "The query has no letters or digits. Text is found by the starts of its words.");
  }
  if (filter.reduce((count, term) => count + term.values.length, 0) > MAX_VALUES) {
    return refuse("ERR_BAD_QUERY", `The query has over ${MAX_VALUES} values. Shorten it.`);
  }
  return succeed(filter);
}

/** Whether a bare word stands for `code:WORD*`. */
export function looksLikeCode(word: string): boolean {
  return /^err_\w*$/i.test(word);
}

function readWords({ values, negated }: ScannedTerm): Term {
  const typed = values.filter(({ text }) => tokenize(text).length > 0);
  const areCodes = typed.length > 0 && typed.every(({ text, quoted }) => !quoted && looksLikeCode(text));
  return { key: areCodes ? "code" : "text", values: typed.map(({ text }) => ({ text, prefix: areCodes })), negated };
}

/** The term, or a sentence that says what is wrong with it. */
function readKeyed({ values, negated }: ScannedTerm, key: string): Term | string {
  if (!isQueryKey(key)) {
    return `There is no key "${key}". The keys are ${KEY_NAMES.join(", ")}. To search for it as text, put it in quotes.`;
  }
  if (values.some(({ text, prefix }) => text === "" && !prefix)) {
    return `A value is missing. Write ${key}:VALUE, with no space.`;
  }
  const term: Term = { key, values: values.map((value) => readValue(key, value)), negated };
  return (isTimeKey(key) ? timeError(key, term) : valueError(key, term.values)) ?? term;
}

/** A label's key alone stands for all of its values. */
function readValue(key: QueryKey, { text, prefix }: ScannedValue): Value {
  return key === "label" && !prefix && !text.includes("=") ? { text: `${text}=`, prefix: true } : { text, prefix };
}

function timeError(key: "since" | "until", { values, negated }: Term): string | null {
  if (negated) return `A time can't be negated. Use ${key === "since" ? "until" : "since"}: instead.`;
  const [value] = values;
  if (value && values.length === 1 && !value.prefix && parseInstant(key, value.text, 0) !== null) return null;
  return "Give one age (30m, 12h, 7d, 2w), day (2026-12-01) or time (2026-12-01T09:30Z).";
}

function valueError(key: QueryKey, values: Value[]): string | null {
  const known = fixedValuesOf(key);
  if (!known || values.every((value) => known.some(matcherOf(value)))) return null;
  return `The values of ${key} are ${known.join(", ")}.`;
}
