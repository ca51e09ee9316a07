import sql, { raw, type Sql } from "sql-template-tag";
import { foldCase } from "../../query/filter";
import type { SortOrder } from "../../query/sort-order";
import { membersOf, type ProfileSet, type Profiles } from "./profiles";
import { type IndexReader, selectRows } from "./read-index";
import {
  hasLookups,
  inMask,
  inRange,
  lookupCondition,
  NO_EXPERIMENT,
  type Selection,
  sqlList,
  termCondition,
} from "./selection";

/** A trace's place in a list. */
export type Position = [createdAt: number, row: number];

interface Cursor {
  order: SortOrder;
  after: Position | null;
  limit: number;
  /** Towards the start of the list. */
  backwards?: boolean;
}

/**
 * The next `limit` traces of a selection after a position. The last page takes as long as the first. In the order of
 * time, that is an index's walk; any other order looks at every trace.
 */
export async function findRows(
  reader: IndexReader,
  selection: Selection,
  { order, after, limit, backwards = false }: Cursor,
): Promise<Position[]> {
  const { profiles } = reader;
  const members = profiles.matching(selection.facetTerms);
  if (!members.includes(1)) return [];
  const isOldestFirst = order.key === "time" && order.direction === "asc";
  const [beyond, direction] = isOldestFirst === backwards ? ["<", "DESC"] : [">", "ASC"];
  const rank = rankOf(order, profiles);
  const time = rank || selection.required.length > 0 ? "+created_at" : "created_at";

  let rows = candidates(selection, profiles, members);
  let past = raw(
    after ? `${time} ${beyond}= ${after[0]} AND (${time} ${beyond} ${after[0]} OR id ${beyond} ${after[1]})` : "1",
  );
  if (rank) {
    const ranked = sql`SELECT ${rank} AS rank, created_at, id FROM traces`;
    rows = sql`${ranked} WHERE ${inMask(members)}`;
    if (after) past = sql`(rank, created_at, id) ${raw(beyond)} (${ranked} WHERE id = ${after[1]})`;
  }
  const columns = [...(rank ? ["rank"] : []), time, "id"].map((column) => `${column} ${direction}`);
  return selectRows<Position>(
    reader,
    "created_at, id",
    sql`
      SELECT created_at, id FROM (${rows})
      WHERE ${inRange(time, selection.range)} AND ${past} AND ${lookupCondition(selection)}
      ORDER BY ${raw(columns.join())} LIMIT ${raw(String(limit))}`,
    rank !== null || hasLookups(selection),
  );
}

/** SQL for a value that is greater the earlier a trace is listed; null where time alone decides. */
function rankOf({ key, direction }: SortOrder, profiles: Profiles): Sql | null {
  if (key === "time") return null;
  if (key === "tokens") return raw(direction === "desc" ? "tokens" : "-tokens");
  const ascending = profiles.valuesOf(key).map(foldCase).sort();
  const lastFirst = direction === "desc" ? ascending : ascending.reverse();
  const places = new Map(lastFirst.map((value, index) => [value, index + 1]));
  // Four bytes for each profile. One with no value keeps its zeros, and so comes last.
  const ranks = new DataView(new ArrayBuffer(4 * (profiles.lastId + 1)));
  for (let id = 1; id <= profiles.lastId; id++) {
    ranks.setUint32(4 * id, places.get(foldCase(profiles.factsOf(id)[key]?.[0] ?? "")) ?? 0);
  }
  return sql`substr(${new Uint8Array(ranks.buffer)}, 4 * profile_id + 1, 4)`;
}

/** The traces that the facet terms allow, by way of the index that reaches the newest of them soonest. */
function candidates({ facetTerms, required }: Selection, profiles: Profiles, members: ProfileSet): Sql {
  const traces = (where: Sql): Sql => sql`SELECT created_at, id FROM traces WHERE ${where}`;
  const [term, otherTerm] = facetTerms.filter((each) => each !== NO_EXPERIMENT);
  if (!term || required.length > 0) return traces(inMask(members));

  // One click on a facet: its own index has just these traces, in the order of time.
  const { key, values, negated } = term;
  const [value, otherValue] = values;
  if (!otherTerm && key === "protocol_attempts") {
    const chains = new Set(membersOf(members).map((id) => profiles.factsOf(id).protocol_attempts?.join(",") ?? ""));
    return traces(sql`protocol_attempts IN ${sqlList([...chains])} AND ${inMask(members)}`);
  }
  if (!otherTerm && (key === "repair_injected_sha256" || key === "online_context_injected")) {
    const flags = new Set(membersOf(members).map((id) => (profiles.factsOf(id)[key] ? 1 : 0)));
    return traces(sql`${raw(`${key} IN (${[...flags]})`)} AND ${inMask(members)}`);
  }
  if (!otherTerm && (key === "code" || key === "cause") && value && !value.prefix && !otherValue && !negated) {
    return sql`
      SELECT created_at, trace AS id FROM trace_terms WHERE ${termCondition(key, value)} AND NOT in_experiment`;
  }
  // SQLite reads each profile's newest traces, and leaves it as soon as one is too old for the page.
  return traces(sql`profile_id IN ${sqlList(membersOf(members))}`);
}
