import sql from "sql-template-tag";
import type { Cost } from "../../story/episode";
import type { Sequel } from "../../story/tell-story";
import type { Outcome, Trace } from "../../traces/trace-format";
import { UNTRIAGED } from "../../traces/triage";
import type { Facts } from "../facts";
import { sqlList } from "../index-file";
import type { Counted, Listed } from "../indexer/index-entry";
import type { Search } from "./search";

type IdFields = "trace_id" | "created_at" | "session_id";
type FactFields = "source" | "scripted" | "mode" | "model" | "outcome" | "recovered_by";
type ProtocolFields = "protocol_attempts" | "repair_injected_sha256" | "online_context_injected";

/** What a list shows of a trace. Texts are cut at 500 characters. */
export interface TraceRow extends Pick<Trace, IdFields | FactFields | ProtocolFields>, Listed, Cost, Sequel {
  undone: boolean;
  /** The kinds of damage that it did. */
  damage: string[];
  replayable: boolean;
  /** The path of the golden that pins this run. */
  golden: string | null;
  labels: Record<string, string>;
  experiment: string | null;
  variant: string | null;
  reviewed: boolean;
  /** The user's own, whole. */
  note: string;
}

type StoredRow = [id: string, at: number, session: string | null, digest: string | null, Facts, Counted, Listed];

const NO_SEQUEL: Sequel = { resolution: null, resolved_by: null, mended: null };

/** The rows of these traces, in their order. One whose file has gone is left out. */
export function loadRows(search: Search, ids: string[]): TraceRow[] {
  const stored = search.select<StoredRow>(
    "json_array(trace_id, created_at, session_id, input_digest, json(facts), json(counted), json(listed))",
    sql`${sqlList(ids)} CROSS JOIN files ON trace_id = value
      CROSS JOIN traces USING (id) CROSS JOIN profiles ON profiles.id = profile_id`,
  );
  return stored.map(([trace_id, at, session_id, digest, facts, [, labels, tokens, cached_tokens], listed]) => {
    const { reviewed, note } = search.triage.get(trace_id) ?? UNTRIAGED;
    return {
      trace_id,
      created_at: new Date(at).toISOString(),
      session_id,
      source: facts.source?.[0] ?? "",
      scripted: "scripted" in facts,
      mode: (facts.mode?.[0] ?? null) as Trace["mode"],
      model: facts.model?.[0] ?? null,
      outcome: facts.outcome?.[0] as Outcome,
      undone: "undone" in facts,
      ...listed,
      ...(search.loaded.sequels.get(trace_id) ?? NO_SEQUEL),
      damage: facts.damage ?? [],
      recovered_by: (facts.recovered_by?.[0] ?? null) as Trace["recovered_by"],
      protocol_attempts: facts.protocol_attempts ?? [],
      repair_injected_sha256: "repair_injected_sha256" in facts,
      online_context_injected: "online_context_injected" in facts,
      tokens,
      cached_tokens,
      replayable: "replayable" in facts,
      golden: search.goldens.get(digest ?? "") ?? null,
      labels: Object.fromEntries(labels.map((label) => label.split(/=(.*)/s))),
      experiment: facts.experiment?.[0] ?? null,
      variant: facts.variant?.[0] ?? null,
      reviewed,
      note,
    };
  });
}
