import sql, { join, type Sql } from "sql-template-tag";
import { goldenDigests } from "../../goldens/catalogue";
import { anyValueOf, asksForExperiment, type Filter, foldCase, matcherOf, not, type Term } from "../../query/filter";
import { isTimeKey } from "../../query/keys";
import { timeRangeOf } from "../../query/time-range";
import { hasWords, tokenize } from "../../query/tokenize";
import { listTriage, type Triage } from "../../traces/triage";
import type { Workspace } from "../../workspace/workspace";
import { isLookupKey } from "../facts";
import { selectAll, sqlList } from "../index-file";
import type { Group, LoadedTrace, LoadedTraces } from "./loaded-traces";
import { type FacetTerm, groupsOfTraces, groupsWhere, TraceSet } from "./trace-set";

type Test = (trace: LoadedTrace) => boolean;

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
    const holds = this.#testOf(term);
    const kept = groupsOfTraces(groups, (trace) => holds(trace) !== term.negated);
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

  /** Tells whether a trace has one of a term's values. */
  #testOf({ key, values }: Term): Test {
    const isNamed = matcherOf(...values);
    if (key === "id") return ({ trace_id }) => isNamed(foldCase(trace_id));
    if (key === "session") return ({ session_id }) => session_id !== null && isNamed(foldCase(session_id));
    if (key === "reviewed") return ({ trace_id }) => isNamed(String(this.triage.get(trace_id)?.reviewed ?? false));
    if (key === "golden") {
      const isPinned = this.#among(
        sql`SELECT id FROM traces WHERE input_digest IN ${sqlList([...this.goldens.keys()])}`,
      );
      return (trace) => isNamed(String(isPinned(trace)));
    }
    if (key === "note" || key === "text") {
      const ids = [...this.triage].flatMap(([id, { note }]) => (note !== "" && hasWords(note, values) ? id : []));
      const noted = sql`SELECT id FROM files WHERE trace_id IN ${sqlList(ids)}`;
      if (key === "note") return this.#among(noted);
      // Words hold only letters, digits and marks, so nothing in them is syntax to the full-text search.
      const phrases = values.map(({ text }) => `"${tokenize(text).join(" ")}" *`).join(" OR ");
      return this.#among(sql`${noted} UNION ALL SELECT rowid FROM trace_words WHERE trace_words MATCH ${phrases}`);
    }
    const lookups = values.map(({ text, prefix }) => {
      const [first, last] = [foldCase(text), foldCase(text) + (prefix ? LAST_CHARACTER : "")];
      return sql`SELECT trace AS id FROM trace_terms WHERE key = ${key} AND value BETWEEN ${first} AND ${last}`;
    });
    return this.#among(join(lookups, " UNION ALL "));
  }

  /** Tells whether a trace's row is among the ids that a query selects. */
  #among(rows: Sql): Test {
    const isFound = new Uint8Array(this.loaded.lastRow + 1);
    for (const row of this.select<number>("id", sql`(${rows})`)) isFound[row] = 1;
    return ({ row }) => isFound[row] === 1;
  }
}

function isFacetTerm(term: Term): term is FacetTerm {
  return term.key !== "text" && !isTimeKey(term.key) && !isLookupKey(term.key);
}
