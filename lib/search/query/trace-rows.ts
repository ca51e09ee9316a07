import type { Outcome, Trace } from "../../traces/trace-format";
import type { Trace as TraceRecord } from "../generated/client";
import type { Position } from "./find-rows";
import { type IndexReader, loadNewProfiles } from "./read-index";

/** What a list shows of a trace. Texts are cut at 500 characters. */
export interface TraceRow {
  trace_id: string;
  created_at: string;
  session_id: string | null;
  source: string;
  scripted: boolean;
  mode: Trace["mode"];
  model: string | null;
  /** The request, or the reply's summary where there was none. */
  goal: string;
  outcome: Outcome;
  undone: boolean;
  error_code: string | null;
  error_codes: string[];
  /** Of the failure that says most. */
  cause: string | null;
  message: string | null;
  /** That failure's file, else the first of the `path_count` that the run touched. */
  path: string | null;
  path_count: number;
  recovered_by: Trace["recovered_by"];
  protocol_attempts: string[];
  repair_injected_sha256: boolean;
  online_context_injected: boolean;
  tokens: number;
  duration_ms: number | null;
  replayable: boolean;
  /** The path of the golden that pins this run. */
  golden: string | null;
}

/** The rows at these positions, in their order. */
export async function loadRows(reader: IndexReader, at: Position[], goldens: Map<string, string>): Promise<TraceRow[]> {
  if (at.length === 0) return [];
  const records = await reader.db.trace.findMany({ where: { id: { in: at.map(([, id]) => id) } } });
  if (records.some(({ profile_id }) => profile_id > reader.profiles.lastId)) await loadNewProfiles(reader);
  const byId = new Map(records.map((record) => [record.id, record]));
  return at.flatMap(([, id]) => {
    const record = byId.get(id);
    return record ? rowOf(record, reader, goldens) : [];
  });
}

function rowOf(record: TraceRecord, { profiles }: IndexReader, goldens: Map<string, string>): TraceRow {
  const facts = profiles.factsOf(record.profile_id);
  return {
    trace_id: record.trace_id,
    created_at: new Date(Number(record.created_at)).toISOString(),
    session_id: record.session_id,
    source: facts.source?.[0] ?? "",
    scripted: "scripted" in facts,
    mode: (facts.mode?.[0] ?? null) as Trace["mode"],
    model: facts.model?.[0] ?? null,
    goal: record.goal,
    outcome: (facts.outcome?.[0] ?? "unknown") as Outcome,
    undone: "undone" in facts,
    error_code: record.error_code,
    error_codes: JSON.parse(record.error_codes),
    cause: record.cause,
    message: record.message,
    path: record.path,
    path_count: record.path_count,
    recovered_by: (facts.recovered_by?.[0] ?? null) as Trace["recovered_by"],
    protocol_attempts: facts.protocol_attempts ?? [],
    repair_injected_sha256: record.repair_injected_sha256,
    online_context_injected: record.online_context_injected,
    tokens: record.tokens,
    duration_ms: record.duration_ms,
    replayable: "replayable" in facts,
    golden: goldens.get(record.input_digest ?? "") ?? null,
  };
}
