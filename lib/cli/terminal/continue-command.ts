/** The options of `papayu run` that hold for one command only. */
export interface Repeated {
  /** The workspace, where it is not the current folder. */
  folder?: string;
  check?: string;
  protocol?: number;
}

/** The command that goes on with a session, ready to paste: in the same folder, and under the same check and protocol. */
export function continueCommand({ folder, check, protocol }: Repeated, ...words: string[]): string {
  const options = Object.entries({ "-C": folder, "--check": check, "--protocol": protocol }).flatMap(([name, value]) =>
    value === undefined ? [] : [name, String(value)],
  );
  return ["papayu", "run", ...options, "--continue", ...words].map(quoted).join(" ");
}

/** A search query comes from a model, so nothing in it may be left for the shell to expand. */
function quoted(word: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
