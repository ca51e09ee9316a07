import sql, { join, raw, type Sql } from "sql-template-tag";
import { goldenDigests } from "../../goldens/golden-digests";
import { anyValueOf, type Filter, foldCase, matchesValue, type Term, type Value } from "../../query/filter";
import { isTimeKey } from "../../query/keys";
import { type TimeRange, timeRangeOf } from "../../query/time-range";
import { tokenize } from "../../query/tokenize";
import { listTriage, type Triage } from "../../traces/triage";
import type { Workspace } from "../../workspace/workspace";
import { isLookupKey } from "../facts";
import type { TermKey } from "../indexer/index-entry";
import type { FacetTerm, Profiles } from "./profiles";

/** A filter, split by what answers each part of it. */
export interface Selection {
  /** Judged on profiles, in memory. */
  facetTerms: FacetTerm[];
  /** Queries for the rows that a trace must be among, and for those that it must not. */
  required: Sql[];
  excluded: Sql[];
  range: TimeRange;
}

export const EVERYTHING: Selection = { facetTerms: [], required: [], excluded: [], range: { from: null, to: null } };

/** Sorts after every character that can follow a prefix. */
export const LAST_CHARACTER = "\u{10ffff}";

/** Joins every query that does not ask for an experiment, whose results would drown the real runs in each figure. */
export const NO_EXPERIMENT: FacetTerm = { ...anyValueOf("experiment"), negated: true };

export function asksForExperiment({ key, negated }: Term): boolean {
  return (key === "experiment" || key === "variant") && !negated;
}

/** What people have added to traces. There is little of it, so it is read from its files for each query, and is never behind. */
export interface Annotations {
  /** A golden's path, by the digest of its input log. */
  goldens: Map<string, string>;
  /** By trace id. */
  triage: Map<string, Triage>;
}

export function annotationsOf(ws: Workspace): Annotations {
  return { goldens: goldenDigests(ws), triage: listTriage(ws) };
}

export function selectionOf(filter: Filter, now: number, { goldens, triage }: Annotations): Selection {
  const selection: Selection = { facetTerms: [], required: [], excluded: [], range: timeRangeOf(filter, now) };
  const add = (rows: Sql, negated: boolean): void => {
    (negated ? selection.excluded : selection.required).push(rows);
  };
  /** `rows` are those for which the flag is true. */
  const addFlag = (term: Term, rows: Sql): void => {
    const [wantsTrue, wantsFalse] = [holds(term, "true"), holds(term, "false")];
    if (wantsTrue !== wantsFalse) add(rows, wantsFalse);
    else if (!wantsTrue) add(rowsWithIds([]), false);
  };
  const idsWhere = (test: (each: Triage) => boolean): string[] =>
    [...triage].flatMap(([id, each]) => (test(each) ? id : []));
  const noted = (values: Value[]): string[] => idsWhere(({ note }) => note !== "" && hasWords(note, values));
  for (const term of filter) {
    const { key, values, negated } = term;
    if (isTimeKey(key)) continue;
    if (key === "text") add(rowsWithWords(values, noted(values)), negated);
    else if (key === "note") add(rowsWithIds(noted(values)), negated);
    else if (key === "reviewed") addFlag(term, rowsWithIds(idsWhere(({ reviewed }) => reviewed)));
    else if (key === "golden") addFlag(term, rowsWithDigests([...goldens.keys()]));
    else if (isLookupKey(key)) add(rowsWithValues(key, values), negated);
    else selection.facetTerms.push({ key, values, negated });
  }
  if (!filter.some(asksForExperiment)) selection.facetTerms.push(NO_EXPERIMENT);
  return selection;
}

/**
 * SQL for whether a row's profile is marked so in a table of one byte a profile. Reading that byte is much faster than
 * `IN` with thousands of ids.
 */
export function inMask(mask: Uint8Array, mark = 1): Sql {
  return sql`substr(${mask}, profile_id + 1, 1) = ${raw(`x'0${mark}'`)}`;
}

/** The right side of an `IN`, for any number of values. */
export function sqlList(values: (string | number)[]): Sql {
  return sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;
}

/** A condition on a column of times. */
export function inRange(column: string, { from, to }: TimeRange): Sql {
  const bounds = [from === null ? [] : `${column} >= ${from}`, to === null ? [] : `${column} < ${to}`].flat();
  return raw(bounds.join(" AND ") || "1");
}

/** Lookups cost in proportion to what they match. Without them, sums and indexes answer at any size. */
export function hasLookups({ required, excluded }: Selection): boolean {
  return required.length + excluded.length > 0;
}

/** The condition that the lookups put on a row of `traces`. */
export function lookupCondition({ required, excluded }: Selection): Sql {
  const conditions = [
    ...required.map((rows) => sql`id IN (${rows})`),
    ...excluded.map((rows) => sql`id NOT IN (${rows})`),
  ];
  return conditions.length === 0 ? raw("1") : join(conditions, " AND ");
}

/** The whole selection, as a condition on a row of `traces`. */
export function selectedCondition(selection: Selection, profiles: Profiles): Sql {
  const isMember = inMask(profiles.matching(selection.facetTerms));
  return sql`${isMember} AND ${inRange("+created_at", selection.range)} AND ${lookupCondition(selection)}`;
}

/** The condition on `trace_terms` for one value of a key. */
export function termCondition(key: TermKey, value: Value): Sql {
  return sql`key = ${key} AND ${columnMatches("value", value)}`;
}

function columnMatches(name: string, { text, prefix }: Value): Sql {
  const [column, value] = [raw(name), foldCase(text)];
  return prefix ? sql`${column} BETWEEN ${value} AND ${value + LAST_CHARACTER}` : sql`${column} = ${value}`;
}

function holds({ values, negated }: Term, own: string): boolean {
  return values.some((value) => matchesValue(value, own)) !== negated;
}

/** By the starts of words, as the full-text search judges. */
export function hasWords(text: string, phrases: Value[]): boolean {
  const spaced = (words: string): string => ` ${tokenize(words).join(" ")}`;
  return phrases.some((phrase) => spaced(text).includes(spaced(phrase.text)));
}

function rowsWithIds(ids: string[]): Sql {
  return sql`SELECT id FROM traces WHERE trace_id IN ${sqlList(ids)}`;
}

function rowsWithValues(key: TermKey, values: Value[]): Sql {
  const each = values.map((value) => sql`SELECT trace FROM trace_terms WHERE ${termCondition(key, value)}`);
  if (key === "id") {
    const named = join(
      values.map((value) => columnMatches("trace_id", value)),
      " OR ",
    );
    each.push(sql`SELECT id FROM traces WHERE ${named}`);
  }
  return join(each, " UNION ALL ");
}

function rowsWithDigests(digests: string[]): Sql {
  return sql`SELECT id FROM traces WHERE input_digest IN ${sqlList(digests)}`;
}

/** Words hold only letters, digits and marks, so nothing in them is syntax to the full-text search. */
function rowsWithWords(values: Value[], notedIds: string[]): Sql {
  const phrases = values.map(({ text }) => `"${tokenize(text).join(" ")}" *`);
  const rows = sql`SELECT rowid FROM trace_words WHERE trace_words MATCH ${phrases.join(" OR ")}`;
  return notedIds.length === 0 ? rows : sql`${rows} UNION ALL ${rowsWithIds(notedIds)}`;
}
