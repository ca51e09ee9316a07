import { explainCode } from "../protocol/error-codes";

/**
 * A code's general cure, for a message that only says what is wrong. A message that goes on after a semicolon or a
 * full stop has its own advice, which is the more exact, and which the cure would repeat or contradict.
 */
export function missingAdvice({ code, message }: { code: string; message: string }): string | null {
  const ownWords = message.replace(/`[^`]*`|"[^"]*"|\([^()]*\)/g, "…");
  return /[.;] \S/.test(ownWords) ? null : (explainCode(code)?.cure ?? null);
}
