import type { Filter, Term, Value } from "./filter";
import { looksLikeCode } from "./parse-query";

/** The text that `parseQuery` reads back as this very filter. */
export function printQuery(filter: Filter): string {
  return filter.map(printTerm).join(" ");
}

/** A key's value as it has to be typed. */
export function printValue({ text, prefix }: Value): string {
  return (/[\s,"]|\*$/.test(text) ? quote(text) : text) + (prefix ? "*" : "");
}

function printTerm({ key, values, negated }: Term): string {
  const body = key === "text" ? values.map(printWords).join(",") : `${key}:${values.map(printValue).join(",")}`;
  return negated ? `-${body}` : body;
}

function printWords(value: Value): string {
  return /^-|:/.test(value.text) || looksLikeCode(value.text) ? quote(value.text) : printValue(value);
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
