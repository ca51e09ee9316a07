import sql, { join, raw, type Sql } from "sql-template-tag";
import { goldenDigests } from "../../goldens/golden-digests";
import {
  anyValueOf,
  asksForExperiment,
  type Filter,
  foldCase,
  matcherOf,
  not,
  type Term,
  type Value,
} from "../../query/filter";
import { isTimeKey } from "../../query/keys";
import { timeRangeOf } from "../../query/time-range";
import { hasWords, tokenize } from "../../query/tokenize";
import { listTriage, type Triage } from "../../traces/triage";
import type { Workspace } from "../../workspace/workspace";
import { isLookupKey } from "../facts";
import { selectAll, sqlList } from "../index-file";
import type { Group, LoadedTraces } from "./loaded-traces";
import { type FacetTerm, groupsOfTraces, groupsWhere, TraceSet } from "./trace-set";

/** Sorts after every character that can follow a prefix. */
export const LAST_CHARACTER = "\u{10ffff}";

/** Joins every query that does not ask for an experiment, whose results would drown the real runs in each figure. */
const NO_EXPERIMENT = not(anyValueOf("experiment"));

/** Answers filters at one moment. Facet keys are judged on profiles in memory, and all other keys are looked up. */
export class Search {
  /** By a filter's terms that are no facets. A page asks for many filters that differ in their facets alone. */
  readonly #narrowed = new Map<string, Group[]>();
  // There is little of what people add to traces. It is read from its files for each search, and so is never behind.
  #goldens?: Map<string, string>;
  #triage?: Map<string, Triage>;

  constructor(
    readonly ws: Workspace,
    readonly loaded: LoadedTraces,
    readonly now: number,
  ) {}

  /** The traces that match. `withExperiments` keeps the results of experiments, whether it asks for them or not. */
  find(filter: Filter, withExperiments = filter.some(asksForExperiment)): TraceSet {
    const others = filter.filter((term) => !isFacetTerm(term));
    const name = JSON.stringify(others);
    const narrowed = this.#narrowed.get(name) ?? this.#narrow(others);
    this.#narrowed.set(name, narrowed);
    const terms = [...filter.filter(isFacetTerm), ...(withExperiments ? [] : [NO_EXPERIMENT])];
    return new TraceSet(filter, terms.reduce(groupsWhere, narrowed));
  }

  /** Those of some traces for which a term holds that is neither a facet nor a time. */
  lookUp({ filter, groups }: TraceSet, term: Term): TraceSet {
    const isFound = new Uint8Array(this.loaded.lastRow + 1);
    for (const row of this.select<number>("id", sql`(${this.#rowsOf(term)})`)) isFound[row] = 1;
    const [ifFound, ifNot] = verdictsOf(term);
    const kept = groupsOfTraces(groups, ({ row }) => (isFound[row] ? ifFound : ifNot));
    return new TraceSet([...filter, term], kept);
  }

  select<Selected>(expression: string, from: Sql): Selected[] {
    return selectAll(this.loaded.db, expression, from);
  }

  /** A golden's path, by the digest of its input log. */
  get goldens(): Map<string, string> {
    this.#goldens ??= goldenDigests(this.ws);
    return this.#goldens;
  }

  get triage(): Map<string, Triage> {
    this.#triage ??= listTriage(this.ws);
    return this.#triage;
  }

  #narrow(terms: Filter): Group[] {
    const { from, to } = timeRangeOf(terms, this.now);
    const lookups = terms.filter(({ key }) => !isTimeKey(key));
    const { groups } = lookups.reduce((found, term) => this.lookUp(found, term), new TraceSet([], this.loaded.groups));
    if (from === null && to === null) return groups;
    return groupsOfTraces(groups, ({ created_at }) => created_at >= (from ?? 0) && created_at < (to ?? Infinity));
  }

  /** A query for the rows that have one of a term's values or, for a flag, of which it is true. */
  #rowsOf({ key, values }: Term): Sql {
    const triaged = (test: (triage: Triage) => boolean): Sql => {
      const ids = [...this.triage].flatMap(([id, triage]) => (test(triage) ? id : []));
      return sql`SELECT id FROM files WHERE trace_id IN ${sqlList(ids)}`;
    };
    const noted = (): Sql => triaged(({ note }) => note !== "" && hasWords(note, values));
    if (key === "note") return noted();
    if (key === "reviewed") return triaged(({ reviewed }) => reviewed);
    if (key === "golden") return sql`SELECT id FROM traces WHERE input_digest IN ${sqlList([...this.goldens.keys()])}`;
    if (key === "text") {
      // Words hold only letters, digits and marks, so nothing in them is syntax to the full-text search.
      const phrases = values.map(({ text }) => `"${tokenize(text).join(" ")}" *`).join(" OR ");
      return sql`${noted()} UNION ALL SELECT rowid FROM trace_words WHERE trace_words MATCH ${phrases}`;
    }
    const lookups = values.flatMap((value) => [
      sql`SELECT trace AS id FROM trace_terms WHERE key = ${key} AND ${columnMatches("value", value)}`,
      ...(key === "id" ? [sql`SELECT id FROM files WHERE ${columnMatches("trace_id", value)}`] : []),
    ]);
    return join(lookups, " UNION ALL ");
  }
}

function isFacetTerm(term: Term): term is FacetTerm {
  return term.key !== "text" && !isTimeKey(term.key) && !isLookupKey(term.key);
}

/** Whether a term holds for a trace that its lookup finds, and for one that it does not. */
function verdictsOf({ key, values, negated }: Term): [boolean, boolean] {
  const holds = (own: string): boolean => matcherOf(...values)(own) !== negated;
  return key === "reviewed" || key === "golden" ? [holds("true"), holds("false")] : [!negated, negated];
}

function columnMatches(name: string, { text, prefix }: Value): Sql {
  const [column, value] = [raw(name), foldCase(text)];
  return prefix ? sql`${column} BETWEEN ${value} AND ${value + LAST_CHARACTER}` : sql`${column} = ${value}`;
}
