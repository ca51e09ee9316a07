// Python's grammar for tree-sitter takes arguments in any order, and a model that adds one often puts it in the wrong place.

const KEYWORD = /^([\w\x80-\uffff]+)\s*=(?!=)/;
const HAS_DEFAULT = /(?<![=!<>:])=(?!=)/;
const DEFINITION = /^(?:async\s+)?def\s+[\w\x80-\uffff]+\s*$/;

/** What is wrong with the arguments or parameters in one statement, whose strings are emptied. */
export function argumentFault(code: string): string | null {
  const first = code.indexOf("(");
  // The commas of a lambda would be taken for the call's, and so might those of an f-string that nests its quotes.
  if (first < 0 || !code.includes("=", first) || /\blambda\b|\b(?:r?[ft]|[ft]r)""/i.test(code)) return null;
  const open: string[] = [""];
  for (const [token] of code.matchAll(/[()[\]{}]|[^()[\]{}]+/g)) {
    if ("([{".includes(token)) open.push("");
    else if (")]}".includes(token)) {
      const items = (open.pop() ?? "").split(",").map((item) => item.trim());
      const isDefinition = open.length === 1 && DEFINITION.test(open[0] ?? "");
      const fault = token === ")" && (isDefinition ? parameterFault : callFault)(items.filter(Boolean));
      if (fault) return fault;
      open.push(`${open.pop() ?? ""}()`);
    } else open.push(`${open.pop() ?? ""}${token.replaceAll("\\\n", " ")}`);
  }
  return null;
}

function callFault(items: string[]): string | null {
  const keywords = new Set<string>();
  for (const item of items) {
    const keyword = KEYWORD.exec(item)?.[1];
    if (keyword && keywords.has(keyword)) return `the argument \`${keyword}\` is repeated`;
    if (keyword) keywords.add(keyword);
    else if (keywords.size > 0 && !item.startsWith("*")) return "a positional argument follows a keyword argument";
  }
  return null;
}

function parameterFault(items: string[]): string | null {
  let hasDefaults = false;
  for (const item of items) {
    if (item.startsWith("*")) return null;
    if (HAS_DEFAULT.test(item)) hasDefaults = true;
    else if (hasDefaults && item !== "/") return "a parameter without a default follows one with a default";
  }
  return null;
}
