import type { QueryKey } from "./keys";

export interface Value {
  text: string;
  /** Written with a closing `*`. Never set on free text, which always matches by the starts of words. */
  prefix: boolean;
}

/** Holds for a trace that matches any of its values or, when negated, none of them. */
export interface Term {
  key: QueryKey | "text";
  values: Value[];
  negated: boolean;
}

/** A query: terms that must all hold. The search bar, the facets, the URL and the commands share this one object. */
export type Filter = readonly Term[];

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** The form in which values are compared: neither letter case nor the way an accent is encoded counts. */
export function foldCase(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  // Lower-casing picks the form of a sigma by its place in the word, which a prefix does not know.
  return text.toWellFormed().normalize("NFC").toLowerCase().replaceAll("ς", "σ");
}

/** Tells whether a trace's own value, already folded, is one that a query names. */
export function matcherOf(...values: Value[]): (folded: string) => boolean {
  const named = values.map(({ text, prefix }) => ({ text: foldCase(text), prefix }));
  return (folded) => named.some(({ text, prefix }) => (prefix ? folded.startsWith(text) : folded === text));
}

/** `key:a,b`, for exactly these values. */
export function termOf<Key extends QueryKey>(key: Key, ...texts: string[]): Term & { key: Key } {
  return { key, values: texts.map((text) => ({ text, prefix: false })), negated: false };
}

/** `key:*`: the trace has some value for this key. */
export function anyValueOf<Key extends QueryKey>(key: Key): Term & { key: Key } {
  return { key, values: [{ text: "", prefix: true }], negated: false };
}

export function not<Given extends Term>(term: Given): Given {
  return { ...term, negated: true };
}

/** Only a query with such a term finds the results of experiments. */
export function asksForExperiment({ key, negated }: Term): boolean {
  return (key === "experiment" || key === "variant") && !negated;
}

/** Whether the filter asks for this value, by name or by a prefix. A facet shows it as ticked. */
export function isSelected(filter: Filter, key: QueryKey, text: string): boolean {
  return filter.some((term) => term.key === key && !term.negated && matcherOf(...term.values)(foldCase(text)));
}

/** The facet that offers a value. Each key of a label has its own, and tags, which have no value, share one. */
export function facetNameOf(key: Term["key"], { text, prefix }: Value): string {
  if (key !== "label" || (text.endsWith("=") && !prefix)) return key;
  return `label:${foldCase(text).split("=", 1)[0]}`;
}

/** Whether a term names only values that this facet offers. */
export function isOfFacet({ key, values }: Term, name: string): boolean {
  return values.every((value) => facetNameOf(key, value) === name);
}

/**
 * A click on a facet that offers `offered`. An unticked value joins the facet's others as an alternative. A ticked one
 * is removed, and a prefix that covers it gives way to the other values that it covers.
 */
export function toggleValue(filter: Filter, key: QueryKey, text: string, offered: string[]): Filter {
  const clicked = { text, prefix: false };
  const others = offered.filter((other) => foldCase(other) !== foldCase(text));
  const rest = (value: Value): Value[] => {
    const covers = (own: string): boolean => matcherOf(value)(foldCase(own));
    return covers(text) ? termOf(key, ...others.filter(covers)).values : [value];
  };
  const terms = filter.map((term) => (term.key === key ? { ...term, values: term.values.flatMap(rest) } : term));
  if (!isSelected(filter, key, text)) {
    const name = facetNameOf(key, clicked);
    const own = terms.find((term) => term.key === key && !term.negated && isOfFacet(term, name));
    if (own) own.values.push(clicked);
    else terms.push(termOf(key, text));
  }
  return terms.filter((term) => term.values.length > 0);
}

/** The filter with no term of these keys. */
export function withoutKeys(filter: Filter, ...keys: Term["key"][]): Filter {
  return filter.filter((term) => !keys.includes(term.key));
}
