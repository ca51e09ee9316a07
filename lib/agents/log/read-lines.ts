import { type Result, refuse, succeed } from "../../protocol/result";

/** Room for a file of the largest size that can be edited, with its escapes. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The lines of a UTF-8 stream, a chunk's worth at a time. One that can't be read is a refusal, and the rest go on. */
export async function* readLines(source: AsyncIterable<Uint8Array>): AsyncGenerator<Result<string>[]> {
  let parts: Uint8Array[] = [];
  let size = 0;
  const add = (part: Uint8Array): void => {
    size += part.length;
    if (size <= MAX_LINE_BYTES) parts.push(part);
    else parts = [];
  };
  const finish = (): Result<string> => {
    const line = size > MAX_LINE_BYTES ? refuse("ERR_CONTENT_TOO_LARGE", "The line is over 64 MiB.") : decode(parts);
    parts = [];
    size = 0;
    return line;
  };

  for await (const chunk of source) {
    const lines: Result<string>[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      lines.push(finish());
    }
    add(chunk.subarray(start));
    yield lines;
  }
  if (size > 0) yield [finish()];
}

/** The decoder drops a BOM at the start of each line, so files that were joined end to end are read too. */
function decode(parts: Uint8Array[]): Result<string> {
  try {
    return succeed(utf8.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts)));
  } catch {
    return refuse("ERR_UNREADABLE", "The line is not UTF-8. Save the file as UTF-8, or as UTF-16 with a BOM.");
  }
}
