// What to offer in place of a query that finds nothing, or only some of what it seems to mean.
import sql, { join, type Sql } from "sql-template-tag";
import {
  anyValueOf,
  asksForExperiment,
  type Filter,
  foldCase,
  type Term,
  termOf,
  withoutKeys,
} from "../../query/filter";
import { isFlag, isQueryKey, isTimeKey, KEY_NAMES, type QueryKey } from "../../query/keys";
import { parseQuery } from "../../query/parse-query";
import { printQuery } from "../../query/print-query";
import { tokenize } from "../../query/tokenize";
import type { Workspace } from "../../workspace/workspace";
import { type FacetKey, isLookupKey } from "../facts";
import { searchIndex } from "./read-index";
import type { Search } from "./search";
import type { Figure } from "./trace-set";

export interface Offer extends Figure {
  /** A term was read another way; the period was lifted; or a term was left out. */
  change: "reading" | "period" | "term";
}

/** Each term costs a few searches. */
const MAX_TERMS = 8;
const MAX_VALUES = 10;
const START_OF_AN_ID = /^(online_)?[0-9a-f]{6}[0-9a-f-]*$/i;

/** The nearest query that finds more than this one, or null. */
export async function offerQuery(ws: Workspace, filter: Filter, total = 0): Promise<Offer | null> {
  if (filter.length > MAX_TERMS) return null;
  const offer = await searchIndex(ws, (search) =>
    total > 0 ? widerReading(search, filter, total) : nearestQuery(search, filter),
  );
  return offer.ok ? offer.value : null;
}

function widerReading(search: Search, filter: Filter, total: number): Offer | null {
  const meant = filter.map((term) => codesNamedBy(search, term) ?? term);
  const found = meant.some((term) => !filter.includes(term)) ? search.find(meant).figure() : null;
  return found && found.count > total ? { ...found, change: "reading" } : null;
}

function nearestQuery(search: Search, filter: Filter): Offer | null {
  const scope = filter.some(asksForExperiment) ? [anyValueOf("experiment")] : [];
  // Of each term's readings, as typed or another way, the first that find something by themselves.
  const live = filter.map((term) =>
    [term, ...alternativesOf(search, term)].filter((each) => search.find([each, ...scope]).count > 0).slice(0, 3),
  );
  const meant = filter.map((term, index) => live[index]?.[0] ?? term);
  const candidates = [
    meant,
    ...live.flatMap((readings, index) => readings.slice(1).map((reading) => meant.with(index, reading))),
    withoutKeys(meant, "since", "until"),
    ...meant.map((_, index) => meant.toSpliced(index, 1)).reverse(),
  ];
  for (const candidate of candidates) {
    const isEverything = candidate.every(({ key }) => isTimeKey(key));
    const change = changeBetween(filter, candidate);
    const found = search.find(candidate).figure();
    if (found.count > 0 && !(isEverything && change === "term")) return { ...found, change };
  }
  return null;
}

/** `AMBIGUOUS` finds the traces whose messages quote the code, and not all that met it. Plain `file` means no code. */
function codesNamedBy(search: Search, { key, values, negated }: Term): Term | undefined {
  if (key !== "text" || negated) return undefined;
  const texts = values.map(({ text }) => text);
  const endsCode = (text: string): boolean =>
    valuesOf(search, "code").some((code) => foldCase(code).endsWith(`_${foldCase(text)}`));
  const areCodes = texts.every((text) => /^[A-Z_\d]{3,}$/.test(text) || endsCode(text));
  return areCodes ? knownValues(search, ["code"], texts).at(-1) : undefined;
}

function changeBetween(typed: Filter, offered: Filter): Offer["change"] {
  if (offered.some((term) => !typed.includes(term))) return "reading";
  return typed.every((term) => offered.includes(term) || isTimeKey(term.key)) ? "period" : "term";
}

/** What else a term may have meant, likeliest first. */
function alternativesOf(search: Search, term: Term): Term[] {
  const { key, values, negated } = term;
  if (negated || isTimeKey(key)) return [];
  const texts = values.map(({ text }) => text);
  const asPrefixes = (of: QueryKey): Term => ({
    key: of,
    values: texts.map((text) => ({ text, prefix: true })),
    negated,
  });
  if (key !== "text") {
    if (isLookupKey(key)) return [asPrefixes(key), ...lookedUp(search, key, texts)];
    return [...knownValues(search, [key], texts), ...knownValues(search, KEY_NAMES, texts)];
  }

  const [first = ""] = texts;
  const respelled = parseQuery(printQuery([term]).replace("=", ":"));
  const keyed = first.includes("=") && respelled.ok ? respelled.value.find((each) => each.key !== "text") : undefined;
  if (keyed) return [keyed, ...alternativesOf(search, keyed)];
  const name = foldCase(first);
  return [
    ...(isQueryKey(name) ? [isFlag(name) ? termOf(name, "true") : anyValueOf(name)] : []),
    ...(texts.every((text) => START_OF_AN_ID.test(text)) ? [asPrefixes("id"), asPrefixes("session")] : []),
    ...knownValues(search, KEY_NAMES, texts),
    ...lookedUp(search, "label", texts),
  ];
}

/** For each key, the values that are one of the texts; after all of those, the values that hold one. */
function knownValues(search: Search, keys: QueryKey[], texts: string[]): Term[] {
  const plain = (text: string): string => tokenize(text).join(" ");
  const wanted = texts.map(plain).filter((text) => text !== "");
  const termsWhere = (fits: (value: string) => boolean): Term[] =>
    keys.flatMap((key) => {
      const found = isFlag(key) ? [] : valuesOf(search, key).filter((value) => fits(plain(value)));
      return found.length > 0 ? termOf(key, ...found.sort().slice(0, MAX_VALUES)) : [];
    });
  return [
    ...termsWhere((value) => wanted.includes(value)),
    ...termsWhere((value) => wanted.some((text) => value.includes(text))),
  ];
}

/** The values that end in one of the texts, as a path does in its file's name; then those that hold one. */
function lookedUp(search: Search, key: QueryKey, texts: string[]): Term[] {
  const parts = texts.map((text) => foldCase(text).replace(/^(\.\/|[*/])+|=$/g, ""));
  const tests = [
    (part: string): Sql => sql`substr(value, -length(${part}) - 1) = ${key === "label" ? `=${part}` : `/${part}`}`,
    (part: string): Sql => sql`instr(value, ${part})`,
  ];
  return tests.flatMap((test) => {
    const found = search.select<string>(
      "shown",
      sql`(SELECT coalesce(min(written), value) AS shown FROM trace_terms
        WHERE key = ${key} AND (${join(parts.map(test), " OR ")}) GROUP BY value ORDER BY value LIMIT ${MAX_VALUES})`,
    );
    return found.length > 0 ? termOf(key, ...found) : [];
  });
}

/** Every value that a trace has for a key; none if the key is no facet. */
function valuesOf(search: Search, key: QueryKey): string[] {
  return search
    .find([], true)
    .values(key as FacetKey)
    .map(({ value }) => value);
}
