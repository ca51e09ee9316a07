import { createInterface } from "node:readline/promises";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { colors } from "../output";

const DRAIN_MS = 50;

/** One line from the user. Ctrl+C and the end of input count as no answer. */
export async function ask(
  question: string,
  input: Readable = process.stdin,
  output: Writable = process.stderr,
): Promise<string> {
  const terminal = createInterface({ input, output });
  const closed = new Promise<null>((resolve) => terminal.once("close", () => resolve(null)));
  // A yes that was typed while the model was writing must not accept a diff that nobody has seen.
  const answered = sleep(DRAIN_MS)
    .then(() => terminal.question(colors.bold(question)))
    .catch(() => null);
  const answer = await Promise.race([answered, closed]);
  terminal.close();
  if (answer === null) output.write("\n");
  return answer?.trim() ?? "";
}
