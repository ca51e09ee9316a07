import { objectIn } from "../../traces/loose-json";

/** Every pattern has a fixed start or bounded repeats, so that no text makes the search slow. */
const SHAPES: [kind: string, pattern: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ["a GitHub or GitLab token", /\b(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20})/],
  ["an API key", /\b(?:sk|tvly|xai)-(?=[\w-]{0,200}[A-Z0-9])[\w-]{20}|\bAIza[\w-]{35}|\b[sr]k_live_[A-Za-z0-9]{16}/],
  ["an access token", /\b(?:xox[abprs]-[\w-]{10}|(?:npm|hf|gsk)_[A-Za-z0-9]{30})/],
  ["a signed token", /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,2000}\.[\w-]{10}/],
  ["a password in a URL", /:\/\/[^\s:/@"'`]{0,64}:(?![$<{%*]|pass(?:word)?@)[^\s/@"'`]{3,128}@\w/i],
];

/** `password = "…"` and its kin. The backslashes are for a reply, in which code is quoted as JSON. */
const ASSIGNMENT =
  /(?:passw(?:or)?d|secret|token|(?:api|access|private|secret)[_-]?key)\\?["']?\s{0,8}(?::=|=>|[:=])\s{0,8}(\\?["'`])?([\w+/=!@#%^&*~-]{8,200})(?![\w.(])/gi;

const PLACEHOLDER = /example|placeholder|your|dummy|changeme|xxxx/i;
const MIN_KNOWN_KEY_CHARS = 8;

/**
 * Says what in a golden looks like a secret, and where; never the secret itself. `knownKeys` are the user's own, which
 * count whatever they look like.
 */
export function likelySecretIn(document: Record<string, unknown>, knownKeys: string[]): string | null {
  const keys = knownKeys.filter((key) => key.length >= MIN_KNOWN_KEY_CHARS);
  const replay = objectIn(document.replay);
  for (const [name, lines] of Object.entries(objectIn(replay?.files) ?? {})) {
    for (const [index, line] of textsBelow(lines).entries()) {
      const kind = kindOfSecret(line, keys);
      if (kind) return `${kind} in ${name}, line ${index + 1}`;
    }
  }
  const places = { "the request": replay?.start, "a reply": { ...document, replay: replay?.inputs } };
  for (const [place, value] of Object.entries(places)) {
    // In a raw reply a line break is the two characters \n, which would join a key to the word before it.
    const kind = kindOfSecret(
      textsBelow(value)
        .join("\n")
        .replace(/\\[nrt]/g, " "),
      keys,
    );
    if (kind) return `${kind} in ${place}`;
  }
  return null;
}

function kindOfSecret(text: string, knownKeys: string[]): string | null {
  if (knownKeys.some((key) => text.includes(key))) return "one of your own API keys";
  const shape = SHAPES.find(([, pattern]) => pattern.test(text));
  if (shape) return shape[0];
  for (const [, quote, value = ""] of text.matchAll(ASSIGNMENT)) {
    // Without quotes, a short value with one digit is more often a name in code.
    const isOpaque = /[a-z]/i.test(value) && (quote ? /\d/.test(value) : value.length >= 16 && /\d\D+\d/.test(value));
    if (isOpaque && !PLACEHOLDER.test(value)) return "a password or key";
  }
  return null;
}

function textsBelow(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsBelow) : [];
}
