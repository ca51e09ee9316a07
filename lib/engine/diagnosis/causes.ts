import { DAMAGE_KINDS } from "../damage";

/** What each cause means. Misses come first, in the order in which they are tried; then suspicions and damage. */
export const CAUSES = {
  stale: "The file has changed since the text that the edit was written for.",
  encoding: "The file is not UTF-8.",
  repeated: "The text matches in several places, or `occurrence` is past the last of them.",
  outside_window: "The text is in the file, but too far from the anchor, or above the previous hunk.",
  whitespace: "The text differs from the file only in indentation, spaces, or blank lines at its ends.",
  lookalike: "The text differs from the file only in characters that look the same.",
  escaped: "The text was escaped once too often.",
  line_numbers: "The text was copied with its line numbers.",
  already_applied: "The file already has the new text.",
  differs: "The file has a similar passage, but not this one.",
  absent: "Nothing like the text is in the file.",
  not_read: "The model had not read the file, so the agent refused the edit, or its old text was a guess.",
  unknown: "The search for a cause reached its work limit.",
  placeholder: "A comment with an ellipsis would take the place of real code.",
  bad_text:
    "The change would bring in U+FFFD, a fence, a line of the prompt or of an edit format, or a diff's path prefix.",
  above_anchor: "`occurrence` picks a match above the anchor, though another lies below it.",
  chained: "A `replace_all` would take what an earlier one wrote, so that two different texts become one.",
  syntax: DAMAGE_KINDS.syntax,
  duplicate: DAMAGE_KINDS.duplicate,
  undefined: DAMAGE_KINDS.undefined,
  garbled:
    "U+FFFD or `?` stands for real text, because the file was misread: in what was quoted, or in what was written.",
} as const;

/** Why an edit missed its place, is suspicious, or was refused for the damage that it does. */
export type Cause = keyof typeof CAUSES;
