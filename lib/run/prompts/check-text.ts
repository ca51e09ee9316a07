import { withholdSecrets } from "../../secrets/gate";
import { checkOutputForPrompt } from "../context/check-output";
import { outcomeOf, type RunState } from "../run-state";

/** What the next run is told of a change that failed the check. */
export function failedCheckRemark(state: RunState): string | undefined {
  const { check, error } = state;
  if (outcomeOf(state) !== "rolled_back" || !check || check.cancelled) return undefined;
  return `Your last change failed the project's check. ${error?.message} It is kept as the draft, so send only what must change in it for the check to pass.
The check's command: ${withholdSecrets(check.command)}
It printed:
${checkOutputForPrompt(check.output)}`;
}
