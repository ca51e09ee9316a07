// Which labels are facets. Only those are summed in advance, so a label that is unique to each trace costs one lookup row.
import { foldCase } from "../query/filter";

const MAX_KEYS = 50;
const MAX_VALUES_OF_A_KEY = 50;

/** Those of the labels met that are to be counted from now on. A key gets one value too many, which shows that it is full. */
export function newlyCounted(counted: string[], met: string[]): string[] {
  const byKey = groupedByKey(counted);
  return met.filter((written) => {
    const label = foldCase(written);
    const values = byKey.get(keyOf(label)) ?? (byKey.size < MAX_KEYS ? new Set<string>() : null);
    if (!values || values.size > MAX_VALUES_OF_A_KEY || values.has(label)) return false;
    byKey.set(keyOf(label), values.add(label));
    return true;
  });
}

/** The counted labels whose keys have no value that is left uncounted. */
export function facetLabels(counted: string[]): string[] {
  return [...groupedByKey(counted).values()].flatMap((values) =>
    values.size > MAX_VALUES_OF_A_KEY ? [] : [...values],
  );
}

function groupedByKey(labels: string[]): Map<string, Set<string>> {
  const byKey = new Map<string, Set<string>>();
  for (const label of labels) byKey.set(keyOf(label), (byKey.get(keyOf(label)) ?? new Set<string>()).add(label));
  return byKey;
}

function keyOf(label: string): string {
  return label.slice(0, label.indexOf("="));
}
