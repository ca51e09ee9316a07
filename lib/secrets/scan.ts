// The one scanner for secrets. It knows formats (secretlint's rules, and a few more), and values under telling names.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintRuleReportHandler, SecretLintSourceCode } from "@secretlint/types";
import { isPlaceholder, namedValuesIn, type Secret } from "./named-values";

export interface ScanOptions {
  /** The file that the text is of. Without one, it is taken for output, a command or a message. */
  path?: string;
  /** Values that are secrets whatever they look like, such as the user's own API keys. */
  known?: readonly string[];
}

const TOKEN = "an access token or key";
/** A shorter value would be found in ordinary words. */
const MIN_KNOWN_CHARS = 8;

/** Every token format has a long run of these characters, and few other words do. The `n` of `\n` is no part of one. */
const LONG_WORD = /(?<!\\)[\w+/=.:-]{20,}/g;
const HASH_OR_TIME = /^[\da-fTZ:.-]+$/;
/** Formats that secretlint lacks, or knows at only one of their lengths. */
const MORE_TOKENS = new RegExp(
  [
    /(?:AKIA|ASIA)(?!\w{9}EXAMPLE)[A-Z0-9]{16}\b/,
    /(?:sk|tvly|xai|pplx|pypi|glpat)-(?=[\w-]{0,200}(?:[A-Z]|\d[a-z]+\d))[\w-]{20,}/,
    /(?:gh[pousr]|github_pat|npm|hf|gsk|whsec|do[opr]_v1|[sr]k_(?:live|test))_(?=\w{0,200}[A-Z\d])[A-Za-z\d]{16}\w*/,
    /(?:AIza|GOCSPX-|ya29\.|AGE-SECRET-KEY-|SG\.[\w-]{16,32}\.)[\w-]{24,}/,
    /\d{8,10}:AA[\w-]{33}|discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{40,}/,
    // A private key's first line in base64, as Kubernetes keeps it.
    /LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI)[\w+/=]{40,}/,
    /eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{10,}/,
  ]
    .map(({ source }) => `\\b${source}`)
    .join("|"),
  "g",
);

/** The secret is the first group. Each has a fixed start and bounded repeats, so that no text makes the search slow. */
const PASSWORDS_IN_PLACE: [kind: string, pattern: RegExp][] = [
  ["a password in a URL", /:\/\/[^\s:/@"'`]{0,128}:([^\s/"'`]{3,256})@[\w[${]/dg],
  ["a password in a URL", /:([^\s:/@"'`]{3,128})@(?:tcp|unix)\(/dg],
  // A database's URL has no `@` in its path, so its password may hold a slash.
  ["a password in a URL", /(?:sql|postgres|mongodb|redis|amqp)[\w+]{0,12}:\/\/[\w.-]{0,128}:([^\s@"'`]{3,256})@\w/dg],
  ["a password in a URL", /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@"'`]{3,128})@/dg],
  [TOKEN, /:\/\/((?=[\w-]{0,200}\d)[\w-]{20,256}):?@\w/dg],
  [TOKEN, /[?&;](?:sig|X-Amz-Signature)=([\w%+/=-]{24,})/dg],
  [
    TOKEN,
    /\b(?:[Bb]earer|Basic|Token|Api-?Key|[Aa]uthorization["']?: ["']?token) +((?=[\w+/=.~-]{0,200}(?:\d|[a-z][A-Z]{2}))[\w+/=.~-]{12,})/dg,
  ],
  [TOKEN, /\bBearer +([\w+/=.~-]{16,})/dg],
  ["a password", /\bcurl [^\n]{0,300}?(?:-u|--user) ?["']?[^\s:"']{1,64}:([^\s"']{3,128})/dg],
  [
    "a password",
    /\b(?:mysql\w* [^\n]{0,200}?(?<= )-p|sshpass -p ?|redis-cli [^\n]{0,200}?(?<= )-a )["']?([^\s"']{3,128})/dg,
  ],
];

const KEY_MARK = /-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_BODY = /[A-Za-z\d+/]{32}/;
const MAX_KEY_CHARS = 20_000;

type Range = readonly [start: number, end: number];

let handlers: SecretLintRuleReportHandler[] | undefined;
const reported: Range[] = [];

/** The secrets in a text, in order. They may overlap. The time that it takes grows with the text's length alone. */
export function findSecrets(text: string, { path, known = [] }: ScanOptions = {}): Secret[] {
  const own = known.filter((value) => value.length >= MIN_KNOWN_CHARS);
  return [
    ...own.flatMap((value) => placesOf(value, text)),
    ...privateKeysIn(text),
    ...tokensIn(text),
    ...passwordsInPlace(text),
    ...namedValuesIn(text, path),
  ].sort((first, second) => first.start - second.start);
}

function placesOf(value: string, text: string): Secret[] {
  const places: Secret[] = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    places.push({ start, end: start + value.length, kind: "a known key or password" });
  }
  return places;
}

/** Only the long words are given to the rules. That is a small part of a file, and often nothing. */
function tokensIn(text: string): Secret[] {
  const words = [...text.matchAll(LONG_WORD)].filter(([word]) => /\d|[A-Z]{2}/.test(word) && !HASH_OR_TIME.test(word));
  if (words.length === 0) return [];
  const content = words.map(([word]) => word).join("\n");
  const ranges = [
    ...secretlintRanges(content),
    ...Array.from(content.matchAll(MORE_TOKENS), ({ index, 0: token }) => [index, index + token.length] as const),
  ].sort(([first], [second]) => first - second);

  let [place, offset] = [0, 0];
  return ranges.map(([start, end]) => {
    for (; start > offset + (words[place]?.[0].length ?? Infinity); place += 1) {
      offset += (words[place]?.[0].length ?? 0) + 1;
    }
    const shift = (words[place]?.index ?? 0) - offset;
    return { start: start + shift, end: end + shift, kind: TOKEN };
  });
}

/**
 * Runs secretlint's rules without its engine, which is asynchronous and lets a comment in the scanned text turn them off.
 * A rule only reads `content`, and reports a range with a message, which is not wanted as it quotes the secret.
 */
function secretlintRanges(content: string): Range[] {
  const context = {
    createTranslator: () => () => null,
    report: ({ range }: { range: Range }) => reported.push(range),
  } as unknown as SecretLintRuleContext;
  handlers ??= rules.filter(({ meta }) => meta.type === "scanner").map((rule) => rule.create(context, {}));
  for (const handler of handlers) handler.file?.({ content, ext: "" } as SecretLintSourceCode);
  return reported.splice(0);
}

function passwordsInPlace(text: string): Secret[] {
  return PASSWORDS_IN_PLACE.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].flatMap(({ 1: value = "", indices }) => {
      const [start, end] = indices?.[1] ?? [0, 0];
      return isPlaceholder(value) ? [] : [{ start, end, kind }];
    }),
  );
}

/** A key is found from either of its marks, since a cut output or a diff may hold only one. A mark alone is code about keys. */
function privateKeysIn(text: string): Secret[] {
  const marks = [...text.matchAll(KEY_MARK)];
  return marks.flatMap(({ 0: mark, 1: side, index }, at) => {
    const [before, after] = [marks[at - 1], marks[at + 1]];
    if (side === "END" && before?.[1] === "BEGIN" && index - before.index < MAX_KEY_CHARS) return [];
    let [start, end] = [index, index + mark.length];
    if (side === "END") {
      const from = Math.max(before?.index ?? 0, index - MAX_KEY_CHARS);
      start -= bodyLength(text.slice(from, index).split("\n").reverse());
    } else if (after?.[1] === "END" && after.index - index < MAX_KEY_CHARS) {
      end = after.index + after[0].length;
    } else {
      end += bodyLength(text.slice(end, Math.min(after?.index ?? Infinity, end + MAX_KEY_CHARS)).split("\n"));
    }
    return KEY_BODY.test(text.slice(start, end)) ? [{ start, end, kind: "a private key" }] : [];
  });
}

/** The length of a key's lines that lie beside a mark. The first is the rest of the mark's own line; the next may be short. */
function bodyLength(lines: string[]): number {
  const stop = lines.findIndex((line, at) => at > 1 && !KEY_BODY.test(line));
  return lines.slice(0, stop < 0 ? undefined : stop).join("\n").length;
}
