import { withholdSecrets } from "../../secrets/gate";
import { outcomeOf, type RunState } from "../run-state";

const MAX_OUTPUT_CHARS = 12_000;
/** A compiler's first error stands at the start, and a test runner's summary at the end. */
const HEAD_SHARE = 0.4;

/** A command's output as a prompt holds it: without secrets, and if it is long, its start and end around a marked cut. */
export function checkOutputForPrompt(output: string, room = MAX_OUTPUT_CHARS): string {
  const text = withholdSecrets(output).trimEnd();
  if (text.length <= room) return text;
  // Each part ends with a whole line, unless that would cost half of it.
  const head = text.slice(0, room * HEAD_SHARE);
  const tail = text.slice(head.length - room);
  const [headEnd, tailStart] = [head.lastIndexOf("\n"), tail.indexOf("\n") + 1];
  const start = headEnd > head.length / 2 ? head.slice(0, headEnd) : head;
  const end = tailStart < tail.length / 2 ? tail.slice(tailStart) : tail;
  const cut = text.length - start.length - end.length;
  return `${start}\n[… ${cut} characters of the output left out …]\n${end}`.toWellFormed();
}

/** What the next run is told of a change that failed the check. */
export function failedCheckRemark(state: RunState): string | undefined {
  const { check, error } = state;
  if (outcomeOf(state) !== "rolled_back" || !check || check.cancelled) return undefined;
  return `Your last change failed the project's check. ${error?.message} It is kept as the draft, so send only what must change in it for the check to pass.
The check's command: ${withholdSecrets(check.command)}
It printed:
${checkOutputForPrompt(check.output)}`;
}
