import { type Filter, fold, matchesValue, type Term, type Value } from "../query/filter";
import { fixedValuesOf, isTimeKey } from "../query/keys";
import { type TimeRange, timeRangeOf } from "../query/time-range";
import { wordsOf } from "../query/words";
import { type FacetKey, isLookupKey } from "./facts";
import { Prisma } from "./generated/client";
import type { TermKey } from "./index-entry";
import type { Profile, Sql } from "./read-index";

export interface FacetTerm extends Term {
  key: FacetKey;
}

/** A filter, split by what answers each part of it. */
export interface Selection {
  /** Judged on profiles, in memory. */
  facetTerms: FacetTerm[];
  /** Queries for the rows that a trace must be among, and for those that it must not. */
  required: Sql[];
  excluded: Sql[];
  range: TimeRange;
}

const NO_VALUES: string[] = [];
const FALSE = ["false"];
/** Sorts after every character that can follow a prefix. */
const LAST_CHARACTER = "\u{10ffff}";

/** `goldens` is keyed by the digest of each golden's input log. */
export function selectionOf(filter: Filter, now: number, goldens: Map<string, string>): Selection {
  const selection: Selection = { facetTerms: [], required: [], excluded: [], range: timeRangeOf(filter, now) };
  const add = (rows: Sql, negated: boolean): void => {
    (negated ? selection.excluded : selection.required).push(rows);
  };
  for (const term of filter) {
    const { key, values, negated } = term;
    if (isTimeKey(key)) continue;
    if (key === "text") add(rowsWithWords(values), negated);
    else if (key === "golden") {
      const [withGolden, without] = [holds(term, ["true"]), holds(term, FALSE)];
      if (withGolden !== without) add(rowsWithDigests([...goldens.keys()]), without);
      else if (!withGolden) add(rowsWithDigests([]), false);
    } else if (isLookupKey(key)) add(rowsWithValues(key, values), negated);
    else selection.facetTerms.push({ key, values, negated });
  }
  return selection;
}

/** A profile's values for a key, with a flag that is not set spelled out as `false`. */
export function valuesOf(facts: Profile["facts"], key: FacetKey): string[] {
  return facts[key] ?? (fixedValuesOf(key)?.[0] === "true" ? FALSE : NO_VALUES);
}

/** A test of profiles against one term. Profiles share most of their values, so each value is judged once. */
export function profileTest({ key, values, negated }: FacetTerm): (profile: Profile) => boolean {
  const verdicts = new Map<string, boolean>();
  const isNamed = (folded: string): boolean => {
    const verdict = verdicts.get(folded) ?? values.some((value) => matchesValue(value, folded));
    verdicts.set(folded, verdict);
    return verdict;
  };
  return (profile) => valuesOf(profile.folded, key).some(isNamed) !== negated;
}

export function matchingProfiles(profiles: Profile[], { facetTerms }: Selection): Profile[] {
  return facetTerms.reduce((left, term) => left.filter(profileTest(term)), profiles);
}

/**
 * SQL for the group, from 1 to 9, that a row's profile is in; 0 for a profile in none. It reads one byte of a table
 * passed as a parameter, which is much faster than `IN` with thousands of ids.
 */
export function groupOfRow(members: Profile[], groupOf: (profile: Profile) => number = () => 1): Sql {
  const table = new Uint8Array(members.at(-1)?.id ?? 1).fill(0x30);
  for (const profile of members) table[profile.id - 1] = 0x30 + groupOf(profile);
  return Prisma.sql`CAST(substr(${table}, profile_id, 1) AS INTEGER)`;
}

/** The right side of an `IN`, for any number of values. */
export function listed(values: (string | number)[]): Sql {
  return Prisma.sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;
}

/** A condition on a column of times. */
export function inRange(column: string, { from, to }: TimeRange): Sql {
  const bounds = [from === null ? [] : `${column} >= ${from}`, to === null ? [] : `${column} < ${to}`].flat();
  return Prisma.raw(bounds.join(" AND ") || "1");
}

/** The condition that the lookups put on a row of `traces`. */
export function lookupCondition({ required, excluded }: Selection): Sql {
  const conditions = [
    ...required.map((rows) => Prisma.sql`id IN (${rows})`),
    ...excluded.map((rows) => Prisma.sql`id NOT IN (${rows})`),
  ];
  return conditions.length === 0 ? Prisma.raw("1") : Prisma.join(conditions, " AND ");
}

/** The condition on `trace_terms` for one value of a key. */
export function termCondition(key: TermKey, value: Value): Sql {
  return Prisma.sql`key = ${key} AND ${columnMatches("value", value)}`;
}

function columnMatches(name: string, { text, prefix }: Value): Sql {
  const [column, value] = [Prisma.raw(name), fold(text)];
  return prefix
    ? Prisma.sql`${column} BETWEEN ${value} AND ${value + LAST_CHARACTER}`
    : Prisma.sql`${column} = ${value}`;
}

function holds({ values, negated }: Term, own: string[]): boolean {
  return own.some((text) => values.some((value) => matchesValue(value, text))) !== negated;
}

function rowsWithValues(key: TermKey, values: Value[]): Sql {
  const each = values.map((value) => Prisma.sql`SELECT trace FROM trace_terms WHERE ${termCondition(key, value)}`);
  if (key === "id") {
    const named = Prisma.join(
      values.map((value) => columnMatches("trace_id", value)),
      " OR ",
    );
    each.push(Prisma.sql`SELECT id FROM traces WHERE ${named}`);
  }
  return Prisma.join(each, " UNION ALL ");
}

function rowsWithDigests(digests: string[]): Sql {
  return Prisma.sql`SELECT id FROM traces WHERE input_digest IN ${listed(digests)}`;
}

/** Words hold only letters, digits and marks, so nothing in them is syntax to the full-text search. */
function rowsWithWords(values: Value[]): Sql {
  const phrases = values.map(({ text }) => `"${wordsOf(text).join(" ")}" *`);
  return Prisma.sql`SELECT rowid FROM trace_words WHERE trace_words MATCH ${phrases.join(" OR ")}`;
}
