import { asUtf8 } from "../../protocol/decode-document";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Agent } from "../agent";
import { importEdits } from "../json-lines/import-edits";
import { ownFormatOf } from "../json-lines/own-formats";
import type { Log } from "../log/log-reader";
import { rootOfSession } from "../rebuild/session-roots";
import { AGENT_TITLES, AGENTS } from "../table";
import { importTraceFile, type Origin } from "./copy-traces";
import { LogImport, type LogImports } from "./import-log";
import type { LogEntry } from "./ledger";

const OPENING_BYTES = 64 * 1024;
const ZSTANDARD = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** A field of our own format, at the top of a line. Such a file is ours although its first line is not right. */
const EDIT_FIELD =
  /^[\s[]*\{?(?:[^{}\n"]|"(?:[^"\\\n]|\\.){0,2000}")*?["']?(?:path|file|before|after|old_string|new_string)["']?\s*:/m;

export interface StreamSource extends Origin {
  /** A JSON file that lies among traces is meant to be one, so it is taken or named, and never passed over. */
  isAmongTraces?(): boolean;
  /** Only this agent's sessions in this workspace are wanted. */
  agent?: Agent;
  /** The bytes that a followed file gains. */
  later?: AsyncIterable<Uint8Array>;
  onLog?(log: LogImport): void;
  /** Told what came of a log that was read to its end. */
  onEnd?(entry: Omit<LogEntry, "stamp">): void;
}

/** Tells by its opening whose log a stream is, or that it is our own format, and imports it. */
export async function importStream(
  job: LogImports,
  source: AsyncIterable<Uint8Array>,
  from: StreamSource,
): Promise<Result<void>> {
  const { workspace, report } = job;
  const { file, isFound, agent } = from;
  let isPlain = true;
  const chunks = asUtf8(unpacked(source, (first) => (isPlain = first[0] !== 0x28 && (first[0] ?? 0) < 0xfe)));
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

    // Claude Code's logs have no header, so its test is the widest, and the table is asked from its end.
    const format = ownFormatOf(opening);
    const writer = format ? null : AGENTS.findLast((each) => each.recognises(opening));
    if (agent && writer !== agent) return succeed(undefined);
    if (!writer) {
      if (format === "trace" || (!format && from.isAmongTraces?.())) return await importTraceFile(job, bytes, from);
      if (isFound && !format) return succeed(undefined);
      if (format || opening.trim() === "" || EDIT_FIELD.test(opening))
        return await importEdits(job, bytes, isFound ? (file ?? from.name) : undefined);
      return refuse(
        "ERR_BAD_INPUT",
        `This file is of an unknown kind: not a log of ${AGENT_TITLES}, and not JSON Lines of edits or traces.`,
      );
    }

    const entry: Omit<LogEntry, "stamp"> = { agent: null, ids: [], unknown_rows: 0, unanswered: 0 };
    let wasAsked = false;
    const countLog = (): void => {
      if (entry.agent === null) report.logs[writer.name] = (report.logs[writer.name] ?? 0) + 1;
      entry.agent = writer.name;
    };
    const count = (what: "unknown_rows" | "unanswered") => (): void => {
      entry[what] += 1;
      report[what] += 1;
    };
    const log: Log = {
      ...{ agent: writer, opening, bytes, file, root: workspace.root },
      later: isPlain ? from.later : undefined,
      wants(folder) {
        const isWanted = !agent || (folder !== null && rootOfSession(workspace, folder) !== null);
        wasAsked = true;
        if (isWanted) countLog();
        return isWanted;
      },
      skipRow: count("unknown_rows"),
      skipEdit: count("unanswered"),
    };
    const imported = new LogImport(job, writer, Math.floor(from.changedAt ?? Date.now()));
    from.onLog?.(imported);
    const done = await imported.read(log);
    if (!wasAsked) countLog();
    if (done.ok) from.onEnd?.({ ...entry, ids: imported.traceIds });
    return done;
  } finally {
    await chunks.return(undefined);
  }
}

/** Codex compresses its older logs. */
async function* unpacked(
  source: AsyncIterable<Uint8Array>,
  onFirst: (chunk: Uint8Array) => void,
): AsyncGenerator<Uint8Array> {
  const parts: Uint8Array[] = [];
  let unpacker: { push(chunk: Uint8Array, isLast?: boolean): void } | null | undefined;
  for await (const chunk of source) {
    if (unpacker === undefined) {
      onFirst(chunk);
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
