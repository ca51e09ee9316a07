import sql from "sql-template-tag";
import type { Sequel } from "../../story/tell-story";
import type { Outcome, Trace } from "../../traces/trace-format";
import { UNTRIAGED } from "../../traces/triage";
import type { FailureKind } from "../facts";
import { COLUMNS, type Columns } from "../tables";
import type { Position } from "./find-rows";
import { type IndexReader, loadNewProfiles, selectRows } from "./read-index";
import { type Annotations, sqlList } from "./selection";

type TraceRecord = Columns & { id: number; profile_id: number; sequel: string | null };

const FIELDS = ["id", "profile_id", "sequel", ...COLUMNS.filter((name) => name !== "episode")];
const RECORD = `json_object(${FIELDS.map((name) => `'${name}', ${name}`)})`;
const NO_SEQUEL: Sequel = { resolution: null, resolved_by: null, mended: null };

/** What a list shows of a trace. Texts are cut at 500 characters. */
export interface TraceRow extends Sequel {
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
  /** Each code and cause that any attempt met. */
  failures: FailureKind[];
  /** Of the failure that says most. With none, the message is that of its damage. */
  cause: string | null;
  message: string | null;
  /** The kinds of damage that it did. */
  damage: string[];
  /** That failure's file, else the first of the `path_count` that the run touched. */
  path: string | null;
  path_count: number;
  recovered_by: Trace["recovered_by"];
  protocol_attempts: string[];
  repair_injected_sha256: boolean;
  online_context_injected: boolean;
  tokens: number;
  /** A part of `tokens`. */
  cached_tokens: number;
  duration_ms: number | null;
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

/** The rows at these positions, in their order. */
export async function loadRows(reader: IndexReader, at: Position[], annotations: Annotations): Promise<TraceRow[]> {
  if (at.length === 0) return [];
  const ids = at.map(([, id]) => id);
  const found = sql`SELECT * FROM traces WHERE id IN ${sqlList(ids)}`;
  const records = (await selectRows<[TraceRecord]>(reader, RECORD, found, false)).flat();
  const labels = await labelsOfRows(reader, ids);
  if (records.some(({ profile_id }) => profile_id > reader.profiles.lastId)) await loadNewProfiles(reader);
  const byId = new Map(records.map((record) => [record.id, record]));
  return at.flatMap(([, id]) => {
    const record = byId.get(id);
    return record ? rowOf(record, labels.get(id) ?? {}, reader, annotations) : [];
  });
}

async function labelsOfRows(reader: IndexReader, ids: number[]): Promise<Map<number, TraceRow["labels"]>> {
  const terms = sql`SELECT * FROM trace_terms INDEXED BY trace_terms_trace_idx WHERE trace IN ${sqlList(ids)} AND key = 'label'`;
  const labels = new Map<number, TraceRow["labels"]>();
  for (const [trace, label] of await selectRows<[number, string]>(
    reader,
    "trace, coalesce(written, value)",
    terms,
    false,
  )) {
    const [key = "", ...rest] = label.split("=");
    labels.set(trace, { ...labels.get(trace), [key]: rest.join("=") });
  }
  return labels;
}

function rowOf(
  record: TraceRecord,
  labels: TraceRow["labels"],
  { profiles }: IndexReader,
  { goldens, triage }: Annotations,
): TraceRow {
  const { reviewed, note } = triage.get(record.trace_id) ?? UNTRIAGED;
  const facts = profiles.factsOf(record.profile_id);
  return {
    trace_id: record.trace_id,
    created_at: new Date(record.created_at).toISOString(),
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
    failures: JSON.parse(record.failures),
    ...(record.sequel ? JSON.parse(record.sequel) : NO_SEQUEL),
    cause: record.cause,
    message: record.message,
    damage: facts.damage ?? [],
    path: record.path,
    path_count: record.path_count,
    recovered_by: (facts.recovered_by?.[0] ?? null) as Trace["recovered_by"],
    protocol_attempts: facts.protocol_attempts ?? [],
    repair_injected_sha256: Boolean(record.repair_injected_sha256),
    online_context_injected: Boolean(record.online_context_injected),
    tokens: record.tokens,
    cached_tokens: record.cached_tokens,
    duration_ms: record.duration_ms,
    replayable: "replayable" in facts,
    golden: goldens.get(record.input_digest ?? "") ?? null,
    labels,
    experiment: facts.experiment?.[0] ?? null,
    variant: facts.variant?.[0] ?? null,
    reviewed,
    note,
  };
}
