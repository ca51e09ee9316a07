// A reader keeps a few numbers of every trace in memory, so that any total, facet or chart is a plain loop. That takes
// about 35 MB for 100,000 traces. Texts stay in SQLite, and only the rows that are shown are fetched.
import type Database from "libsql";
import sql, { raw } from "sql-template-tag";
import { foldCase } from "../../query/filter";
import { isFlag, KEY_NAMES } from "../../query/keys";
import { groupBy } from "../../statistics/verdict";
import type { Cost } from "../../story/episode";
import type { Sequel } from "../../story/tell-story";
import type { FacetKey, Facts } from "../facts";
import { selectAll } from "../index-file";
import type { Counted } from "../indexer/index-entry";

/** A value as queries compare it, and as it was first met. Equal values are one object. */
export interface Fact {
  folded: string;
  written: string;
}

/** The values that some traces share, for each facet key. */
export type Profile = Partial<Record<FacetKey, Fact[]>>;

export interface LoadedTrace extends Cost {
  /** Its id in SQLite. */
  row: number;
  trace_id: string;
  created_at: number;
  profile_id: number;
  session_id: string | null;
  /** Alike for the traces of one request that have no session. */
  request: string | null;
  /** Those of its labels that may be facets. */
  labels: Fact[];
  /** The part of its cost that went on failed attempts, or all of it if the run failed or was rolled back. */
  wasted_tokens: number;
  wasted_cached_tokens: number;
}

/** The traces that have one profile, newest first. */
export interface Group {
  profile: Profile;
  traces: LoadedTrace[];
}

type StoredTrace = [row: number, id: string, at: number, profile: number, session: string | null, counted: Counted];

const ROWS_A_QUERY = 20_000;
const MAX_LABEL_KEYS = 50;
const MAX_VALUES_OF_A_LABEL = 50;
const FALSE = [{ folded: "false", written: "false" }];
const NO_FACTS: Profile = Object.fromEntries(KEY_NAMES.map((key) => [key, isFlag(key) ? FALSE : []]));

export function newestFirst(a: Pick<LoadedTrace, "created_at" | "trace_id">, b: typeof a): number {
  return b.created_at - a.created_at || Number(a.trace_id < b.trace_id) - Number(a.trace_id > b.trace_id);
}

export class LoadedTraces {
  groups: Group[] = [];
  /** What became of a trace's miss or its damage, by trace id. */
  sequels = new Map<string, Sequel>();
  lastRow = 0;
  #revision: number | undefined;
  #traces: LoadedTrace[] = [];
  #storedFacts = new Map<number, Facts>();
  readonly #profiles = new Map<number | string, Profile>();
  /** By `key:value`. */
  readonly #facts = new Map<string, Fact>();
  /** By the label's key, and then by `key=value`. */
  readonly #labels = new Map<string, Map<string, Fact>>();

  constructor(readonly db: Database.Database) {}

  /** Catches up with the indexer. Call it within a transaction. */
  refresh(): void {
    const [revision] = selectAll<number>(this.db, "revision", raw("index_state"));
    if (revision === this.#revision) return;
    while (this.#loadNewRows() === ROWS_A_QUERY);
    const [count] = selectAll<number>(this.db, "n", raw("(SELECT count(*) AS n FROM traces)"));
    if (count !== this.#traces.length) {
      const kept = new Set(selectAll<number>(this.db, "id", raw("files")));
      this.#traces = this.#traces.filter(({ row }) => kept.has(row));
    }
    const told = raw("sessions WHERE sequels IS NOT NULL");
    this.sequels = new Map(selectAll<[string, Sequel][]>(this.db, "json(sequels)", told).flat());

    const byProfile = groupBy(this.#traces, (trace) => this.#profileOf(trace));
    this.groups = Array.from(byProfile, ([profile, traces]) => ({ profile, traces: traces.sort(newestFirst) }));
    this.#revision = revision;
  }

  /** The labels that are facets: those of the first keys, unless a key has too many values. */
  facetLabels(): Fact[] {
    return [...this.#labels.values()].flatMap((values) =>
      values.size > MAX_VALUES_OF_A_LABEL ? [] : [...values.values()],
    );
  }

  #loadNewRows(): number {
    const rows = selectAll<StoredTrace>(
      this.db,
      "json_array(id, trace_id, created_at, profile_id, session_id, json(counted))",
      sql`(SELECT id, trace_id, created_at, profile_id, session_id, counted FROM traces JOIN files USING (id)
        WHERE id > ${this.lastRow} ORDER BY id LIMIT ${ROWS_A_QUERY})`,
    );
    // Traces that are counted together are made together, and so lie side by side. That halves the time of a loop.
    rows.sort(([, , atA, profileA], [, , atB, profileB]) => profileA - profileB || atB - atA);
    for (const [row, trace_id, created_at, profile_id, session_id, counted] of rows) {
      const [request, written, tokens, cached_tokens, wasted_tokens, wasted_cached_tokens] = counted;
      const labels = written.map((label) => this.#labelOf(label)).filter((label) => label !== undefined);
      this.#traces.push({
        row,
        trace_id,
        created_at,
        profile_id,
        session_id,
        request,
        labels,
        tokens,
        cached_tokens,
        wasted_tokens,
        wasted_cached_tokens,
      });
      this.lastRow = Math.max(this.lastRow, row);
    }
    return rows.length;
  }

  /** A key gets one value too many, which shows that it is full. So a label that is unique to each trace costs nothing. */
  #labelOf(written: string): Fact | undefined {
    const folded = foldCase(written);
    const key = folded.slice(0, folded.indexOf("="));
    if (!this.#labels.has(key) && this.#labels.size < MAX_LABEL_KEYS) this.#labels.set(key, new Map());
    const values = this.#labels.get(key);
    if (values && !values.has(folded) && values.size <= MAX_VALUES_OF_A_LABEL) values.set(folded, { folded, written });
    return values?.get(folded);
  }

  /** A trace's stored facts, with those that depend on the rest of its session. */
  #profileOf({ trace_id, profile_id }: LoadedTrace): Profile {
    const sequel = this.sequels.get(trace_id);
    const name = sequel ? `${profile_id} ${sequel.resolution} ${sequel.mended}` : profile_id;
    const known = this.#profiles.get(name);
    if (known) return known;
    if (!this.#storedFacts.has(profile_id)) {
      this.#storedFacts = new Map(selectAll(this.db, "json_array(id, json(facts))", raw("profiles")));
    }
    const profile = { ...NO_FACTS };
    for (const [key, values] of Object.entries(this.#storedFacts.get(profile_id) ?? {})) {
      profile[key as FacetKey] = values.map((value) => this.#factOf(key, value));
    }
    if (sequel?.resolution) profile.resolution = [this.#factOf("resolution", sequel.resolution)];
    if (sequel && sequel.mended !== null) profile.mended = [this.#factOf("mended", String(sequel.mended))];
    this.#profiles.set(name, profile);
    return profile;
  }

  #factOf(key: string, written: string): Fact {
    const folded = foldCase(written);
    const fact = this.#facts.get(`${key}:${folded}`) ?? { folded, written };
    this.#facts.set(`${key}:${folded}`, fact);
    return fact;
  }
}
