import { checkOutputForPrompt } from "../context/check-output";
import { outcomeOf, type RunState } from "../run-state";

/** What the next run is told of a change that failed the check. */
export function failedCheckRemark(state: RunState): string | undefined {
  const { check, error } = state;
  if (outcomeOf(state) !== "rolled_back" || !check || check.cancelled) return undefined;
  return `Your last change failed the project's check. ${error?.message} The files are as before it, so make the whole change again, in a way that passes.
The check's command: ${check.command}
It printed:
${checkOutputForPrompt(check.output)}`;
}
