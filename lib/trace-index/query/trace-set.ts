import { anyValueOf, type Filter, matcherOf, not, type Term, termOf } from "../../query/filter";
import { printQuery } from "../../query/print-query";
import { groupBy } from "../../statistics/verdict";
import type { Cost } from "../../story/episode";
import type { FacetKey } from "../facts";
import type { Fact, Group, LoadedTrace } from "./loaded-traces";

export interface FacetTerm extends Term {
  key: FacetKey;
}

/** A number of traces, and the query that lists exactly those. */
export interface Figure {
  count: number;
  query: string;
}

/** A figure with its denominator. */
export interface Rate extends Figure {
  of: Figure;
  /** From 0 to 1; null where the denominator is 0. */
  rate: number | null;
}

export interface ValueCount {
  value: string;
  count: number;
}

/** What any of some traces can have. A page leaves out the rest. */
export interface Applies {
  /** A protocol of ours, with its hashes. An agent's call has none. */
  protocols: boolean;
  /** A repair or a fallback, which needs a model to ask again. */
  repairs: boolean;
}

export const MET_ERROR = anyValueOf("code");
export const NOT_RUN = termOf("not_run", "true");

const SIGNS_OF_REPAIRS = [
  termOf("source", "session", "experiment", "papa-yu"),
  termOf("repair_attempted", "true"),
  termOf("protocol_fallback_attempted", "true"),
];

/** The traces that match a filter. Each figure is counted with the very terms that its query prints, so the two agree. */
export class TraceSet {
  constructor(
    readonly filter: Filter,
    readonly groups: Group[],
  ) {}

  get count(): number {
    return this.groups.reduce((count, { traces }) => count + traces.length, 0);
  }

  /** In no particular order. */
  traces(): LoadedTrace[] {
    const all: LoadedTrace[] = [];
    for (const { traces } of this.groups) for (const trace of traces) all.push(trace);
    return all;
  }

  /** The traces for which these terms hold too. */
  where(...terms: FacetTerm[]): TraceSet {
    return new TraceSet([...this.filter, ...terms], terms.reduce(groupsWhere, this.groups));
  }

  /** Without the calls that were turned down, which belong in no failure rate. Their term shows only if there are any. */
  thatRan(): TraceSet {
    return this.has(NOT_RUN) ? this.where(not(NOT_RUN)) : this;
  }

  has(term: FacetTerm): boolean {
    return this.where(term).count > 0;
  }

  applies(): Applies {
    const repairs = SIGNS_OF_REPAIRS.some((term) => this.has(term));
    return { repairs, protocols: repairs || this.has(anyValueOf("protocol_attempts")) };
  }

  figure(): Figure {
    return { count: this.count, query: printQuery(this.filter) };
  }

  rateOf(whole: TraceSet): Rate {
    const [part, of] = [this.figure(), whole.figure()];
    return { ...part, of, rate: of.count === 0 ? null : part.count / of.count };
  }

  /** The part for which these terms hold too. */
  share(...terms: FacetTerm[]): Rate {
    return this.where(...terms).rateOf(this);
  }

  /** The values of a key that these traces have, commonest first. */
  values(key: FacetKey): ValueCount[] {
    const counts = new Map<Fact, number>();
    for (const { profile, traces } of this.groups) {
      for (const fact of profile[key] ?? []) counts.set(fact, (counts.get(fact) ?? 0) + traces.length);
    }
    return commonestFirst(counts);
  }

  /** The same for the labels that may be facets. */
  labels(): ValueCount[] {
    const counts = new Map<Fact, number>();
    for (const { traces } of this.groups) {
      for (const { labels } of traces) for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
    }
    return commonestFirst(counts);
  }

  /** Their sessions, in no particular order. */
  sessions(): ValueCount[] {
    const bySession = groupBy(this.traces(), ({ session_id }) => session_id);
    return [...bySession].flatMap(([value, { length }]) => (value === null ? [] : { value, count: length }));
  }

  /** How many of these traces each independent unit has: their session, else their request, else the trace alone. */
  byUnit(): Map<string | number, number> {
    const counts = new Map<string | number, number>();
    for (const { session_id, request, row } of this.traces()) {
      const unit = session_id ?? request ?? row;
      counts.set(unit, (counts.get(unit) ?? 0) + 1);
    }
    return counts;
  }

  spent(): Cost {
    return { tokens: this.#sum("tokens"), cached_tokens: this.#sum("cached_tokens") };
  }

  /** The part of `spent` that went on failed attempts, and on runs that failed or were rolled back. */
  wasted(): Cost {
    return { tokens: this.#sum("wasted_tokens"), cached_tokens: this.#sum("wasted_cached_tokens") };
  }

  #sum(field: keyof LoadedTrace & `${string}tokens`): number {
    let sum = 0;
    for (const { traces } of this.groups) for (const trace of traces) sum += trace[field];
    return sum;
  }
}

export function groupsWhere(groups: Group[], { key, values, negated }: FacetTerm): Group[] {
  const isNamed = matcherOf(...values);
  return groups.filter(({ profile }) => (profile[key]?.some(({ folded }) => isNamed(folded)) ?? false) !== negated);
}

/** The groups with just the traces that pass a test. */
export function groupsOfTraces(groups: Group[], test: (trace: LoadedTrace) => boolean): Group[] {
  const narrowed = groups.map(({ profile, traces }) => ({ profile, traces: traces.filter(test) }));
  return narrowed.filter(({ traces }) => traces.length > 0);
}

function commonestFirst(counts: Map<Fact, number>): ValueCount[] {
  const values = Array.from(counts, ([{ written }, count]) => ({ value: written, count }));
  return values.sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1));
}
