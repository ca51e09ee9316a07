import { isBlank } from "../text/lines";
import { type Syntax, syntaxOf, tokensOf } from "../text/literals";

/** After a line break comes indentation or an empty line, which a `\n` that is meant seldom has. */
const BEFORE_INDENT = /^\\n(?: {2}|\t|\\[tn])/;
/** Code that a comment has swallowed. */
const BEFORE_STATEMENT = /^\\n(?:[\w.]+,? ){0,3}[\w.]+(?: [-+*/:|&]?= |\(|\+\+|--;)/;
const COMMENT_LINE = /^\s*(?:#|\/\/|--|;|%|::|rem\s).*\w/i;
/** A command or an import that is glued to the end of a comment. */
const COMMENT_BEFORE_COMMAND =
  /^\s*(?:#|\/\/|-- )[^`"]*?[^\s\\'`"]\\n(?:[\w./-]+ +[-/"'$~.]|(?:import|from|return|export|const|let|def|if|for|set|cd|echo|npm|npx|pip|git|make|select|[A-Z]{3,}) \S|\w+=\S)/;
const BEFORE_KEY = /^\\n[\w-]+: /;
/** An escape by itself between quotes, slashes or spaces is meant, also in a kind of string that is not known here. */
const LONE_ESCAPE = /(?<=(["']))\\(?=n\1)|(?<=\/)\\(?=n\/[^/*])|(?<= )\\(?=n \S)/g;
const LAST_BREAK = /[^\\]\\n$/;
const WINDOWS_PATH = /\b[A-Z]:\\/;
const ESCAPED_INDENT = /^\\t|[:{;]\\n(?: {2}|\\t)/;
const BARE_QUOTE = /(?<!\\)"/;
/** Text that was escaped twice has next to no real line breaks. */
const MAX_ESCAPED_LINES = 3;

/** The first of some new lines that is escaped once too often. Among many real lines, it takes a surer sign. */
export function findEscapedLine<Line extends { text: string }>(
  lines: Line[],
  syntax: Syntax,
  isWholeFile: boolean,
): Line | undefined {
  if (lines.length <= MAX_ESCAPED_LINES) return lines.find(({ text }) => isEscapedTwice(text, syntax, isWholeFile));
  if (syntax.kind !== "code") return undefined;
  const isEveryQuoteEscaped = !lines.some(({ text }) => BARE_QUOTE.test(text));
  const hasSign = (text: string): boolean => ESCAPED_INDENT.test(text) || (isEveryQuoteEscaped && text.includes('"'));
  return lines.find(({ text }) => hasSign(text) && isEscapedTwice(text, syntax, false));
}

/** Whether a `\n` joins a comment to more text, and one of the parts was a whole line. Nothing else may give that away. */
export function joinsOldLine(line: string, oldLines: Set<string>, syntax: Syntax): boolean {
  const parts = line.split(/(?<!\\)\\n/).filter((part) => !isBlank(part));
  const isComment = COMMENT_LINE.test(parts[0] ?? "");
  return syntax.kind !== "data" && isComment && parts.length > 1 && parts.some((part) => oldLines.has(part));
}

/** The comment with a `\n` glued into it, if code has given way to nothing but comments. */
export function findSwallowingComment<Line extends { text: string }>(added: Line[], lost: string[]): Line | undefined {
  const losesCode = lost.some((line) => /\w/.test(line) && !COMMENT_LINE.test(line));
  if (!losesCode || lost.join("").includes("\\n") || !added.every(({ text }) => COMMENT_LINE.test(text))) return;
  return added.find(({ text }) => /^[^`"]*[^\s\\'`"]\\n\S/.test(text) && !WINDOWS_PATH.test(text));
}

/** Whether a line has `\n` where a line should end, `\t` where it is indented, or `\"` where a string should start. */
export function isEscapedTwice(line: string, syntax: Syntax, isWholeFile: boolean): boolean {
  if (syntax.kind === "data") return isWholeFile && LAST_BREAK.test(line);
  if (syntax.kind !== "prose" && COMMENT_BEFORE_COMMAND.test(line)) return true;
  const isCode = syntax.kind === "code";
  const { inCode, inText } = escapesIn(line.replace(LONE_ESCAPE, ""), syntax);
  if (inCode.some((rest) => /^\\[n"]/.test(rest)) || (isCode && line.startsWith("\\t"))) return true;
  const breaks = inText.filter((rest) => rest.startsWith("\\n"));
  const nextLine = isCode ? BEFORE_STATEMENT : BEFORE_KEY;
  if (breaks.some((rest) => BEFORE_INDENT.test(rest) || nextLine.test(rest))) return true;
  return isWholeFile && breaks.length > 0 && (LAST_BREAK.test(line) || (breaks.length > 1 && !WINDOWS_PATH.test(line)));
}

/** The text from each unquoted escape on. In a comment, or a file of unknown syntax, an escape proves less. */
function escapesIn(line: string, syntax: Syntax): { inCode: string[]; inText: string[] } {
  const inCode: string[] = [];
  let inText: string[] = [];
  for (const { type, start, end } of tokensOf(line, syntax)) {
    if (type === "escape") (syntax.kind === "code" ? inCode : inText).push(line.slice(start, start + 80));
    if (type === "comment") inText = inText.concat(escapesIn(line.slice(start, end), syntaxOf("")).inText);
  }
  return { inCode, inText };
}
