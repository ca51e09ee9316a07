import { indentOf, isBlank } from "../text/lines";
import type { LineTable } from "./line-table";
import type { PatchHunk } from "./parse-patch";

/** Git takes the nearest line above a hunk that starts like this for the hunk's scope. */
const TOP_LEVEL = /^[A-Za-z_$]/;
/** Git cuts a scope's text at 80 bytes, also in the middle of a word. */
const CUT_LENGTH = 60;
const NEAR_LINES = 200;
const WORD = /[\p{L}\p{N}_$]/u;
/** A bare name is a scope only where it is defined. */
const DEFINES = /\b(?:def|class|function|func|fn) +$/;
/** These may stand at a block's own depth without ending it: its brackets, a comment, a directive. */
const CONTINUES_BLOCK = /^(?:[{})\]#]|\/[/*])/;

/** Finds the lines that hunks name after their `@@`. The file is searched only for a hunk that the lines around it don't settle. */
export class Scopes {
  private readonly ends = new Map<number, number>();
  private named: Map<string, number[]> | undefined;
  /** The last line that was looked up from, and the top-level line above it. */
  private walked = { from: 0, found: -1 };

  constructor(
    private readonly lines: LineTable,
    private readonly hunks: PatchHunk[],
  ) {}

  /** Whether a hunk that starts here has no scope, or the one that git would give it. */
  agreesWith({ scopes }: PatchHunk, start: number): boolean {
    const [scope] = scopes;
    if (scope === undefined) return true;
    if (scopes.length > 1 || start < this.walked.from) return false;
    let at = start - 1;
    while (at >= this.walked.from && !TOP_LEVEL.test(this.lines.line(at) ?? "")) at -= 1;
    this.walked = { from: start, found: at >= this.walked.from ? at : this.walked.found };
    const top = this.lines.line(this.walked.found) ?? "";
    return top.startsWith(scope) && names(scope, top);
  }

  /** Whether a hunk has no scope, or the whole of it stands on a line not far above this one. */
  isNear({ scopes }: PatchHunk, start: number): boolean {
    const from = Math.max(0, start - NEAR_LINES);
    return scopes.every(
      (scope) => this.placesBetween(from, start + 1, (at) => this.lines.line(at)?.trim() === scope).length > 0,
    );
  }

  /** The index of the one line that a hunk names, if there is one. Each further `@@` row narrows the one above it. */
  lineOf({ scopes }: PatchHunk): number | null {
    return scopes.reduce<number | null>((outer, scope) => this.lineWithin(scope, outer) ?? outer, null);
  }

  /**
   * The index of the first line past the block that a line opens. With nothing indented under it, a line such as
   * `[prod]` or `## Usage` reaches to the next of its kind.
   */
  endOf(line: number): number {
    const opener = this.lines.line(line) ?? "";
    const mark = /^\s*[[#]/.exec(opener)?.[0];
    const endsBlock = (text = ""): boolean =>
      !isBlank(text) &&
      indentOf(text).length <= indentOf(opener).length &&
      (mark ? text.startsWith(mark) : !CONTINUES_BLOCK.test(text.trimStart()));
    let end = this.ends.get(line) ?? line + 1;
    while (end < this.lines.length && !endsBlock(this.lines.line(end))) end += 1;
    this.ends.set(line, end);
    return Math.min(this.lines.length, Math.max(end, line + 2));
  }

  /** The first two indexes in a stretch that pass a test. */
  placesBetween(from: number, to: number, standsAt: (start: number) => boolean): number[] {
    const places: number[] = [];
    for (let at = from; at < to && places.length < 2; at += 1) if (standsAt(at)) places.push(at);
    return places;
  }

  private lineWithin(scope: string, outer: number | null): number | null {
    this.named ??= this.findAll();
    const all = this.named.get(scope) ?? [];
    const end = outer === null ? this.lines.length : this.endOf(outer);
    const within = all.filter((at) => at > (outer ?? -1) && at < end);
    const whole = within.filter((at) => this.lines.line(at)?.trim() === scope);
    const [line = null, another] = whole.length > 0 ? whole : within;
    return another === undefined ? line : null;
  }

  /** One pass serves every hunk: a line is compared only with the scopes whose first word it holds. */
  private findAll(): Map<string, number[]> {
    const named = new Map(this.hunks.flatMap(({ scopes }) => scopes.map((scope): [string, number[]] => [scope, []])));
    const byWord = new Map<string, string[]>();
    for (const scope of named.keys()) {
      const key = identifiersIn(scope).slice(0, 2).join(" ");
      byWord.set(key, [...(byWord.get(key) ?? []), scope]);
    }
    this.lines.forEach((line, at) => {
      const words = identifiersIn(line.slice(0, 200)).slice(0, 6);
      const keys = new Set(["", ...words, ...words.slice(1).map((word, index) => `${words[index]} ${word}`)]);
      for (const key of keys)
        for (const scope of byWord.get(key) ?? []) if (names(scope, line)) named.get(scope)?.push(at);
    });
    return named;
  }
}

/** A scope is a line or its start. It may also leave out leading words, as `function f` does of `export function f`. */
function names(scope: string, line: string): boolean {
  const at = line.indexOf(scope);
  if (at < 0 || !/^\s*$|^[\w\s*]*[\s*]$/.test(line.slice(0, at))) return false;
  if (at > indentOf(line).length && !/[\s(]/.test(scope) && !DEFINES.test(line.slice(0, at))) return false;
  return scope.length >= CUT_LENGTH || !(WORD.test(scope.at(-1) ?? "") && WORD.test(line[at + scope.length] ?? ""));
}

function identifiersIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}
