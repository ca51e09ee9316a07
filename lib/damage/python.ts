// Python, by ruff's parser and its analysis of scopes.
import { indentOf, isBlank } from "../engine/text/lines";
import { pythonChecker } from "./load-parsers";
import type { ParseResult } from "./parse-result";

const UNDEFINED = "F821";
const REDEFINED = "F811";
/** What Python's compiler refuses though its grammar allows it, such as `return` outside a function. */
const COMPILE_ERRORS = "F404 F407 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142 PLE1700".split(" ");
const SETTINGS = {
  "target-version": "py315",
  // By default, ruff lets any name with a leading underscore be defined twice.
  lint: { select: [UNDEFINED, REDEFINED, ...COMPILE_ERRORS], "dummy-variable-rgx": "^_$" },
};

const DEFINITION = /^\s*(?:async +)?(?:def|class)\b/;
/** A decorator with arguments or an owner may keep its function under another key, as `@given("a door")` does. */
const REGISTERING = /^[ \t]*@(?!.*(?:mark|patch|fixture|cache|wraps|dataclass|skip|abstract))\w+[.(]/m;
const MAX_DECORATOR_LINES = 40;
/** A comment that turns linters off for a whole file. One on a line of code says that this very line is meant. */
const FILE_NOQA = /(?<=#[ \t]{0,9}(?:ruff|flake8) ?: ?)noqa/gi;

export function parsePython(text: string, path: string): ParseResult {
  const found = pythonChecker(SETTINGS)(text.replace(FILE_NOQA, ""))
    .map(({ code, message, start_location: { row }, annotations }) => ({
      code: code ?? "",
      reason: message,
      line: row,
      name: /`(.+?)`/.exec(message)?.[1] ?? "",
      first_line: Math.min(row, ...annotations.map(({ location }) => location?.start_location.row ?? row)),
    }))
    .sort((a, b) => a.line - b.line);
  // A notebook's cell may `await` outside a function.
  const allowed = [UNDEFINED, REDEFINED, ...(/^# ?%%/m.test(text) ? ["F704", "PLE1142"] : [])];
  const errors = found
    .filter(({ code }) => !allowed.includes(code))
    .map(({ code, line, reason }) => ({ line, reason, ...(COMPILE_ERRORS.includes(code) && { key: code }) }));
  // A stub may use a name above its definition, and this build of ruff can't be told that it reads one.
  if (/\.pyi$/i.test(path)) return { errors };

  const lines = text.split("\n");
  const isDefinition = (line: number): boolean => DEFINITION.test(lines[line - 1] ?? "");
  const isDuplicate = (first: number, second: number): boolean => {
    const decorators = decoratorsAbove(lines, first);
    const isRegistered = REGISTERING.test(decorators) && decorators !== decoratorsAbove(lines, second);
    return isDefinition(first) && isDefinition(second) && !isRegistered;
  };
  return {
    errors,
    duplicates: found.filter(({ code, first_line, line }) => code === REDEFINED && isDuplicate(first_line, line)),
    // Nor can it be told that it reads a package's `__init__.py`, which has a `__path__`.
    unresolved: found.filter(({ code, name }) => code === UNDEFINED && name !== "__path__"),
  };
}

function decoratorsAbove(lines: string[], line: number): string {
  const above = lines.slice(Math.max(0, line - 1 - MAX_DECORATOR_LINES), line - 1);
  const depth = indentOf(lines[line - 1] ?? "").length;
  const isOutside = (each: string): boolean => isBlank(each) || !/^[\s@)]/.test(each.slice(depth));
  const rest = above.slice(above.findLastIndex(isOutside) + 1);
  const first = rest.findIndex((each) => each[depth] === "@");
  return first < 0 ? "" : rest.slice(first).join("\n");
}
