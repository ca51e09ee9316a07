import { foldCase } from "./filter";
import { fixedValuesOf, isQueryKey, isTimeKey, KEY_NAMES, QUERY_KEYS, type QueryKey } from "./keys";
import { looksLikeCode } from "./parse-query";
import { printValue } from "./print-query";
import { scanQuery } from "./scan-query";

/** What is being typed at the cursor: a value of `key` or, where that is null, a key. */
export interface CompletionContext {
  key: QueryKey | null;
  /** The part before the cursor. */
  typed: string;
  /** A suggestion replaces the query's text from `start` to `end`. */
  start: number;
  end: number;
}

export interface Suggestion {
  label: string;
  /** What goes into the query. */
  insert: string;
  description: string | null;
  /** How many traces have the value, where the index was asked. */
  count: number | null;
}

const COMMON_AGES = ["1h", "24h", "7d", "30d"];

/** Null where nothing can be suggested: in a quoted phrase, or after an unknown key. */
export function completionContext(query: string, cursor: number): CompletionContext | null {
  const term = scanQuery(query).find(({ start, end }) => start <= cursor && cursor <= end);
  if (!term) return { key: null, typed: "", start: cursor, end: cursor };
  const value = term.values.find(({ start, end }) => start <= cursor && cursor <= end);
  if (!value) return null;
  const { start, end } = value;
  const typed = value.text.slice(0, Math.max(0, cursor - start - (value.quoted ? 1 : 0)));
  if (term.key !== null) return isQueryKey(term.key) ? { key: term.key, typed, start, end } : null;
  if (value.quoted) return null;
  if (typed === "-") return { key: null, typed: "", start: start + 1, end };
  return { key: looksLikeCode(typed) ? "code" : null, typed, start, end };
}

/** The suggestions that need no index: keys, ages, and the values of keys that have a fixed few. */
export function fixedSuggestions({ key, typed }: CompletionContext): Suggestion[] {
  const fits = (text: string): boolean => text.startsWith(foldCase(typed));
  if (key === null) {
    return KEY_NAMES.filter(fits).map((name) => ({
      label: `${name}:`,
      insert: `${name}:`,
      description: QUERY_KEYS[name].description,
      count: null,
    }));
  }
  const values = isTimeKey(key) ? COMMON_AGES : (fixedValuesOf(key) ?? []);
  return values.filter(fits).map((text) => valueSuggestion(text, null));
}

export function valueSuggestion(text: string, count: number | null): Suggestion {
  return { label: text, insert: printValue({ text, prefix: false }), description: null, count };
}
