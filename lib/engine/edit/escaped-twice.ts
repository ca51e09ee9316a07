import { type Syntax, syntaxOf, tokensOf } from "../text/literals";

/** After a line break comes indentation or an empty line, which a `\n` that is meant seldom has. */
const BEFORE_INDENT = /^\\n(?: {2}|\t|\\[tn])/;
/** Code that a comment has swallowed. */
const BEFORE_STATEMENT = /^\\n[\w.]+(?: [\w.]+)?(?: = |\()/;

/** Whether a line has `\n` where a line should end, or `\"` where a string should start. */
export function isEscapedTwice(line: string, syntax: Syntax, isWholeFile: boolean): boolean {
  if (syntax.kind === "data") return false;
  const { inCode, inText } = escapesIn(line, syntax);
  if (inCode.some((rest) => /^\\[n"]/.test(rest))) return true;
  const breaks = inText.filter((rest) => rest.startsWith("\\n"));
  if (breaks.some((rest) => BEFORE_INDENT.test(rest) || (syntax.kind === "code" && BEFORE_STATEMENT.test(rest))))
    return true;
  return isWholeFile && breaks.length > 0 && (/[^\\]\\n$/.test(line) || (syntax.kind === "code" && breaks.length > 1));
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
