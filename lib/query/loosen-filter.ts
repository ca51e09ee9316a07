import type { Filter, Term } from "./filter";
import { fixedValuesOf, isTimeKey } from "./keys";

const START_OF_AN_ID = /^(online_)?[0-9a-f]{6}[0-9a-f-]*$/i;

/**
 * What may have been meant by a query that finds nothing: each value as a prefix, and a pasted id as `id:`.
 * Null where that would be the same query.
 */
export function loosenFilter(filter: Filter): Filter | null {
  const loose = filter.map(loosenTerm);
  return loose.some((term, index) => term !== filter[index]) ? loose : null;
}

function loosenTerm(term: Term): Term {
  const { key, values, negated } = term;
  if (negated || values.every(({ prefix }) => prefix)) return term;
  const prefixes = values.map(({ text }) => ({ text, prefix: true }));
  if (key === "text") {
    return values.every(({ text }) => START_OF_AN_ID.test(text)) ? { ...term, key: "id", values: prefixes } : term;
  }
  return isTimeKey(key) || fixedValuesOf(key) ? term : { ...term, values: prefixes };
}
