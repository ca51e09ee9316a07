import { type Filter, fold, isSelected, toggleValue } from "../query/filter";
import { printQuery } from "../query/print-query";
import type { FacetKey } from "./facts";
import { profileTest, type Selection, valuesOf } from "./selection";
import type { Tally } from "./tallies";

export interface FacetValue {
  value: string;
  /** The traces with this value among those that the other keys' terms allow. */
  count: number;
  selected: boolean;
  /** The query after a click on this value. */
  query: string;
}

export interface Facet {
  key: FacetKey;
  values: FacetValue[];
}

/** A value as it is first met, and the number of traces that have it, keyed by its folded form. */
export type ValueCounts = Map<string, { value: string; count: number }>;

const FACET_KEYS: FacetKey[] = [
  "code",
  "cause",
  "outcome",
  "recovered_by",
  "protocol_attempts",
  "repair_injected_sha256",
  "online_context_injected",
  "model",
  "mode",
  "source",
];

const MAX_FACET_VALUES = 100;

/** A key's own terms are left out of its counts, so that a facet still offers the alternatives to what is ticked. */
export function facetsOf(tallies: Tally[], filter: Filter, { facetTerms }: Selection): Facet[] {
  const tests = facetTerms.map((term) => ({ key: term.key, passes: profileTest(term) }));
  const counts = new Map(FACET_KEYS.map((key): [FacetKey, ValueCounts] => [key, new Map()]));
  for (const tally of tallies) {
    const missed = tests.filter(({ passes }) => !passes(tally.profile));
    for (const [key, values] of counts) {
      if (missed.every((test) => test.key === key)) addValues(values, tally, key);
    }
  }
  return [...counts].map(([key, values]) => ({ key, values: facetValues(key, values, filter) }));
}

export function countValues(tallies: Tally[], key: FacetKey): ValueCounts {
  const counts: ValueCounts = new Map();
  for (const tally of tallies) addValues(counts, tally, key);
  return counts;
}

export function commonestFirst(a: { value: string; count: number }, b: { value: string; count: number }): number {
  return b.count - a.count || (a.value < b.value ? -1 : 1);
}

function addValues(counts: ValueCounts, { profile, traces }: Tally, key: FacetKey): void {
  let index = 0;
  for (const folded of valuesOf(profile.folded, key)) {
    const counted = counts.get(folded);
    if (counted) counted.count += traces;
    else counts.set(folded, { value: profile.facts[key]?.[index] ?? folded, count: traces });
    index++;
  }
}

function facetValues(key: FacetKey, counts: ValueCounts, filter: Filter): FacetValue[] {
  const isEditCode = ({ value }: { value: string }): number => Number(key === "code" && value.startsWith("ERR_EDIT_"));
  const found = [...counts.values()].sort((a, b) => isEditCode(b) - isEditCode(a) || commonestFirst(a, b));
  const shown = found.filter(({ value }, place) => place < MAX_FACET_VALUES || isSelected(filter, key, value));
  // A ticked value that no trace has must stay in view, or it could not be unticked.
  const named = filter.flatMap((term) => (term.key === key && !term.negated ? term.values : []));
  const unmet = new Map(
    named.filter(({ prefix }) => !prefix).map(({ text }) => [fold(text), { value: text, count: 0 }]),
  );
  for (const [folded, entry] of unmet) if (!counts.has(folded)) shown.push(entry);
  return shown.map(({ value, count }) => ({
    value,
    count,
    selected: isSelected(filter, key, value),
    query: printQuery(toggleValue(filter, key, value)),
  }));
}
