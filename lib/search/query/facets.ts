import { type Filter, fold, isSelected, toggleValue } from "../../query/filter";
import { printQuery } from "../../query/print-query";
import type { FacetKey } from "../facts";
import type { Profiles, ValueCount } from "./profiles";
import { NO_EXPERIMENT, type Selection } from "./selection";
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

const FACET_KEYS: FacetKey[] = [
  "experiment",
  "variant",
  "code",
  "cause",
  "origin",
  "damage",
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
export function facetsOf(profiles: Profiles, tally: Tally, filter: Filter, { facetTerms }: Selection): Facet[] {
  return FACET_KEYS.map((key) => {
    const allowed = profiles.matching(facetTerms.filter((term) => term.key !== key || term === NO_EXPERIMENT));
    return { key, values: facetValues(key, profiles.countValues(key, allowed, tally.traces), filter) };
  });
}

function facetValues(key: FacetKey, counts: ValueCount[], filter: Filter): FacetValue[] {
  const isEditCode = ({ value }: ValueCount): number => Number(key === "code" && value.startsWith("ERR_EDIT_"));
  const found = counts.toSorted((a, b) => isEditCode(b) - isEditCode(a));
  const shown = found.filter(({ value }, place) => place < MAX_FACET_VALUES || isSelected(filter, key, value));
  // A ticked value that no trace has must stay in view, or it could not be unticked.
  const named = filter.flatMap((term) => (term.key === key && !term.negated ? term.values : []));
  for (const { text, prefix } of named) {
    if (!prefix && !shown.some(({ value }) => fold(value) === fold(text))) shown.push({ value: text, count: 0 });
  }
  return shown.map(({ value, count }) => ({
    value,
    count,
    selected: isSelected(filter, key, value),
    query: printQuery(toggleValue(filter, key, value)),
  }));
}
