// A log's bytes as lines or JSON values, and the shapes within them that many agents share.

import { JSONParser } from "@streamparser/json";
import { type Result, refuse, succeed } from "../../protocol/result";
import { type Usage, usageOf } from "../../protocol/usage";
import { type JsonObject, numberIn, objectIn, stringIn } from "../../traces/loose-json";
import type { Evidence, Log } from "./log-reader";

/** Room for a file of the largest size that can be edited, with its escapes. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** It drops a BOM at the start of each line, so files that were joined end to end are read too. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Cuts UTF-8 into lines. One that can't be read is a refusal, and the rest go on. */
export class LineSplitter {
  #parts: Uint8Array[] = [];
  #size = 0;

  /** The lines that a chunk completes. */
  *push(chunk: Uint8Array): Generator<Result<string>> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      start = end + 1;
      yield this.#finish();
    }
    this.#add(chunk.subarray(start));
  }

  /** A last line that has no line break after it. */
  end(): Result<string>[] {
    return this.#size > 0 ? [this.#finish()] : [];
  }

  #add(part: Uint8Array): void {
    this.#size += part.length;
    if (this.#size <= MAX_LINE_BYTES) this.#parts.push(part);
  }

  #finish(): Result<string> {
    const [parts, size] = [this.#parts.splice(0), this.#size];
    this.#size = 0;
    if (size > MAX_LINE_BYTES) return refuse("ERR_CONTENT_TOO_LARGE", "The line is over 64 MiB.");
    try {
      return succeed(utf8.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts)));
    } catch {
      return refuse("ERR_UNREADABLE", "The line is not UTF-8. Save the file as UTF-8, or as UTF-16 with a BOM.");
    }
  }
}

export async function* readLines(source: AsyncIterable<Uint8Array>): AsyncGenerator<Result<string>> {
  const splitter = new LineSplitter();
  for await (const chunk of source) yield* splitter.push(chunk);
  yield* splitter.end();
}

/** The named parts of a log that is one JSON value, such as `$.messages.*`. An element of a list has a number as its key. */
export async function* jsonParts(log: Log, paths: string[]): AsyncGenerator<{ key: unknown; value: JsonObject }> {
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 64 * 1024 });
  const parts: { key: unknown; value: JsonObject }[] = [];
  let isBroken = false;
  parser.onValue = ({ key, value }) => parts.push({ key, value: objectIn(value) ?? {} });
  parser.onError = () => {
    isBroken = true;
  };
  for await (const chunk of log.bytes) {
    parser.write(chunk);
    yield* parts.splice(0);
    if (isBroken) break;
  }
  if (!parser.isEnded || isBroken) log.count("unknown_rows");
}

/** A message's text, whether it is a string or a list of parts. */
export function textOfParts(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => objectIn(part)?.text ?? []).join("\n");
}

/** Lines behind a gutter that `pattern` matches, with the number in its first group, in runs of numbers that follow on. */
export function numberedRuns(text: string, pattern: RegExp): { start: number; lines: string[] }[] {
  const runs: { start: number; lines: string[] }[] = [];
  for (const row of text.split("\n")) {
    const gutter = pattern.exec(row);
    if (!gutter) continue;
    const [run, number, line] = [runs.at(-1), Number(gutter[1]), row.slice(gutter[0].length)];
    if (run && run.start + run.lines.length === number) run.lines.push(line);
    else runs.push({ start: number, lines: [line] });
  }
  return runs;
}

/** A reply's tokens. `input` and `output` list the counts that add up to each; one that is no number is left out. */
export function tokensOf(input: unknown[], output: unknown[], parts: Record<string, unknown>): Usage {
  const sum = (...counts: unknown[]): number => counts.reduce((all: number, each) => all + (numberIn(each) ?? 0), 0);
  const [cached, cacheWrite, reasoning] = [sum(parts.cached), sum(parts.cacheWrite), sum(parts.reasoning)];
  return usageOf(sum(...input), sum(...output), { cached, cacheWrite, reasoning });
}

/** What an exit code says. Null where there is none. */
export function hasFailed(exitCode: unknown): boolean | null {
  return typeof exitCode === "number" ? exitCode !== 0 : null;
}

/** The whole texts that a log gives of an edit's file. A large file's may be null too, so null proves nothing. */
export function textsOf(isNew: boolean, before: unknown, after?: unknown): Pick<Evidence, "before" | "after"> {
  return { before: isNew ? null : (stringIn(before) ?? undefined), after: stringIn(after) ?? undefined };
}
