import type { LineRange } from "../../engine/failure";

/** Why a file is in the context, most pressing first. */
export const ORIGINS = [
  /** A reply failed on it, so the model needs it as it is now. */
  "failed",
  "named",
  /** The project's conventions: an AGENTS.md or CLAUDE.md. */
  "instructions",
  /** The model asked for it. */
  "requested",
  /** The approved plan names it. */
  "planned",
  /** An earlier request of the session named it. */
  "earlier",
  /** It was picked for the request by ranking. */
  "found",
] as const;

export type FileOrigin = (typeof ORIGINS)[number];

/** Lines that were wanted, and left out for a reason such as `it holds a password`. */
export interface SecretLines extends LineRange {
  reason: string;
}

export interface ShownFile {
  path: string;
  sha256: string;
  origin: FileOrigin;
  shown: LineRange[];
  total_lines: number;
  whole: boolean;
  /** More of it was wanted than the budget had room for. A range that came as it was asked for is not cut. */
  is_cut?: boolean;
  secret_lines?: SecretLines[];
}

/** What a prompt holds and what was cut, for the user and the trace. */
export interface ContextReport {
  files: ShownFile[];
  /** `may_send` marks a file that the gate withheld, and that the user can send by naming it. */
  left_out: { what: string; reason: string; may_send?: boolean }[];
  note_ids: string[];
  research: "injected" | "dropped" | null;
  stats: {
    context_files_count: number;
    context_files_dropped_count: number;
    context_truncated_files_count: number;
    context_total_chars: number;
    context_logs_chars: number;
  };
}
