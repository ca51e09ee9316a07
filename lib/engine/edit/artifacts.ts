import { shorten } from "../../protocol/unicode";
import type { Cause } from "../failure";
import { joinLines } from "../patch/parse-patch";
import { isBlank } from "../text/lines";
import { endsInLiteral, type Syntax, syntaxOf } from "../text/literals";
import { surplusOf } from "../text/similarity";
import { findEscapedLine, findSwallowingComment, isEscapedTwice, joinsOldLine } from "./escaped-twice";

/** The whole lines that a change concerns, as they are and as they would be. */
interface Passage {
  /** All of the file above them. */
  above: string;
  oldLines: string[];
  newLines: string[];
  isWholeFile: boolean;
}

/** The file that changes are judged against. */
export interface Original {
  view: string;
  above: string;
  /** Its ending says what kind of text the file holds. */
  path: string;
  holds(pattern: RegExp): boolean;
}

type Artifact = { cause: Cause; message: string };

/** A quick test that lets nearly every text skip the rest. */
export const MAY_BE_ARTIFACT =
  /\\[nt"]|```|~~~|FILE|OUTLINE|ALREADY_SENT|left out|<{5}|>{5}|\*\*\* |-{5} S|\+{5} R|@@ -/;

const EDIT_MARKER =
  /^[ \t]*(?:[<-]{5,9} (?:SEARCH|ORIGINAL)|[>+]{5,9} (?:REPLACE|UPDATED)|\*\*\* (?:(?:Begin|End) Patch|(?:Add|Update|Delete) File: .*))[ \t]*$/m;
const PROMPT_LINE =
  /^[ \t]*(?:ALREADY_SENT\[.*\]:.*|FILE\[(?:.*\](?: \(sha256=.*|:)|.*\.\w+\])|(?:(?:#|\/\/) )?\[(?:…|\.{3}) (?:lines? \d+(?:[-–]\d+)? )?left out(?:: [^\]]*)? (?:…|\.{3})\]|OUTLINE \(line numbers.*)[ \t]*$|\[… image left out …\]/m;
const END_OF_FILE = /END_OF_FILE/;
const FENCE = /^[ \t]*`{3,}[\w+#. -]*$|^~~~[a-z]+$/m;
const DIFF_LINE = /^(?:@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*|<{7} \S.*|\*\*\* End of File)$/m;

/** What the new lines hold that belongs to a chat, a prompt or an edit format, and not to the file. */
export function findArtifact(file: Original, passage: Passage): Artifact | null {
  const syntax = syntaxOf(file.path);
  const old = new Set(passage.oldLines);
  const added = passage.newLines.flatMap((text, at) => (old.has(text) || isBlank(text) ? [] : [{ text, at }]));
  const isQuoted = (at: number): boolean => standsQuoted(passage, at, syntax);
  const first = (pattern: RegExp): { text: string; at: number } | undefined => {
    const line = added.find(({ text }) => pattern.test(text));
    return line && !file.holds(pattern) ? line : undefined;
  };
  const stray = ({ text }: { text: string }, home: string): Artifact => ({
    cause: "bad_text",
    message: `The line "${shorten(text.trim(), 60)}" belongs to ${home}, not to the file; leave it out.`,
  });

  // A new test or manual may quote these lines. In a file that had none, an edit that brings one has likely slipped.
  const isNewFile = passage.isWholeFile && passage.oldLines.every(isBlank);
  const marker = first(EDIT_MARKER);
  if (marker && !(isNewFile && isQuoted(marker.at))) return stray(marker, "an edit format");
  const frame = first(PROMPT_LINE) ?? loneEndOfFile(file, passage.newLines);
  if (frame && !(isNewFile && isQuoted(frame.at))) return stray(frame, "the prompt");

  const fence = first(FENCE);
  if (fence && (syntax.kind === "code" ? !isQuoted(fence.at) : isFenceAround(added, fence.at, passage, file.path))) {
    return stray(fence, "a Markdown fence around the code");
  }
  const header = syntax.kind === "code" ? first(DIFF_LINE) : undefined;
  if (header && !isQuoted(header.at)) return stray(header, "a diff or a merge");

  const isWholeFile = passage.isWholeFile && passage.newLines.filter((line) => !isBlank(line)).length === 1;
  const lost = surplusOf(passage.oldLines, passage.newLines);
  const escaped =
    findEscapedLine(added, syntax, isWholeFile) ??
    added.find(({ text }) => joinsOldLine(text, old, syntax)) ??
    (syntax.kind === "code" ? findSwallowingComment(added, lost) : undefined);
  if (!escaped || passage.oldLines.some((line) => isEscapedTwice(line, syntax, false)) || isQuoted(escaped.at))
    return null;
  const message =
    'The new text has `\\n` or `\\"` outside any string, so it is escaped once too often; send real line breaks and quotes.';
  return { cause: "escaped", message };
}

/** The word is also a common name for a constant or a here-document, but those are declared or used as well. */
function loneEndOfFile(file: Original, lines: string[]): { text: string; at: number } | undefined {
  const [text, another] = lines.filter((line) => END_OF_FILE.test(line));
  if (text !== "END_OF_FILE" || another !== undefined || file.holds(END_OF_FILE)) return undefined;
  return { text, at: lines.indexOf(text) };
}

/** Whether the fences in new lines that are not code stand around them. An indented one may be part of a text in YAML. */
function isFenceAround(lines: { text: string }[], first: number, passage: Passage, path: string): boolean {
  const syntax = syntaxOf(path);
  const fences = lines.filter(({ text }) => text.startsWith("```"));
  const isWrapped = fences.length > 1 && fences[0] === lines[0] && fences.at(-1) === lines.at(-1);
  if (syntax.kind === "prose") {
    // A page may be one block of code, but not one of Markdown; and `.txt` is also `requirements.txt`.
    const isPlain = /\.txt$/i.test(path) || /^`+(?:markdown|md)\s*$/.test(fences[0]?.text ?? "");
    return isWrapped && passage.isWholeFile && isPlain;
  }
  return isWrapped || (syntax.kind === "other" && fences.length % 2 === 1 && !standsQuoted(passage, first, syntax));
}

/** Whether a new line stands in a string or a comment; in prose, in a fence that is not the file's first line. */
function standsQuoted({ above, newLines }: Passage, at: number, syntax: Syntax): boolean {
  const text = above + joinLines(newLines.slice(0, at));
  if (syntax.kind !== "prose") return endsInLiteral(text, syntax);
  return !text.startsWith("```") && (text.match(/^[ \t]*```/gm)?.length ?? 0) % 2 === 1;
}
