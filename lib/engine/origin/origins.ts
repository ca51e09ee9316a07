/** Where a miss came from, in the order in which these are tried. Its cause only says how it differs from the file. */
export const ORIGINS = {
  old_version: "The edit quotes the file as it was before an earlier change.",
  repeat: "The same text was sent before, and missed then too.",
  failed_edit: "The edit quotes the new text of an edit that never landed.",
  other_file: "The text stands in another file of the session.",
  unseen: "The model was never shown these lines.",
} as const;

export type Origin = keyof typeof ORIGINS;

/** What a failure says of its origin. */
export interface OriginNote {
  origin: Origin;
  origin_message: string;
  /** The trace that holds the earlier edit or the other file. It may be the failure's own. */
  origin_trace_id?: string;
}
