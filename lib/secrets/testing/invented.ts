import { createHash } from "node:crypto";

/** Letters and digits that look random and are the same each time. Credentials are made of them as a test runs. */
export function noise(seed: string, length: number): string {
  const bytes = createHash("shake256", { outputLength: 2 * length + 8 }).update(seed);
  return `Q7${bytes.digest("base64").replace(/[\W_]|x/gi, "")}`.slice(0, length);
}

/** The lines of an invented private key, with its marks. */
export function privateKey(seed: string): string[] {
  const mark = (side: string): string => `-----${side} ${["RSA", "PRIVATE", "KEY"].join(" ")}-----`;
  return [mark("BEGIN"), ...Array.from({ length: 12 }, (_, line) => noise(`${seed} ${line}`, 64)), "AQ==", mark("END")];
}
