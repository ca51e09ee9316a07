import { type Result, succeed } from "../../protocol/result";
import type { AgentName } from "../agents/edit-call";
import { importLog, LOG_READERS } from "../logs/import-log";
import { type Log, parseObject } from "../logs/log-reader";
import type { GitObjects } from "../logs/rebuild/git-objects";
import { rootAround } from "../logs/rebuild/rebuild-edits";
import { importEdits } from "./import-edits";
import type { Importing } from "./import-report";
import { asUtf8 } from "./read-lines";

const OPENING_BYTES = 64 * 1024;

interface StreamSource {
  file: string | null;
  /** Nobody named it, so it is passed over unless it is a log or edits. */
  isFound?: boolean;
  /** Only this agent's sessions in this workspace are wanted. */
  agent?: AgentName;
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

    const reader = startsWithEdit(opening) ? null : Object.values(LOG_READERS).find((each) => each.recognises(opening));
    if (agent && reader?.agent !== agent) return succeed(undefined);
    if (!reader) {
      if (isFound && !startsWithEdit(opening)) return succeed(undefined);
      return await importEdits(job, bytes, (isFound && file) || undefined);
    }
    const answers = new Set<boolean>();
    const log: Log = {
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
    const done = await importLog(job, reader, log, git);
    if (answers.has(true) || !agent || agent === "aider")
      report.logs[reader.agent] = (report.logs[reader.agent] ?? 0) + 1;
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
