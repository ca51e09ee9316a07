import { asksForExperiment, type Filter, facetNameOf, foldCase, isOfFacet, isSelected } from "../../query/filter";
import type { FacetKey } from "../facts";
import type { Search } from "./search";
import type { TraceSet, ValueCount } from "./trace-set";

export interface Facet {
  /** The key or, for one key of a label, `label:env`. */
  name: string;
  key: FacetKey | "label";
  /** Each with the number of its traces among those that the other facets' terms allow. */
  values: ValueCount[];
}

/** In the order shown. */
const FACET_KEYS: Facet["key"][] = [
  "experiment",
  "variant",
  "code",
  "cause",
  "resolution",
  "repair_injected_sha256",
  "online_context_injected",
  "model",
  "outcome",
  "origin",
  "damage",
  "mended",
  "label",
  "protocol_attempts",
  "recovered_by",
  "mode",
  "source",
  "file_text",
];

/** Only the traces of our own protocols can have these. */
const PROTOCOL_KEYS: Facet["key"][] = [
  "repair_injected_sha256",
  "online_context_injected",
  "protocol_attempts",
  "recovered_by",
];

const MAX_FACET_VALUES = 100;

/**
 * A facet's own terms are left out of its counts, so that it still offers the alternatives to what is ticked. One
 * that offers no choice comes after those that do.
 */
export function facetsOf(search: Search, found: TraceSet): Facet[] {
  const { filter } = found;
  const allowedBesides = (name: string): TraceSet => {
    const others = filter.filter((term) => !isOfFacet(term, name));
    // An experiment's facet still offers the other experiments.
    return others.length === filter.length ? found : search.find(others, filter.some(asksForExperiment));
  };
  const { protocols } = found.applies();
  const facets = FACET_KEYS.flatMap((key) => {
    if (key === "label") return labelFacets(search, found, allowedBesides);
    if (!protocols && PROTOCOL_KEYS.includes(key) && !filter.some((term) => term.key === key)) return [];
    return { name: key, key, values: allowedBesides(key).values(key) };
  }).map((facet) => ({ ...facet, values: offeredValues(facet, filter) }));
  const offersNoChoice = ({ name, values }: Facet): number =>
    Number(values.length < 2 && !filter.some((term) => isOfFacet(term, name)));
  return facets.sort((a, b) => offersNoChoice(a) - offersNoChoice(b));
}

function labelFacets({ loaded }: Search, found: TraceSet, allowedBesides: (name: string) => TraceSet): Facet[] {
  const nameOf = (text: string): string => facetNameOf("label", { text, prefix: false });
  const offered = new Set(loaded.facetLabels().map(({ written }) => written));
  const underFilter = offered.size > 0 ? found.labels() : [];
  return [...new Set([...offered].map(foldCase).sort().map(nameOf))].map((name) => {
    const allowed = allowedBesides(name);
    const counts = allowed === found ? underFilter : allowed.labels();
    return { name, key: "label", values: counts.filter(({ value }) => offered.has(value) && nameOf(value) === name) };
  });
}

function offeredValues({ name, key, values }: Facet, filter: Filter): ValueCount[] {
  const isEditCode = ({ value }: ValueCount): number => Number(key === "code" && value.startsWith("ERR_EDIT_"));
  const found = values.toSorted((a, b) => isEditCode(b) - isEditCode(a));
  const shown = found.filter(({ value }, place) => place < MAX_FACET_VALUES || isSelected(filter, key, value));
  // A ticked value that no trace has must stay in view, or it could not be unticked.
  const named = filter.flatMap((term) => (isOfFacet(term, name) && !term.negated ? term.values : []));
  for (const { text, prefix } of named) {
    if (!prefix && !shown.some(({ value }) => foldCase(value) === foldCase(text)))
      shown.push({ value: text, count: 0 });
  }
  return shown;
}
