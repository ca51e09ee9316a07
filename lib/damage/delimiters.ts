// Whether brackets and quotes pair up. No newer version of a language changes that, so it can be judged without a grammar.
import { lineAt, type Span } from "../engine/text/lines";
import type { ParseError } from "./parse-result";

/** A bracket or a quote, with its offset. */
interface Delimiter {
  text: string;
  at: number;
}

/** The error of an opener that nothing closes, of a closer that nothing opened, or of two that don't belong together. */
function unpaired(text: string, opener: Delimiter | undefined, closer?: Delimiter): ParseError {
  const [first, last] = [lineAt(text, opener?.at ?? 0), lineAt(text, closer?.at ?? text.length)];
  if (!closer)
    return { line: first, within: [first, last], reason: `the \`${opener?.text}\` of line ${first} is never closed` };
  const fault = opener ? `does not close the \`${opener.text}\` of line ${first}` : "closes nothing";
  return { line: last, within: [first, last], reason: `the \`${closer.text}\` of line ${last} ${fault}` };
}

const STRING = /"(?:\\[\s\S]|[^"\\\n])*"/;
const LONG_STRING = /"(?:\\[\s\S]|[^"\\])*"/;
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,2})'/;
/** What is left of a character that has lost a quote. */
const LONE_QUOTE = /(?<lone>['`])/;
const BLOCK_COMMENT = /\/\*[\s\S]*?\*\//;
const SLASH_COMMENTS = [/\/\/.*/, BLOCK_COMMENT];

/** A line of the preprocessor, with those that a backslash or a comment joins to it. */
const DIRECTIVE = /^([ \t]*#(?:"(?:\\.|[^"\\\n])*"|\/\/(?:\\\n|.)*|\/\*[\s\S]*?\*\/|\\\n|.)*)/m;
/** A condition under which any text may stand. */
const NO_CODE = /if\s+(?:0|false)\b|if(?:def| +defined)[ (]+__ASSEMBL/;

/** By language: its comments and literals, in which a bracket is only text. */
export const LITERALS = {
  go: [...SLASH_COMMENTS, STRING, CHARACTER, /`[^`]*`/, LONE_QUOTE],
  rust: [
    /\/\/.*|\/\*(?:[^*/]|\*(?!\/)|\/(?!\*)|\/\*(?:[^*]|\*(?!\/))*\*\/)*\*\//,
    /\b[bc]?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /'(?:\\.[^'\n]{0,8}|[^'\\\n]|[\uD800-\uDBFF].)'/,
    LONG_STRING,
  ],
  java: [...SLASH_COMMENTS, /"""(?:\\[\s\S]|[^\\])*?"""/, STRING, CHARACTER, LONE_QUOTE],
  "c-sharp": [
    ...SLASH_COMMENTS,
    /(?<quotes>"{3,})[\s\S]*?\k<quotes>/,
    /(?:\$@|@\$)"(?:""|\{\{|\{(?:[^{}"']|'\\?.'|'(?!\\?.')|"[^"\n]*")+\}|[^"{])*"|@"(?:""|[^"])*"/,
    /\$"(?:\\.|\{\{|\{(?:[^{}"']|'\\?.'|'(?!\\?.')|"(?:\\.|[^"\\\n])*")+\}|[^"\\\n{])*"/,
    STRING,
    CHARACTER,
    LONE_QUOTE,
  ],
  cpp: [
    /\/\/(?:\\\n|.)*|R"(?<tag>[^\s()"]{0,16})\([\s\S]*?\)\k<tag>"/,
    BLOCK_COMMENT,
    STRING,
    // A character may be several. Within a word, a quote parts digits, or is prose that no compiler reads.
    /'(?:\\.[^'\n]{0,16}|[^'\\\n]{1,4})'|(?<lone>(?<!\w)')/,
  ],
  php: [
    /(?:^|\?>)[\s\S]*?(?:<\?(?!xml)|$)|__halt_compiler\(\);[\s\S]*/,
    /(?:\/\/|#(?!\[))(?:(?!\?>).)*/,
    BLOCK_COMMENT,
    /<<< *["']?(?<tag>\w+)\b[\s\S]*?\n[ \t]*\k<tag>\b/,
    /"(?:\\[\s\S]|\{\$[^{}\n]*\}|[^"\\])*?"|'(?:\\[\s\S]|[^'\\])*'|(?<lone>')/,
  ],
  powershell: [
    /`[\s\S]|<#[\s\S]*?#>|(?<!\w)#.*|@(?<quote>["']) *\n[\s\S]*?\n\k<quote>@|'[^']*'|(?<lone>')/,
    /\$\{[^}\n]*\}|\s--%\s.*|[“”„][^“”„"]*[“”„"]|[‘’][^‘’']*[‘’']/,
    /"(?:`[\s\S]|\$\((?:"[^"]*"|'[^']*'|[^()"']|\((?:[^()]|\([^()]*\))*\))*\)|\$(?!\()|[^"`$])*"/,
  ],
  css: [
    BLOCK_COMMENT,
    /\\.|(?<!\S)\/\/.*|(?:url|URL)\((?:\\.|[^"')\\])*\)/,
    STRING,
    /'(?:\\[\s\S]|[^'\\\n])*'|(?<lone>')/,
  ],
} satisfies Record<string, RegExp[]>;

/**
 * The first bracket, quote or comment that has no partner; or else the text with its literals blanked out. `bodies` are
 * the insides of its braces, and its `//` comments, in the order in which they end.
 */
export type Scanned = { error: ParseError } | { code: string; bodies: Span[] };

export function scanDelimiters(text: string, literals: RegExp[]): Scanned {
  const tokens = new RegExp(`${literals.map(({ source }) => source).join("|")}|(?<mark>[()[\\]{}"]|/\\*)`, "g");
  const open: Delimiter[] = [];
  const bodies: Span[] = [];
  let [code, copied] = ["", 0];
  for (const { 0: token, index: at, groups } of text.matchAll(tokens)) {
    const delimiter = { text: token, at };
    if (!groups?.mark && !groups?.lone) {
      code += text.slice(copied, at) + (/^[/#]/.test(token) ? "" : '""') + token.replace(/[^\n]+/g, "");
      copied = at + token.length;
      if (token.startsWith("//")) bodies.push({ start: at, end: copied });
    } else if ("([{".includes(token)) open.push(delimiter);
    else if (!")]}".includes(token)) return { error: { ...unpaired(text, delimiter), within: undefined } };
    else {
      const opener = open.pop();
      if (opener?.text !== "([{"[")]}".indexOf(token)]) return { error: unpaired(text, opener, delimiter) };
      if (opener?.text === "{") bodies.push({ start: opener.at + 1, end: at });
    }
  }
  return open.length > 0 ? { error: unpaired(text, open.at(-1)) } : { code: code + text.slice(copied), bodies };
}

/**
 * `scanDelimiters` for a text with a preprocessor. Two branches may each open the one block, two `#if`s may share a
 * pair, and a macro may stand for a brace. So it is broken only if it is in each of these readings.
 */
export function scanBranches(text: string, literals: RegExp[]): Scanned {
  const whole = scanDelimiters(withBranches(text, "all"), literals);
  if ("code" in whole) return whole;
  const byBranch = (source: string): Scanned => {
    const first = scanDelimiters(withBranches(source, "first"), literals);
    return "error" in first ? first : scanDelimiters(withBranches(source, "last"), literals);
  };
  const plain = byBranch(withBraceMacros(text));
  // An `#if` right below an `#endif` may be meant as its `#elif`.
  const chained = "error" in plain && byBranch(text.replace(/endif.*(\n\s*#\s*)if/g, "$1elif"));
  return chained && "code" in chained ? chained : plain;
}

/** Puts in place of each macro the braces that its definition leaves unpaired. */
function withBraceMacros(text: string): string {
  const braces = new Map<string, string>();
  for (const [, name = "", body = ""] of text.matchAll(/^[ \t]*#\s*define +(\w+)((?:\\\n|.)*)/gm)) {
    const surplus = body.split("{").length - body.split("}").length;
    if (surplus !== 0) braces.set(name, (surplus > 0 ? "{" : "}").repeat(Math.abs(surplus)));
  }
  return text.replace(/\w+/g, (word) => braces.get(word) ?? word);
}

/** Blanks the preprocessor's lines, what stands under `#if 0`, and the branches that are not wanted. */
function withBranches(text: string, wanted: "all" | "first" | "last"): string {
  const blank = (part: string): string => part.replace(/[^\n]+/g, "");
  const open: { above: string; isFirst: boolean; isDead: boolean }[] = [];
  let code = "";
  for (const [index, part] of text.split(DIRECTIVE).entries()) {
    const directive = index % 2 === 1 ? /#\s*(if|el|endif|)/.exec(part)?.[1] : undefined;
    const ended = directive === "el" || directive === "endif" ? open.pop() : undefined;
    if (ended) {
      const isWanted = { all: true, first: ended.isFirst, last: directive === "endif" }[wanted];
      code = ended.above + (isWanted && !ended.isDead ? code : blank(code));
    }
    if (directive === "if" || directive === "el") {
      open.push({ above: code, isFirst: !ended || ended.isDead, isDead: NO_CODE.test(part) });
      code = "";
    }
    code += directive === undefined ? part : blank(part);
  }
  return open.map(({ above }) => above).join("") + code;
}

/** CSS gains syntax every year, so it is held only to its brackets, and to a declaration that runs into the next. */
export function cssErrors(text: string): ParseError[] {
  const scanned = scanDelimiters(text, LITERALS.css);
  if ("error" in scanned) return [scanned.error];
  const lost = /^[ \t]+[\w-]+: [^;{}\n]*[^;{},\s] *\n\s*[\w-]+: [^{\n]*;/m.exec(scanned.code);
  return lost ? [{ line: lineAt(scanned.code, lost.index), reason: "missing `;`", key: lost[0] }] : [];
}
