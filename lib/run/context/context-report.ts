import type { LineRange } from "../../engine/failure";
import type { FileOrigin, SecretLines } from "./context";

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
