// Just enough of each language to tell its strings and comments from its code, without loading a grammar.
import type { Span } from "./lines";

export interface Syntax {
  /** `prose` may hold a code fence, and `data` any escape. Of `other` files, only quotes are known. */
  kind: "code" | "prose" | "data" | "other";
  tokens: RegExp;
}

type Token = Span & { type: "string" | "comment" | "escape" };

const quoted = (mark: string, stops = "\\n"): string =>
  `${mark}[^${mark}\\\\${stops}]*(?:\\\\[^][^${mark}\\\\${stops}]*)*`;
const toTheEnd = (open: string, close: string): string => `${open}[^]*?(?:${close}|$)`;

const QUOTES = [`${quoted('"')}"`, `${quoted("'")}'`];
const TRIPLE_QUOTES = [toTheEnd('"""', '"""'), toTheEnd("'''", "'''")];
const LONG_QUOTES = `${quoted('"', "")}(?:"|$)`;
/** A template's `${…}` may hold another. */
const TEMPLATE = "`(?:[^`\\\\$]+|\\\\[^]|\\$\\{(?:[^{}`]|`[^`]*`|\\{[^{}]*\\}){0,1000}\\}|[$\\\\])*(?:`|$)";
const HEREDOC = toTheEnd(String.raw`<<<?[-~]?["']?(?<tag>[A-Z_]+)\b`, String.raw`\n\s*\k<tag>\b`);
const RAW_STRINGS = [toTheEnd('\\br#+"', '"#+'), toTheEnd('R"\\w*\\(', '\\)\\w*"'), '@"(?:[^"]|"")*(?:"|$)'];
const REGEX = String.raw`/(?<=(?:^|[\n(,=:[!&|?{};>~+]|\b(?:return|case|when|if))[ \t]*/)(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n]){0,300}\]|[^/\\\n[]){1,2000}/`;
const SLASH_COMMENTS = ["//.*", toTheEnd("/\\*", "\\*/")];

const SYNTAXES: [files: RegExp, kind: Syntax["kind"], strings: string[], comments: string[]][] = [
  [/\.(?:[cm]?[jt]sx?)$/, "code", [TEMPLATE, ...QUOTES, REGEX], SLASH_COMMENTS],
  [/\.go$/, "code", [toTheEnd("`", "`"), ...QUOTES], SLASH_COMMENTS],
  [/\.rs$/, "code", [...RAW_STRINGS, String.raw`'(?:\\.|[^\\])'`, LONG_QUOTES], SLASH_COMMENTS],
  [
    /\.(?:[ch]|[ch]pp|cc|cxx|cs|java|kts?|scala|swift|dart|groovy|gradle|proto|s?css|less|jsonc?|ipynb)$/,
    "code",
    [...TRIPLE_QUOTES, ...RAW_STRINGS, ...QUOTES],
    SLASH_COMMENTS,
  ],
  [/\.(?:pyi?|toml|r|jl|exs?)$/, "code", [...TRIPLE_QUOTES, ...QUOTES], ["#.*"]],
  [/\.p[lm]$/, "other", [HEREDOC, ...QUOTES, REGEX, String.raw`[=!]~.*|\bq[qrw]?[^\w\s].*`], []],
  [
    /\.rb$/,
    "code",
    [HEREDOC, LONG_QUOTES, ...QUOTES, REGEX, String.raw`%[qQrw][{([].*[})\]]|\?\\.`],
    ["#.*", toTheEnd("=begin", "=end")],
  ],
  [
    /\.(?:mdx?|mdc|markdown|[qr]md|rst|txt|adoc|org|prompt|\w*rules)(?:\.\w+)?$|(?:^|\/)(?:readme|changelog)$/,
    "prose",
    ["`.*?`", ...QUOTES],
    [],
  ],
  [/\.(?:properties|pot?|[ct]sv|tex|sty|bib|snap|jsonl|ndjson|log|patch|diff|ics|map|golden|sed|l)$/, "data", [], []],
];

/** What a file's name says of its text. */
export function syntaxOf(path: string): Syntax {
  const known = SYNTAXES.find(([files]) => files.test(path.toLowerCase()));
  const [, kind = "other", strings = [HEREDOC, "`.*?`", ...QUOTES], comments = []] = known ?? [];
  const anyOf = (patterns: string[]): string => patterns.join("|") || "(?!)";
  const source = `(?<escape>\\\\[^])|(?<comment>${anyOf(comments)})|${anyOf(strings)}`;
  return { kind, tokens: new RegExp(source, "g") };
}

/** The strings and comments of a text, and the escapes that stand outside both. */
export function* tokensOf(text: string, { tokens }: Syntax): Generator<Token> {
  for (const { index, 0: match, groups } of text.matchAll(tokens)) {
    const type = groups?.escape ? "escape" : groups?.comment ? "comment" : "string";
    yield { type, start: index, end: index + match.length };
  }
}

/** Whether what follows these whole lines is inside a string or a comment. */
export function endsInLiteral(lines: string, syntax: Syntax): boolean {
  const text = `${lines}\0`;
  for (const { end } of tokensOf(text, syntax)) if (end === text.length) return true;
  return false;
}
