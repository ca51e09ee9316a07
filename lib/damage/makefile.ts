// The one fault of a Makefile that can be told without running make: a recipe's line that does not start with a tab.
import type { ParseError } from "./parse-result";

const CONDITIONAL = /^\s*(?:ifn?(?:eq|def)|else|endif)\b/;
/** GNU make's, and those of BSD's and Microsoft's, which start with a mark. */
const DIRECTIVE = /^(?:[.!]\s*[a-z]+\b|\s*(?:[-s]?include|(?:un)?export|override|private|undefine|vpath|-?load)\b)/;
/** `$(CC) …` and `CI=1 npm test`. Make could read them otherwise, but right below a rule they are meant as commands. */
const SPACED_COMMAND = /^ +(?:\$[({]\w+[)}](?![^ ]*\s*[:=+?])|\w+=\S* +[^\s#])/;
const ASSIGNMENT = /^\s*[^\s:=]+\s*(?:[?+!]|:{1,3})?=/;
const RULE = /^\S[^=]*?:|^ +[^\s"':]+ *::?(?:\s|$)/;
const NO_TAB = "a recipe's line must start with a tab";

export function makefileErrors(text: string): ParseError[] {
  if (text.includes(".RECIPEPREFIX")) return [];
  const errors: ParseError[] = [];
  let [isInRule, isContinued, defines] = [false, false, 0];
  let isBelowRule = false;
  for (const [index, whole] of text.split("\n").entries()) {
    const isSkipped = isContinued || (isInRule && whole.startsWith("\t"));
    isContinued = whole.endsWith("\\");
    if (isSkipped) continue;
    if (isBelowRule && SPACED_COMMAND.test(whole)) errors.push({ line: index + 1, reason: NO_TAB, key: whole });
    isBelowRule = false;
    const line = withoutReferences(whole).replace(/(?<!\\)#.*/, "");
    if (/^\s*(?:(?:export|override) +)*define\s/.test(line)) defines += 1;
    if (defines > 0) {
      if (/^\s*endef\b/.test(line)) defines -= 1;
    } else if (ASSIGNMENT.test(line) || DIRECTIVE.test(line)) isInRule &&= /^[.!]/.test(line);
    else if (RULE.test(line)) isInRule = isBelowRule = true;
    // A line of references alone may expand to anything, and the rest of a continued one may hold its colon.
    else if (!CONDITIONAL.test(line) && !/^[\s$;]*$/.test(line) && !(isContinued && !/^ +[^$\s]/.test(line))) {
      const reason = whole.startsWith("\t") ? "this recipe has no rule above it" : NO_TAB;
      if (isInRule || !line.includes("$")) errors.push({ line: index + 1, reason, key: whole });
    }
  }
  return errors;
}

/** Each `$(…)` becomes a lone `$`. One that is still open takes the rest of the line. */
function withoutReferences(line: string): string {
  let [rest, depth] = ["", 0];
  for (const [token] of line.matchAll(/\$[({]|[\s\S]/g)) {
    if (depth === 0) rest += token.charAt(0);
    if (token.length === 2 || (depth > 0 && "({".includes(token))) depth += 1;
    else if (depth > 0 && ")}".includes(token)) depth -= 1;
  }
  return rest;
}
