import type { Entry } from "../engine/snapshot";

/** What a draft has at a path that it changes. A moved file has its path on disk in `from`, and is `generated` if that is. */
export interface DraftFile {
  entry: Entry;
  generated?: boolean;
  from?: string;
}

export type DraftFiles = ReadonlyMap<string, DraftFile>;
