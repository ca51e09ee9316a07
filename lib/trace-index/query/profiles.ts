import { foldCase, matchesValue, type Term } from "../../query/filter";
import { isFlag, KEY_NAMES } from "../../query/keys";
import type { FacetKey, Facts } from "../facts";

export interface FacetTerm extends Term {
  key: FacetKey;
}

/** A set of profiles: 1 at the id of each member. */
export type ProfileSet = Uint8Array;

export interface ValueCount {
  value: string;
  count: number;
}

/** A value as it was first met, and the profiles that have it. */
interface PostingList {
  value: string;
  ids: number[];
}

const FLAGS = KEY_NAMES.filter(isFlag);

/** The index's profiles, in memory and listed by value, so that judging a term or counting a facet is a short loop. */
export class Profiles {
  /** By id. Ids count from 1, with no gaps. */
  readonly #facts: Facts[] = [{}];
  readonly #postings = new Map<string, Map<string, PostingList>>();

  get lastId(): number {
    return this.#facts.length - 1;
  }

  /** Takes profiles in the order of their ids, and passes over one that it has already. */
  add(id: number, facts: Facts): void {
    if (id <= this.lastId) return;
    this.#facts[id] = facts;
    for (const key of FLAGS) if (!(key in facts)) this.#postingList(key, "false").ids.push(id);
    for (const [key, values] of Object.entries(facts)) {
      for (const value of values) this.#postingList(key, value).ids.push(id);
    }
  }

  factsOf(id: number): Facts {
    return this.#facts[id] ?? {};
  }

  /** Every value that a trace has had for this key. */
  valuesOf(key: string): string[] {
    return [...(this.#postings.get(key)?.values() ?? [])].map(({ value }) => value);
  }

  /** The profiles for which every term holds, out of `among` or out of all. */
  matching(terms: FacetTerm[], among?: ProfileSet): ProfileSet {
    const set = among?.slice() ?? new Uint8Array(this.lastId + 1).fill(1, 1);
    for (const { key, values, negated } of terms) {
      const named = new Uint8Array(set.length);
      for (const [folded, { ids }] of this.#postings.get(key) ?? []) {
        if (values.some((value) => matchesValue(value, folded))) for (const id of ids) named[id] = 1;
      }
      const unwanted = negated ? 1 : 0;
      for (let id = 0; id < set.length; id++) if (named[id] === unwanted) set[id] = 0;
    }
    return set;
  }

  /** The values of a key that the set's traces have, commonest first. `traces` is the number of them by profile. */
  countValues(key: FacetKey, set: ProfileSet, traces: Float64Array): ValueCount[] {
    const counts: ValueCount[] = [];
    for (const { value, ids } of this.#postings.get(key)?.values() ?? []) {
      let count = 0;
      for (const id of ids) if (set[id]) count += traces[id] ?? 0;
      if (count > 0) counts.push({ value, count });
    }
    return counts.sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1));
  }

  #postingList(key: string, value: string): PostingList {
    const ofKey = this.#postings.get(key) ?? new Map<string, PostingList>();
    const folded = foldCase(value);
    const list = ofKey.get(folded) ?? { value, ids: [] };
    if (list.ids.length === 0) this.#postings.set(key, ofKey.set(folded, list));
    return list;
  }
}

export function membersOf(set: ProfileSet): number[] {
  const ids: number[] = [];
  for (let id = 0; id < set.length; id++) if (set[id]) ids.push(id);
  return ids;
}

/** The sum, over the set, of numbers kept by profile. */
export function sumOver(set: ProfileSet, numbers: Float64Array): number {
  let sum = 0;
  for (let id = 0; id < set.length; id++) if (set[id]) sum += numbers[id] ?? 0;
  return sum;
}
