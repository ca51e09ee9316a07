// Tells by its opening what a stream is: an agent's log, lines of edits or of our own export, or a single trace.
import { asUtf8 } from "../../protocol/decode-document";
import { refuse } from "../../protocol/result";
import { parseObject } from "../../traces/loose-json";
import { importEdits } from "../json-lines/import-edits";
import { AGENT_TITLES, AGENTS } from "../table";
import { importTraceFile } from "./copy-traces";
import type { ImportJob, Origin } from "./import-job";
import { LogImport } from "./import-log";

const OPENING_BYTES = 64 * 1024;
const ZSTANDARD = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** A field of our own format, at the top of a line. Such a file is ours although its first line is not right. */
const EDIT_FIELD =
  /^[\s[]*\{?(?:[^{}\n"]|"(?:[^"\\\n]|\\.){0,2000}")*?["']?(?:path|file|before|after|old_string|new_string)["']?\s*:/m;
const OWN_TRACE = /^\s*\{\s*"format":\s*\d+,\s*"trace_id":/;
/** Many programs log a `trace_id`, so it takes a second field of papa-yu's too. Its research traces have no id. */
const PAPA_YU_FIELD = /"(validated_json|config_snapshot|protocol_attempts)":|"event":\s*"[A-Z_]+"/;
const PAPA_YU_TOP = /(^\s*\{[^{]*|\n {2}|\n\t)("trace_id":|"event":\s*"ONLINE_RESEARCH")/;
const UNKNOWN_KIND = `This file is of an unknown kind: not a log of ${AGENT_TITLES}, and not JSON Lines of edits or traces.`;

/** Imports a stream. If it is an agent's log, that may go on, so it is for the caller to end it. */
export async function importStream(
  job: ImportJob,
  source: AsyncIterable<Uint8Array>,
  from: Origin,
): Promise<LogImport | null> {
  const chunks = asUtf8(unpacked(source));
  try {
    const first: Uint8Array[] = [];
    let opening = "";
    for (let size = 0; size < OPENING_BYTES && ownFormatOf(opening) !== "lines"; ) {
      const { done, value } = await chunks.next();
      if (done) break;
      first.push(value);
      size += value.length;
      opening = new TextDecoder().decode(Buffer.concat(first, Math.min(size, OPENING_BYTES)));
    }
    const bytes = (async function* (): AsyncGenerator<Uint8Array> {
      yield* first.splice(0);
      for await (const chunk of chunks) {
        await job.pause();
        yield chunk;
      }
    })();

    const format = ownFormatOf(opening);
    // Claude Code's logs have no header, so its test is the widest, and the table is asked from its end.
    const agent = format ? undefined : AGENTS.findLast((each) => each.recognises(opening));
    if (from.agent && agent !== from.agent) return null;
    if (agent) return await new LogImport(job, agent, opening, bytes, from).read();

    const mayBeEdits = (): boolean => opening.trim() === "" || EDIT_FIELD.test(opening);
    if (format === "trace" || (!format && from.isAmongTraces?.())) await importTraceFile(job, bytes, from);
    else if (format || (!from.isFound && mayBeEdits())) await importEdits(job, bytes, from);
    else if (!from.isFound) job.must(refuse("ERR_BAD_INPUT", UNKNOWN_KIND));
    return null;
  } finally {
    await chunks.return(undefined);
  }
}

/** Null for a file that may be an agent's log. */
function ownFormatOf(opening: string): "lines" | "trace" | null {
  const [line = "", next = ""] = opening.trimStart().split("\n", 2);
  const row = parseObject(line);
  // A line that is too long to be seen whole is known by its `file`.
  const isEdit = row
    ? "path" in row && ["file", "before", "old_string", "edits", "patch"].some((key) => key in row)
    : /^\{[^{]*"file"\s*:\s*"/.test(line);
  if (isEdit || OWN_TRACE.test(line)) return "lines";
  if (OWN_TRACE.test(opening)) return "trace";
  // Rows of JSON are some log, whatever they quote.
  if (row && next.trim() !== "") return null;
  return /^\{/.test(line) && PAPA_YU_TOP.test(opening) && PAPA_YU_FIELD.test(opening) ? "trace" : null;
}

/** Codex compresses its older logs. */
async function* unpacked(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const parts: Uint8Array[] = [];
  let unpacker: { push(chunk: Uint8Array, isLast?: boolean): void } | null | undefined;
  for await (const chunk of source) {
    if (unpacker === undefined) {
      const isPacked = ZSTANDARD.equals(chunk.subarray(0, ZSTANDARD.length));
      unpacker = isPacked ? new (await import("fzstd")).Decompress((part) => parts.push(part.slice())) : null;
    }
    if (!unpacker) yield chunk;
    // A little at a time, since a chunk may unpack to a thousand times its size.
    for (let at = 0; unpacker && at < chunk.length; at += 4096) {
      unpacker.push(chunk.subarray(at, at + 4096));
      yield* parts.splice(0);
    }
  }
  unpacker?.push(new Uint8Array(), true);
  yield* parts;
}
