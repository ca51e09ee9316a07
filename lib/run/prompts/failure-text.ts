import type { Failure } from "../../engine/failure";
import { explainCode } from "../../protocol/error-codes";
import type { ProtocolVersion } from "../../protocol/reply";

const MAX_FAILURES = 20;
const MAX_CANDIDATES = 5;

/**
 * Tells a model why its reply was refused: each failure's diagnosis, the file's real lines, and any verified fix.
 * `mayQuote` keeps the text of a file that may not be sent out of the account.
 */
export function describeFailures(failures: Failure[], mayQuote: (path: string) => boolean): string {
  const accounts = failures.slice(0, MAX_FAILURES).map((failure, index) => {
    const heading = `${index + 1}. ${failure.code}${placeOf(failure)}`;
    const cure = explainCode(failure.code)?.cure ?? "";
    if (failure.cause && failure.path && !mayQuote(failure.path)) return `${heading}\n${cure}`;
    return [heading, `${failure.message} ${cure}`, ...evidenceOf(failure)].join("\n");
  });
  const more = failures.length > MAX_FAILURES ? [`And ${failures.length - MAX_FAILURES} more.`] : [];
  return ["Your reply was refused, and no file was changed.", ...accounts, ...more].join("\n\n");
}

function placeOf({ path, action_index, edit_index, cause }: Failure): string {
  if (path === null) return "";
  const edit = edit_index === null ? "" : `, edit or hunk ${edit_index + 1}`;
  return ` in ${path} (action ${(action_index ?? 0) + 1}${edit})${cause ? `, cause: ${cause}` : ""}`;
}

function evidenceOf({ excerpt, candidates = [], fix }: Failure): string[] {
  const choices = candidates
    .slice(0, MAX_CANDIDATES)
    .map(
      ({ line, edit }) => `A match is at line ${line}${edit ? `; this edit picks it: ${JSON.stringify(edit)}` : "."}`,
    );
  return [
    ...(excerpt ? [`The file really reads, from line ${excerpt.start_line}:`, excerpt.text, "END_OF_LINES"] : []),
    ...choices,
    ...(fix && choices.length === 0 ? [`This edit applies, if it is what you meant: ${JSON.stringify(fix.edit)}`] : []),
  ];
}

export const REPAIR_INSTRUCTION =
  "Send the whole reply again, corrected, with the actions that did not fail too. Use the FILE blocks as they stand in this message: they are the files as they are now.";

export function fallbackInstruction(protocol: ProtocolVersion): string {
  const how = protocol === 2 ? "EDIT_FILE is no longer allowed: use PATCH_FILE" : "Use UPDATE_FILE with complete files";
  return `The protocol is now v${protocol}. ${how}. ${REPAIR_INSTRUCTION}`;
}

export function formatRepairInstruction({ code, message }: Failure): string {
  return `Your last reply could not be used (${code}): ${message} Send it again, whole, as one JSON object of the required shape.`;
}
