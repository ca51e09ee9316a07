// The lines of files that a shell command printed, such as with `sed -n '40,60p' a.py && nl -ba b.py | head`.
import { linesOf } from "../../engine/text/lines";
import type { Passage } from "../call/edit-call";
import { pathFrom } from "../call/project-paths";
import type { LogEvent, LoggedCommand, SeenLines } from "./log-reader";
import { numberedRuns } from "./rows";
import { isPlainPath, isWriter, optionOf, type Statement } from "./shell-commands";

const CUT =
  /^.*(?:(?:tokens|chars|characters|bytes|lines|output) truncated|truncated output|\[\.\.\. omitted|\[Showing |^Total output lines:).*$/m;
const GUTTER = /^ *(\d+)\t/;
const END = Number.POSITIVE_INFINITY;
const SILENT = /^(test|\[|true|set|export|mkdir|sleep|\$ErrorActionPreference.*|\[Console\].*)$/i;

/** Which lines of which file a statement prints. `start` is null for the last lines, or for several ranges. */
interface Read {
  path: string;
  start: number | null;
  /** At most so many. */
  count: number;
  isNumbered: boolean;
  isLossy: boolean;
}

/** What a statement prints: a file's lines, these very lines, or (null) something else. */
type Printed = Read | string[] | null;

export function readsOfCommand(
  statements: Statement[],
  { output, failed, isTrimmed }: LoggedCommand,
): Extract<LogEvent, { path: string }>[] {
  // What was printed before a write is out of date already.
  const lastWriter = statements.findLastIndex(isWriter);
  const printed = statements.map((each, at) => (at < lastWriter ? null : printedBy(each)));
  const parts = printed.filter((part) => !Array.isArray(part) || part.length > 0);
  if (output && lastWriter < 0 && !parts.some(isRead)) return scriptedReads(statements, output);
  if (!output || (failed !== false && parts.length === 1)) return [];
  const [only] = parts;
  const isWhole = failed === false && !isTrimmed && !CUT.test(output);
  if (isWhole && parts.length === 1 && isRead(only) && only.start === 1 && !only.isNumbered && !only.isLossy) {
    if (linesOf(output).length < only.count) return [{ type: "text", path: only.path, text: output }];
  }
  const shares = sharesOf(parts, linesOf(output.replaceAll("\r\n", "\n")));
  return shares.flatMap(([read, lines, isOwn]) =>
    passagesOf(read, lines, isOwn, isWhole).map((passage) => ({ type: "lines", path: read.path, ...passage })),
  );
}

/** PowerShell has countless ways to choose among the lines that `Get-Content` gives. Some of the output will be those. */
function scriptedReads(statements: Statement[], output: string): SeenLines[] {
  const lines = linesOf(output.replaceAll("\r\n", "\n"));
  const isPicked = statements.some(({ pipeline }) =>
    /Select-String|Where-|Write-|-match|\bif\b|\{\d/i.test(pipeline.flat().join(" ")),
  );
  return statements.flatMap(({ pipeline, folder }) => {
    const [, file = ""] = /\bGet-Content(?: -\w+)* ([^\s()]+)/i.exec(pipeline.flat().join(" ")) ?? [];
    if (!isPlainPath(file)) return [];
    return { type: "lines", path: pathFrom(folder, file), start: null, lines, isLossy: true, isMixed: true, isPicked };
  });
}

function isRead(part: Printed | undefined): part is Read {
  return !!part && !Array.isArray(part);
}

/** Each read with its share of the output. Where its bounds can't be told, it gets all lines that may be its own. */
function sharesOf(parts: Printed[], lines: string[]): [Read, string[], isOwn: boolean][] {
  const reads = parts.filter(isRead);
  if (parts.length <= 1 || reads.length === 0) return reads.map((read) => [read, lines, true]);
  // An `echo` between two parts shows where the one ends.
  for (const [index, part] of parts.entries()) {
    const mark = Array.isArray(part) ? part.findIndex((line) => line !== "") : -1;
    const line = Array.isArray(part) ? (part[mark] ?? "\n") : "\n";
    const at = lines.indexOf(line) - mark;
    if (!Array.isArray(part) || mark < 0 || at < 0 || lines.lastIndexOf(line) !== at + mark) continue;
    const [above, below] = [lines.slice(0, at), lines.slice(at + part.length)];
    return [...sharesOf(parts.slice(0, index), above), ...sharesOf(parts.slice(index + 1), below)];
  }
  // So do the ranges, if no file ended within its range.
  const counts = parts.map((part) => (part === null ? END : isRead(part) ? part.count : part.length));
  if (counts.reduce((sum, count) => sum + count) === lines.length) {
    const left = [...lines];
    return parts.flatMap((part, at) => sharesOf([part], left.splice(0, counts[at])));
  }
  // And so do line numbers that start anew.
  const runs = numberedRuns(lines.join("\n"), GUTTER);
  const numbered = reads.filter(({ isNumbered }) => isNumbered);
  const isOneFile = !parts.includes(null) && numbered.every(({ path }) => path === numbered[0]?.path);
  return reads.map((read) => {
    const run = read.isNumbered && runs.length === numbered.length && runs[numbered.indexOf(read)];
    if (run) return [read, run.lines.map((line, at) => `${run.start + at}\t${line}`), true];
    return [read, lines, read.isNumbered && isOneFile];
  });
}

function passagesOf(read: Read, lines: string[], isOwn: boolean, isWhole: boolean): Passage[] {
  const { start, count, isLossy } = read;
  const text = lines.join("\n");
  if (read.isNumbered) {
    const runs = text.split(CUT).flatMap((piece) => numberedRuns(piece, GUTTER));
    const reachesEnd =
      isWhole && start !== null && runs.length === 1 && runs[0]?.start === start && lines.length < count;
    return runs.map((run) => (isOwn ? { ...run, reachesEnd } : { ...run, start: null, isMixed: true }));
  }
  if (lines.length === 0) return [];
  if (isOwn && isWhole && start !== null && !isLossy) return [{ start, lines, reachesEnd: lines.length < count }];
  // PowerShell ends its output with line breaks of its own.
  if (isOwn && isWhole && start !== null) return [{ start, lines: linesOf(text.trimEnd()), isLossy }];
  const isMixed = !isOwn || !isWhole || isLossy || count === END;
  return text.split(CUT).map((piece) => ({ start: null, lines: piece.split("\n"), isLossy, isMixed }));
}

function printedBy({ pipeline, redirects, folder }: Statement): Printed {
  const [[program = "", ...given] = [], ...filters] = pipeline;
  if (redirects.length > 0 || SILENT.test(program)) return [];
  if (/^(echo|printf|write-host|write-output)$/i.test(program) && filters.length === 0) {
    const text = given.filter((word) => word !== "-e").join(" ");
    return /[$%]/.test(text) ? null : linesOf(`${text.replaceAll("\\n", "\n")}${program === "printf" ? "" : "\n"}`);
  }
  // `(Get-Content a.py)[10..20]` counts from 0.
  const [, inner, from, to] = /^\((.+)\)\[(\d+)\.\.(\d+)\]$/.exec([program, ...given].join(" ")) ?? [];
  const words = inner?.split(" ") ?? [program, ...given];
  const files = words
    .slice(1)
    .filter((word, at) => isPlainPath(word) && !/^\+\d/.test(word) && !/^-encoding$/i.test(words[at] ?? ""));
  const file = files.at(-1);
  const isComputed = program !== "sed" && words.some((word) => /[*$]/.test(word));
  // The script of `sed` looks like a file too.
  if (file === undefined || isComputed || files.length > (program === "sed" ? 2 : 1)) return null;

  let read: Read | null = { path: pathFrom(folder, file), start: 1, count: END, isNumbered: false, isLossy: false };
  if (inner) filters.unshift(["sed", "-n", `${Number(from) + 1},${Number(to) + 1}p`]);
  // With `-Raw` a file is one object, so choosing among objects chooses no lines.
  const isRaw = words.some((word) => /^-raw$/i.test(word));
  for (const each of [words.filter((word) => word !== file), ...filters]) {
    if (read && !(isRaw && /^select(-object)?$/i.test(each[0] ?? ""))) read = filtered(read, each);
  }
  return read;
}

/** What is left of a read after one more program of its pipeline. Null if that does more than to choose lines. */
function filtered(read: Read, [program = "", ...words]: string[]): Read | null {
  const range = (skipped: number, count = END): Read => ({
    ...read,
    start: read.start === null ? null : read.start + skipped,
    count: Math.max(0, Math.min(count, read.count - skipped)),
  });
  const last = (count: number): Read => ({ ...read, start: null, count });
  const numberOf = (option: RegExp): number | undefined => Number(optionOf(words, option)) || undefined;
  const rest = words.join(" ");
  const [, plus, amount = "10"] = /^(?:-n ?(\+)?|-)(\d+)$/.exec(rest) ?? [];
  switch (program.toLowerCase()) {
    case "cat":
    case "nl":
      if (rest === (program === "nl" ? "-ba" : "-n") && read.start === 1) return { ...read, isNumbered: true };
      return program === "cat" && rest === "" ? read : null;
    case "head":
    case "tail":
      if (!/^((-n ?\+?|-)\d+)?$/.test(rest)) return null;
      return program === "head" ? range(0, Number(amount)) : plus ? range(Number(amount) - 1) : last(Number(amount));
    case "sed": {
      const [, first, end = first] = /^-n (\d+)(?:,(\d+|\$))?p$/.exec(rest) ?? [];
      if (first) return range(Number(first) - 1, end === "$" ? END : Number(end) - Number(first) + 1);
      return /^-n (\d+,\d+p;? ?)+$/.test(rest) ? last(END) : null;
    }
    case "get-content":
    case "gc":
    case "select-object":
    case "select": {
      const tail = numberOf(/^-(tail|last)$/i);
      const chosen = tail ? last(tail) : range(numberOf(/^-skip$/i) ?? 0, numberOf(/^-(totalcount|head|first)$/i));
      return /-index/i.test(rest) ? { ...last(END), isLossy: true } : { ...chosen, isLossy: true };
    }
    case "out-string":
      return read;
    default:
      return null;
  }
}
