// What the index's writer and its readers must agree on, beyond prisma/schema.prisma.
import { DAY, HOUR } from "../query/time-range";
import type { Trace as TraceRecord } from "./generated/client";

/** The stretches of time over which traces are summed in advance, longest first, and the `span` that stands for all. */
export const ROLLUP_SPANS = [DAY, HOUR];
/** Hours would take about a row for each label of each trace. */
export const LABEL_ROLLUP_SPANS = [DAY];
export const ALL_TIME = 0;

/** The columns of `traces` that `rollups` sums up. */
export const TOKEN_COLUMNS = ["tokens", "failed_tokens", "cached_tokens", "failed_cached_tokens"] as const;

export type Columns = Omit<TraceRecord, "id" | "stamp" | "profile_id" | "created_at" | "sequel"> & {
  created_at: number;
};

/** The columns of `traces` that depend on the trace alone. */
export const COLUMNS = [
  "trace_id",
  "created_at",
  "protocol_attempts",
  "repair_injected_sha256",
  "online_context_injected",
  "session_id",
  "goal",
  "error_code",
  "error_codes",
  "cause",
  "message",
  "path",
  "path_count",
  "duration_ms",
  "input_digest",
  "failures",
  "request_digest",
  "episode",
  ...TOKEN_COLUMNS,
] as const satisfies (keyof Columns)[];
