import { type Filter, facetNameOf, foldCase, isOfFacet, isSelected } from "../../query/filter";
import { facetLabels } from "../counted-labels";
import type { FacetKey } from "../facts";
import type { ValueCount } from "./profiles";
import { type IndexReader, prismaOf } from "./read-index";
import { NO_EXPERIMENT, type Selection } from "./selection";
import { type Tally, tallyByLabel } from "./tallies";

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
export async function facetsOf(
  reader: IndexReader,
  tally: Tally,
  filter: Filter,
  select: (filter: Filter) => Selection,
  hasProtocols: boolean,
): Promise<Facet[]> {
  const { profiles } = reader;
  const { facetTerms } = select(filter);
  const labels = await labelFacets(reader, filter, select);
  const facets = FACET_KEYS.flatMap((key) => {
    if (key === "label") return labels;
    if (!hasProtocols && PROTOCOL_KEYS.includes(key) && !filter.some((term) => term.key === key)) return [];
    const allowed = profiles.matching(facetTerms.filter((term) => term.key !== key || term === NO_EXPERIMENT));
    return { name: key, key, values: profiles.countValues(key, allowed, tally.traces) };
  }).map((facet) => ({ ...facet, values: offeredValues(facet, filter) }));
  const offersNoChoice = ({ name, values }: Facet): number =>
    Number(values.length < 2 && !filter.some((term) => isOfFacet(term, name)));
  return facets.sort((a, b) => offersNoChoice(a) - offersNoChoice(b));
}

async function labelFacets(
  reader: IndexReader,
  filter: Filter,
  select: (filter: Filter) => Selection,
): Promise<Facet[]> {
  const db = await prismaOf(reader);
  const counted = new Map((await db.countedLabel.findMany()).map(({ label, written }) => [label, written]));
  const labels = facetLabels([...counted.keys()]);
  if (labels.length === 0) return [];
  const nameOf = (text: string): string => facetNameOf("label", { text, prefix: false });
  const underFilter = await tallyByLabel(reader, select(filter), labels);
  const facets: Facet[] = [];
  for (const name of new Set(labels.map(nameOf))) {
    const own = labels.filter((label) => nameOf(label) === name);
    const others = filter.filter((term) => !isOfFacet(term, name));
    const counts = others.length === filter.length ? underFilter : await tallyByLabel(reader, select(others), own);
    const values = own.map((label) => ({ value: counted.get(label) ?? label, count: counts.get(label) ?? 0 }));
    facets.push({
      name,
      key: "label",
      values: values.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count),
    });
  }
  return facets;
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
