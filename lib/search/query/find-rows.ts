import { Prisma } from "../generated/client";
import { membersOf, type ProfileSet, type Profiles } from "./profiles";
import { type IndexReader, type Sql, selectRows } from "./read-index";
import { inRange, isMarked, listed, lookupCondition, NO_EXPERIMENT, type Selection, termCondition } from "./selection";

/** A trace's place in a list, newest first. */
export type Position = [createdAt: number, row: number];

/** The next `limit` traces of a selection after a position. Takes the same time on the last page as on the first. */
export async function findRows(
  reader: IndexReader,
  selection: Selection,
  after: Position | null,
  limit: number,
): Promise<Position[]> {
  const members = reader.profiles.matching(selection.facetTerms);
  if (!members.includes(1)) return [];
  const time = selection.required.length > 0 ? "+created_at" : "created_at";
  const past = after ? `${time} <= ${after[0]} AND (${time} < ${after[0]} OR id < ${after[1]})` : "1";
  return selectRows<Position>(
    reader.db,
    "created_at, id",
    Prisma.sql`
      SELECT created_at, id FROM (${candidates(selection, reader.profiles, members)})
      WHERE ${inRange(time, selection.range)} AND ${Prisma.raw(past)} AND ${lookupCondition(selection)}
      ORDER BY ${Prisma.raw(time)} DESC, id DESC LIMIT ${Prisma.raw(String(limit))}`,
  );
}

/** The traces that the facet terms allow, by way of the index that reaches the newest of them soonest. */
function candidates({ facetTerms, required }: Selection, profiles: Profiles, members: ProfileSet): Sql {
  const traces = (where: Sql): Sql => Prisma.sql`SELECT created_at, id FROM traces WHERE ${where}`;
  const [term, otherTerm] = facetTerms.filter((each) => each !== NO_EXPERIMENT);
  if (!term || required.length > 0) return traces(isMarked(members));

  // One click on a facet: its own index has just these traces, in the order of time.
  const { key, values, negated } = term;
  const [value, otherValue] = values;
  if (!otherTerm && key === "protocol_attempts") {
    const chains = new Set(membersOf(members).map((id) => profiles.factsOf(id).protocol_attempts?.join(",") ?? ""));
    return traces(Prisma.sql`protocol_attempts IN ${listed([...chains])} AND ${isMarked(members)}`);
  }
  if (!otherTerm && (key === "repair_injected_sha256" || key === "online_context_injected")) {
    const flags = new Set(membersOf(members).map((id) => (profiles.factsOf(id)[key] ? 1 : 0)));
    return traces(Prisma.sql`${Prisma.raw(`${key} IN (${[...flags]})`)} AND ${isMarked(members)}`);
  }
  if (!otherTerm && (key === "code" || key === "cause") && value && !value.prefix && !otherValue && !negated) {
    return Prisma.sql`
      SELECT created_at, trace AS id FROM trace_terms WHERE ${termCondition(key, value)} AND NOT in_experiment`;
  }
  // SQLite reads each profile's newest traces, and leaves it as soon as one is too old for the page.
  return traces(Prisma.sql`profile_id IN ${listed(membersOf(members))}`);
}
