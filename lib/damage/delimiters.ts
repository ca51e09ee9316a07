// Whether brackets and quotes pair up. No newer version of a language changes that, so it can be judged without a grammar.
import { lineAt } from "../engine/text/lines";
import type { ParseError } from "./parse-result";

/** A bracket, quote or keyword, with its offset. */
export interface Delimiter {
  text: string;
  at: number;
}

/** The error of an opener that nothing closes, of a closer that nothing opened, or of two that don't belong together. */
export function unpaired(text: string, opener: Delimiter | undefined, closer?: Delimiter): ParseError {
  const [first, last] = [lineAt(text, opener?.at ?? 0), lineAt(text, closer?.at ?? text.length)];
  if (!closer)
    return { line: first, within: [first, last], reason: `the \`${opener?.text}\` of line ${first} is never closed` };
  const fault = opener ? `does not close the \`${opener.text}\` of line ${first}` : "closes nothing";
  return { line: last, within: [first, last], reason: `the \`${closer.text}\` of line ${last} ${fault}` };
}

const STRING = /"(?:\\[\s\S]|[^"\\\n])*"/;
const LONG_STRING = /"(?:\\[\s\S]|[^"\\])*"/;
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,2})'/;
const BLOCK_COMMENT = /\/\*[\s\S]*?\*\//;
const SLASH_COMMENTS = [/\/\/.*/, BLOCK_COMMENT];

/** By language: its comments and literals, in which a bracket is only text. */
export const LITERALS = {
  go: [...SLASH_COMMENTS, STRING, CHARACTER, /`[^`]*`/],
  rust: [
    /\/\/.*|\/\*(?:[^*/]|\*(?!\/)|\/(?!\*)|\/\*(?:[^*]|\*(?!\/))*\*\/)*\*\//,
    /\b[bc]?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /'(?:\\.[^'\n]{0,8}|[^'\\\n]|[\uD800-\uDBFF].)'/,
    LONG_STRING,
  ],
  java: [...SLASH_COMMENTS, /"""(?:\\[\s\S]|[^\\])*?"""/, STRING, CHARACTER],
  cSharp: [
    ...SLASH_COMMENTS,
    /(?<quotes>"{3,})[\s\S]*?\k<quotes>/,
    /(?:\$@|@\$)"(?:""|\{\{|\{(?:[^{}"]|"[^"\n]*")+\}|[^"{])*"|@"(?:""|[^"])*"/,
    /\$"(?:\\.|\{\{|\{(?:[^{}"]|"(?:\\.|[^"\\\n])*")+\}|[^"\\\n{])*"/,
    STRING,
    CHARACTER,
  ],
  cpp: [/\/\/(?:\\\n|.)*/, BLOCK_COMMENT, /R"(?<tag>[^\s()"]{0,16})\([\s\S]*?\)\k<tag>"/, STRING, CHARACTER],
  php: [
    /(?:^|\?>)[\s\S]*?(?:<\?|$)/,
    /(?:\/\/|#(?!\[))(?:(?!\?>).)*/,
    BLOCK_COMMENT,
    /<<< *["']?(?<tag>\w+)\b[\s\S]*?\n[ \t]*\k<tag>\b/,
    /"(?:\\[\s\S]|\{\$[^{}\n]*\}|[^"\\])*?"|'(?:\\[\s\S]|[^'\\])*'|(?<lone>')/,
  ],
  powershell: [
    /`[\s\S]|<#[\s\S]*?#>|(?<!\w)#.*|@(?<quote>["']) *\n[\s\S]*?\n\k<quote>@|'[^']*'|(?<lone>')/,
    /"(?:`[\s\S]|\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\$(?!\()|[^"`$])*"/,
  ],
  css: [BLOCK_COMMENT, /\\.|url\([^"')]*\)/, STRING, /'(?:\\[\s\S]|[^'\\\n])*'|(?<lone>')/],
} satisfies Record<string, RegExp[]>;

/** The first bracket, quote or comment that has no partner; or else the text with its literals blanked out. */
export function scanDelimiters(text: string, literals: RegExp[]): { error: ParseError } | { code: string } {
  const tokens = new RegExp(`${literals.map(({ source }) => source).join("|")}|(?<mark>[()[\\]{}"]|/\\*)`, "g");
  const open: Delimiter[] = [];
  let [code, copied] = ["", 0];
  for (const { 0: token, index: at, groups } of text.matchAll(tokens)) {
    const delimiter = { text: token, at };
    if (!groups?.mark && !groups?.lone) {
      code += text.slice(copied, at) + (/^[/#]/.test(token) ? "" : '""') + token.replace(/[^\n]+/g, "");
      copied = at + token.length;
    } else if ("([{".includes(token)) open.push(delimiter);
    else if (!")]}".includes(token)) return { error: { ...unpaired(text, delimiter), within: undefined } };
    else if (open.at(-1)?.text === "([{"[")]}".indexOf(token)]) open.pop();
    else return { error: unpaired(text, open.at(-1), delimiter) };
  }
  return open.length > 0 ? { error: unpaired(text, open.at(-1)) } : { code: code + text.slice(copied) };
}

/** Blanks the preprocessor's lines, and all but the first branch of each `#if`, since a branch may hold half a statement. */
export function firstBranches(text: string): string {
  const branches: ("taken" | "skipped" | "next")[] = [];
  return text.replace(/^(?:[ \t]*#(?:\/\*[\s\S]*?\*\/|\\\n|.)*|.+)/gm, (line) => {
    const directive = /^\s*#\s*(if|el|endif|)/.exec(line)?.[1];
    const isDead = branches.length > 0 && branches.at(-1) !== "taken";
    if (directive === "if") branches.push(isDead ? "skipped" : /if\s+(?:0|false)\b/.test(line) ? "next" : "taken");
    if (directive === "el") branches.push(branches.pop() === "next" ? "taken" : "skipped");
    if (directive === "endif") branches.pop();
    return directive !== undefined || isDead ? line.replace(/[^\n]+/g, "") : line;
  });
}

/** CSS gains syntax every year, so it is held only to its brackets, and to a declaration that runs into the next. */
export function cssErrors(text: string): ParseError[] {
  const scanned = scanDelimiters(text, LITERALS.css);
  if ("error" in scanned) return [scanned.error];
  const lost = /^[ \t]+[\w-]+: [^;{}\n]*[^;{},\s] *\n\s*[\w-]+: [^{\n]*;/m.exec(scanned.code);
  return lost ? [{ line: lineAt(scanned.code, lost.index), reason: "missing `;`", key: lost[0] }] : [];
}
