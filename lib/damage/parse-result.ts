/** A place in a text, with what is wrong there. */
export interface SyntaxFault {
  line: number;
  /** Where a parser can only say that the fault lies in these lines. */
  last_line?: number;
  reason: string;
}

/** A definition of something that its scope has defined already. */
export interface Duplicate {
  name: string;
  line: number;
  first_line: number;
}

/** What a parser makes of a text. */
export type ParseResult = { fault: SyntaxFault } | { duplicates: Duplicate[] };

/** Takes a text with no BOM and with LF endings. Null means that it can't tell. */
export type Parse = (text: string) => ParseResult | null;
