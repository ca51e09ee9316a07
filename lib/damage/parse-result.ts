import type { Span } from "../engine/text/lines";

export interface ParseError {
  line: number;
  /** The lines that may hold the cause, where that can lie far from `line`, as a lost bracket does. */
  within?: [first: number, last: number];
  reason: string;
  /** Set if the rest of the file could still be read. An error with the same key in the old text is not a new one. */
  key?: string;
}

/** A name, with the line where it stands. */
export interface NameUse {
  name: string;
  line: number;
}

/** A definition of something that its scope has defined already. */
export interface Duplicate extends NameUse {
  first_line: number;
}

/** What a parser makes of a text. An empty result also stands for a text that it has no opinion on. */
export interface ParseResult {
  errors?: ParseError[];
  duplicates?: Duplicate[];
  /** The first use of each name that nothing in the file defines. */
  unresolved?: NameUse[];
  /** Every name that the file declares, in any scope. Only for a language whose other names may be globals. */
  declared?: Set<string>;
  /** Only its delimiters could be judged, so it may have other faults. */
  isPartial?: boolean;
  /** Its errors may be only those of a template that has yet to be rendered. */
  mayBeTemplate?: boolean;
}

/** Takes a text with no BOM and with LF endings. It may pass over the faults that a change within `changed` can't cause. */
export type Parse = (text: string, path: string, changed?: Span) => ParseResult;

/**
 * Notes a definition in a scope, and gives it back if the scope has had one like it.
 * @param firstLines The scope: the line of each thing that it has defined.
 * @param variant Tells apart what may share a name: overloads, accessors, a type and a value.
 */
export function define(firstLines: Map<string, number>, name: string, line: number, variant = ""): Duplicate[] {
  const first_line = firstLines.get(`${variant} ${name}`);
  if (first_line !== undefined) return [{ name, line, first_line }];
  firstLines.set(`${variant} ${name}`, line);
  return [];
}
