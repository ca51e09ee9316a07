import type { Action } from "../protocol/reply";

export interface ChangeBase {
  /** The normalised path, as the reply named it: the key of its snapshot. */
  path: string;
  kind: Action["kind"];
  /** For the preview: "match 2 of 3", converted line endings. */
  notes: string[];
  /** For the preview, more loudly: a generated file, an overruled suspicion. */
  warnings: string[];
}

/** One thing to do on disk. A write goes to the snapshot's `real_path`; deleting a link removes the link alone. */
export type Change =
  | (ChangeBase & {
      op: "write";
      /** The whole new file, with its BOM and line endings. */
      text: string;
      /** Normalising gave the file its final newline, which a diff therefore leaves unpainted. */
      final_newline_added?: boolean;
    })
  | (ChangeBase & { op: "delete_file" | "make_folder" | "delete_folder" });

/** A change as people and traces see it. Hashes and sizes are null on the side where no file is. */
export interface FileChange extends ChangeBase {
  sha256_before: string | null;
  sha256_after: string | null;
  bytes_before: number | null;
  bytes_after: number | null;
  /** A unified diff. */
  diff: string;
}
