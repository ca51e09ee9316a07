import { asUtf8 } from "../../protocol/decode-document";
import { type Result, succeed } from "../../protocol/result";
import type { Agent } from "../agent";
import { importEdits } from "../json-lines/import-edits";
import { type Log, parseObject } from "../log/log-reader";
import type { GitObjects } from "../rebuild/git-objects";
import { rootAround } from "../rebuild/rebuild-edits";
import { AGENTS } from "../table";
import { importLog } from "./import-log";
import type { Importing } from "./import-report";

const OPENING_BYTES = 64 * 1024;

interface StreamSource {
  file: string | null;
  /** Nobody named it, so it is passed over unless it is a log or edits. */
  isFound?: boolean;
  /** Only this agent's sessions in this workspace are wanted. */
  agent?: Agent;
}

/** Tells by its opening whose log a stream is, or that it is our own format, and imports it. */
export async function importStream(
  job: Importing,
  git: GitObjects,
  source: AsyncIterable<Uint8Array>,
  from: StreamSource,
): Promise<Result<void>> {
  const { workspace, report } = job;
  const { file, isFound, agent } = from;
  const chunks = asUtf8(source);
  try {
    const first: Uint8Array[] = [];
    let opening = "";
    for (let size = 0; size < OPENING_BYTES && !startsWithEdit(opening); ) {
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
    const writer = startsWithEdit(opening) ? null : AGENTS.findLast((each) => each.recognises(opening));
    if (agent && writer !== agent) return succeed(undefined);
    if (!writer) {
      if (isFound && !startsWithEdit(opening)) return succeed(undefined);
      return await importEdits(job, bytes, (isFound && file) || undefined);
    }
    const answers = new Set<boolean>();
    const log: Log = {
      agent: writer,
      opening,
      bytes,
      file,
      root: workspace.root,
      wants(folder) {
        const isWanted = !agent || (folder !== null && rootAround(workspace, folder) !== null);
        answers.add(isWanted);
        return isWanted;
      },
      skipRow() {
        report.unknown_rows += 1;
      },
    };
    const done = await importLog(job, writer, log, git);
    if (answers.has(true) || answers.size === 0) report.logs[writer.name] = (report.logs[writer.name] ?? 0) + 1;
    return done;
  } finally {
    await chunks.return(undefined);
  }
}

/** Whether the first line is of our own format. One that is too long to be seen whole is known by its `file`. */
function startsWithEdit(opening: string): boolean {
  const [line = ""] = opening.trimStart().split("\n", 1);
  const row = parseObject(line);
  if (!row) return /^\{[^{]*"file"\s*:\s*"/.test(line);
  return "path" in row && ["file", "before", "old_string", "edits", "patch"].some((key) => key in row);
}
