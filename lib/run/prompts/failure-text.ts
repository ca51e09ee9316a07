import { isDamageFailure } from "../../engine/damage";
import type { Failure } from "../../engine/failure";
import { missingAdvice } from "../../protocol/error-codes";
import type { ProtocolVersion } from "../../protocol/reply";
import type { Gate } from "../../secrets/gate";
import type { Attempt } from "../run-state";

const MAX_FAILURES = 20;
const MAX_CANDIDATES = 5;
const DAMAGE_FOUND =
  "Your reply matched, but its result is damaged, so no file was changed. Write the edits against the files as they still are, and ask for no more context.";
const WOULD_READ = "With your change it would read";
const LEAVE_IT = "Leave it out, and tell the user why in the summary.";

/**
 * Tells a model why its reply was refused: each failure's diagnosis, the file's real lines, and any verified fix.
 * Nothing is quoted that the gate withholds.
 */
export function describeFailures({ failures }: Attempt, gate: Gate): string {
  const accounts = failures
    .slice(0, MAX_FAILURES)
    .map(gate.failure)
    .map((failure, index) => {
      const heading = `${index + 1}. ${failure.code}${placeOf(failure)}`;
      if (failure.code === "ERR_NON_UTF8_FILE") {
        return `${heading}\nThis file is not UTF-8, so no action can change it until the user converts it. ${LEAVE_IT}`;
      }
      if (failure.cause && gate.isWithheld(failure.path)) {
        return `${heading}\n${failure.message} ${LEAVE_IT}`;
      }
      if (isDamageFailure(failure)) return [heading, failure.message, ...quoted(failure, WOULD_READ)].join("\n");
      const sentences = [failure.message, failure.origin_message, missingAdvice(failure)].filter(Boolean).join(" ");
      return [heading, sentences, ...evidenceOf(failure)].join("\n");
    });
  const more = failures.length > MAX_FAILURES ? [`And ${failures.length - MAX_FAILURES} more.`] : [];
  return [
    failures.some(isDamageFailure) ? DAMAGE_FOUND : "Your reply was refused, and no file was changed.",
    ...accounts,
    ...more,
  ].join("\n\n");
}

function placeOf({ path, action_index, edit_index, cause }: Failure): string {
  if (path === null) return "";
  const edit = edit_index === null ? "" : `, edit or hunk ${edit_index + 1}`;
  return ` in ${path} (action ${(action_index ?? 0) + 1}${edit})${cause ? `, cause: ${cause}` : ""}`;
}

function quoted({ excerpt }: Failure, lead: string): string[] {
  return excerpt ? [`${lead}, from line ${excerpt.start_line}:`, excerpt.text, "END_OF_LINES"] : [];
}

function evidenceOf(failure: Failure): string[] {
  const { candidates = [], fix } = failure;
  const choices = candidates
    .slice(0, MAX_CANDIDATES)
    .map(
      ({ line, edit }) => `A match is at line ${line}${edit ? `; this edit picks it: ${JSON.stringify(edit)}` : "."}`,
    );
  return [
    ...quoted(failure, "The file really reads"),
    ...choices,
    ...(fix && choices.length === 0 ? [`This edit applies, if it is what you meant: ${JSON.stringify(fix.edit)}`] : []),
  ];
}

/** With `keepsOthers`, what did not fail is kept, in the draft or as `kept_actions`. */
export function repairInstruction(keepsOthers: boolean): string {
  const what = keepsOthers
    ? "Send again, corrected, all of your edits of the files that failed. Your other changes are kept, so leave them out."
    : "Send the whole reply again, corrected, with the actions that did not fail too.";
  return `${what} A FILE block below is that file as it is now: copy its hash and its text from there.`;
}

export function fallbackInstruction(protocol: ProtocolVersion): string {
  const how = protocol === 2 ? "EDIT_FILE is no longer allowed: use PATCH_FILE" : "Use UPDATE_FILE with complete files";
  return `The protocol is now v${protocol}. ${how}.`;
}

export function formatRepairInstruction({ code, message }: Failure): string {
  return `Your last reply could not be used (${code}): ${message} Send it again, whole, as one JSON object of the required shape.`;
}
