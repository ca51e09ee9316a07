// A log's bytes as JSON values, and the shapes within them that many agents share.
import { JSONParser } from "@streamparser/json";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import type { Log } from "./log-reader";
import { readLines } from "./read-lines";

/** The objects of a JSON Lines log, a batch at a time, since waiting for each costs as much as parsing it. */
export async function* jsonRows(log: Log): AsyncGenerator<JsonObject[]> {
  const bytes = (async function* (): AsyncGenerator<Uint8Array> {
    yield* log.bytes;
    yield* log.later ?? [];
  })();
  for await (const lines of readLines(bytes)) {
    const rows: JsonObject[] = [];
    for (const line of lines) {
      const row = line.ok ? parseObject(line.value) : null;
      if (row) rows.push(row);
      else if (!line.ok || line.value.trim() !== "") log.skipRow();
    }
    yield rows;
  }
}

/** The named parts of a log that is one JSON value, such as `$.messages.*`. An element of a list has a number as its key. */
export async function* jsonParts(log: Log, paths: string[]): AsyncGenerator<{ key: unknown; value: unknown }> {
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 64 * 1024 });
  const parts: { key: unknown; value: unknown }[] = [];
  let isBroken = false;
  parser.onValue = ({ key, value }) => parts.push({ key, value });
  parser.onError = () => {
    isBroken = true;
  };
  for await (const chunk of log.bytes) {
    parser.write(chunk);
    yield* parts.splice(0);
    if (isBroken) break;
  }
  if (!parser.isEnded || isBroken) log.skipRow();
}

export function parseObject(json: unknown): JsonObject | null {
  try {
    return typeof json === "string" ? objectIn(JSON.parse(json)) : null;
  } catch {
    return null;
  }
}

/** A message's text, whether it is a string or a list of parts. */
export function textOfParts(content: unknown, separator = "\n"): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => objectIn(part)?.text ?? []).join(separator);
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
