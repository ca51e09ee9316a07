// The faults of a Makefile that can be told without running make: a recipe with no tab, and a lost `endif` or `endef`.
import type { ParseError } from "./parse-result";

/** A bare `if` is Automake's. A variable may have any of these names. */
const CONDITIONAL = /^\s*(ifn?(?:eq|def)|if(?= +!?\w+\s*$)|else|endif)(?![\w.:-]|\s*[:?+!]*=)/;
/** Whether such a line is a recipe can depend on which branches make takes. */
const CONDITIONAL_AFTER_TAB = /^\t[ \t]*(?:ifn?(?:eq|def)|endif)\b/m;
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
  // The lines of the `define`s and the conditions that are open.
  const [defines, conditions]: [number[], number[]] = [[], []];
  let [isInRule, isContinued, isBelowRule] = [false, false, false];
  let strayEnd: number | undefined;
  for (const [index, whole] of text.split("\n").entries()) {
    const isSkipped = isContinued || (isInRule && whole.startsWith("\t"));
    isContinued = whole.endsWith("\\");
    if (isSkipped) continue;
    if (isBelowRule && SPACED_COMMAND.test(whole)) errors.push({ line: index + 1, reason: NO_TAB, key: whole });
    isBelowRule = false;
    const line = withoutReferences(whole).replace(/(?<!\\)#.*/, "");
    const conditional = CONDITIONAL.exec(line)?.[1];
    // Inside a definition, make takes no line that starts with a tab for a directive.
    const isText = defines.length > 0 && whole.startsWith("\t");
    if (!isText && /^\s*(?:(?:export|override|private) +)*define\s+(?![:?+!]*=)/.test(line)) defines.push(index + 1);
    if (defines.length > 0) {
      if (!isText && /^\s*endef\b/.test(line)) defines.pop();
    } else if (conditional?.startsWith("if")) conditions.push(index + 1);
    else if (conditional) {
      if (conditions.length === 0) strayEnd ??= index + 1;
      if (conditional === "endif") conditions.pop();
    } else if (ASSIGNMENT.test(line) || DIRECTIVE.test(line)) isInRule &&= /^[.!]/.test(line);
    else if (RULE.test(line)) isInRule = isBelowRule = true;
    // A line of references alone may expand to anything, and the rest of a continued one may hold its colon.
    else if (!/^[\s$;]*$/.test(line) && !(isContinued && !/^ +[^$\s]/.test(line))) {
      const reason = whole.startsWith("\t") ? "this recipe has no rule above it" : NO_TAB;
      if (isInRule || !line.includes("$")) errors.push({ line: index + 1, reason, key: whole });
    }
  }
  const unpaired = (line: number | undefined, reason: string): ParseError[] =>
    line === undefined ? [] : [{ line, reason, key: reason }];
  errors.push(...unpaired(defines[0], "this `define` has no `endef`"));
  if (CONDITIONAL_AFTER_TAB.test(text)) return errors;
  return errors.concat(
    unpaired(conditions[0], "this condition has no `endif`"),
    unpaired(strayEnd, "no condition is open here"),
  );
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
