// What to offer in place of a query that finds nothing, or only some of what it seems to mean.
import sql, { join, raw, type Sql } from "sql-template-tag";
import { anyValueOf, type Filter, foldCase, type Term, termOf, withoutKeys } from "../../query/filter";
import { isFlag, isQueryKey, isTimeKey, KEY_NAMES, type QueryKey } from "../../query/keys";
import { parseQuery } from "../../query/parse-query";
import { printQuery } from "../../query/print-query";
import { tokenize } from "../../query/tokenize";
import type { Workspace } from "../../workspace/workspace";
import { isLookupKey } from "../facts";
import type { Figure } from "./figures";
import { type IndexReader, readIndex, selectRows } from "./read-index";
import { listTraces } from "./search-traces";
import { asksForExperiment } from "./selection";

export interface Offer extends Figure {
  /** A term was read another way; the period was lifted; or a term was left out. */
  change: "reading" | "period" | "term";
}

/** Each term costs a few searches. */
const MAX_TERMS = 8;
const MAX_VALUES = 10;
const START_OF_AN_ID = /^(online_)?[0-9a-f]{6}[0-9a-f-]*$/i;

/** The nearest query that finds more than the `total` of this one, or null. */
export async function offerQuery(ws: Workspace, filter: Filter, total = 0): Promise<Offer | null> {
  if (filter.length > MAX_TERMS) return null;
  const countOf = async (terms: Filter): Promise<number> => {
    const found = await listTraces(ws, terms, { limit: 0 });
    return found.ok ? found.value.total : 0;
  };
  if (total > 0) {
    const meant = await readIndex(ws, async (reader) => filter.map((term) => codesNamedBy(reader, term) ?? term));
    const count = meant.ok && meant.value.some((term) => !filter.includes(term)) ? await countOf(meant.value) : 0;
    return meant.ok && count > total ? { count, query: printQuery(meant.value), change: "reading" } : null;
  }
  const scope = filter.some(asksForExperiment) ? [anyValueOf("experiment")] : [];

  // Of each term's readings, as typed or another way, those that find something by themselves.
  const live: Term[][] = [];
  for (const term of filter) {
    const others = await readIndex(ws, (reader) => alternativesOf(reader, term));
    const found: Term[] = [];
    for (const each of [term, ...(others.ok ? others.value : [])]) {
      if (found.length < 3 && (await countOf([each, ...scope])) > 0) found.push(each);
    }
    live.push(found);
  }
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
    const count = isEverything && change === "term" ? 0 : await countOf(candidate);
    if (count > 0) return { count, query: printQuery(candidate), change };
  }
  return null;
}

/** `AMBIGUOUS` finds the traces whose messages quote the code, and not all that met it. Plain `file` means no code. */
function codesNamedBy(reader: IndexReader, { key, values, negated }: Term): Term | undefined {
  if (key !== "text" || negated) return undefined;
  const texts = values.map(({ text }) => text);
  const endsCode = (text: string): boolean =>
    reader.profiles.valuesOf("code").some((code) => foldCase(code).endsWith(`_${foldCase(text)}`));
  const areCodes = texts.every((text) => /^[A-Z_\d]{3,}$/.test(text) || endsCode(text));
  return areCodes ? knownValues(reader, ["code"], texts).at(-1) : undefined;
}

function changeBetween(typed: Filter, offered: Filter): Offer["change"] {
  if (offered.some((term) => !typed.includes(term))) return "reading";
  return typed.every((term) => offered.includes(term) || isTimeKey(term.key)) ? "period" : "term";
}

/** What else a term may have meant, likeliest first. */
async function alternativesOf(reader: IndexReader, term: Term): Promise<Term[]> {
  const { key, values, negated } = term;
  if (negated || isTimeKey(key)) return [];
  const texts = values.map(({ text }) => text);
  const asPrefixes = (of: QueryKey): Term => ({
    key: of,
    values: texts.map((text) => ({ text, prefix: true })),
    negated,
  });
  if (key !== "text") {
    if (isLookupKey(key)) return [asPrefixes(key), ...(await lookedUp(reader, key, texts))];
    return [...knownValues(reader, [key], texts), ...knownValues(reader, KEY_NAMES, texts)];
  }

  const [first = ""] = texts;
  const respelled = parseQuery(printQuery([term]).replace("=", ":"));
  const keyed = first.includes("=") && respelled.ok ? respelled.value.find((each) => each.key !== "text") : undefined;
  if (keyed) return [keyed, ...(await alternativesOf(reader, keyed))];
  const name = foldCase(first);
  return [
    ...(isQueryKey(name) ? [isFlag(name) ? termOf(name, "true") : anyValueOf(name)] : []),
    ...(texts.every((text) => START_OF_AN_ID.test(text)) ? [asPrefixes("id"), asPrefixes("session")] : []),
    ...knownValues(reader, KEY_NAMES, texts),
    ...(await lookedUp(reader, "label", texts)),
  ];
}

/** For each key, the values that are one of the texts; after all of those, the values that hold one. */
function knownValues({ profiles }: IndexReader, keys: QueryKey[], texts: string[]): Term[] {
  const plain = (text: string): string => tokenize(text).join(" ");
  const wanted = texts.map(plain).filter((text) => text !== "");
  const termsWhere = (fits: (value: string) => boolean): Term[] =>
    keys.flatMap((key) => {
      const found = isFlag(key) ? [] : profiles.valuesOf(key).filter((value) => fits(plain(value)));
      return found.length > 0 ? termOf(key, ...found.sort().slice(0, MAX_VALUES)) : [];
    });
  return [
    ...termsWhere((value) => wanted.includes(value)),
    ...termsWhere((value) => wanted.some((text) => value.includes(text))),
  ];
}

/** The values that end in one of the texts, as a path does in its file's name; then those that hold one. */
async function lookedUp(reader: IndexReader, key: QueryKey, texts: string[]): Promise<Term[]> {
  const parts = texts.map((text) => foldCase(text).replace(/^(\.\/|[*/])+|=$/g, ""));
  const tests = [
    (part: string): Sql => sql`substr(value, -length(${part}) - 1) = ${key === "label" ? `=${part}` : `/${part}`}`,
    (part: string): Sql => sql`instr(value, ${part})`,
  ];
  const terms: Term[] = [];
  for (const test of tests) {
    const matching = sql`SELECT coalesce(min(written), value) AS shown FROM trace_terms
      WHERE key = ${key} AND (${join([raw("0"), ...parts.map(test)], " OR ")})
      GROUP BY value ORDER BY value LIMIT ${raw(String(MAX_VALUES))}`;
    const found = await selectRows<[string]>(reader, "shown", matching);
    if (found.length > 0) terms.push(termOf(key, ...found.flat()));
  }
  return terms;
}
