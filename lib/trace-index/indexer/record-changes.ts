import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import sql from "sql-template-tag";
import { Thread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import { sqlList } from "../index-file";
import { readFiles } from "./index-entry";
import type { IndexWriter, Progress } from "./index-writer";
import type { Batch } from "./new-rows";
import type { Changes } from "./scan-folder";
import { tellSessions } from "./update-sessions";

const BATCH = 500;
/** However large the files are, a batch is soon read, and its memory given back. */
const BATCH_BYTES = 16 * 1024 * 1024;
/** The first batch is committed at once, which puts the newest traces on the page. */
const COMMIT_EVERY_MS = 1500;
/** With fewer batches, starting a thread costs more than it saves. */
const WORTH_A_THREAD = 12;
/** Enough to keep the helper busy while this thread commits. */
const BATCHES_AHEAD = 4;

/** Reads the changed files into the index, newest first, and then brings their sessions up to date. */
export async function recordChanges(
  ws: Workspace,
  writer: IndexWriter,
  { files, sessions, problem }: Changes,
  onCommit: (progress: Progress) => void,
): Promise<void> {
  const progress = { done: 0, total: files.length };
  let nextCommit = 0;
  const commit = (): void => {
    writer.commit(progress, problem);
    onCommit({ ...progress });
    nextCommit = performance.now() + COMMIT_EVERY_MS;
  };

  const episodesOf = (ids: string[]): [string, string][] =>
    writer.select(
      "json_array(value, '[' || coalesce((SELECT group_concat(episode) FROM traces WHERE session_id = value), '') || ']')",
      sqlList(ids),
    );
  const helper = new Helper(ws);
  try {
    writer.markStale(sessions);
    const batches = batchesOf(
      files.toSorted((a, b) => b.modified - a.modified),
      ({ size }) => size,
    );
    for await (const read of helper.share("readFiles", readFiles, batches, (batch) => batch)) {
      writer.addFiles(read);
      progress.done += read.ids.length;
      if (performance.now() > nextCommit && progress.done < progress.total) commit();
    }
    commit();

    const stale = batchesOf(writer.select<string>("session_id", sql`stale_sessions`));
    for await (const told of helper.share("tellSessions", tellSessions, stale, episodesOf)) {
      writer.addSessions(told);
      if (performance.now() > nextCommit) commit();
    }
    if (stale.length > 0) writer.commit(progress, problem);
  } finally {
    helper.stop();
  }
}

function batchesOf<Item>(items: Item[], sizeOf: (item: Item) => number = () => 0): Item[][] {
  const batches: Item[][] = [];
  let bytes = 0;
  for (const item of items) {
    const last = batches.at(-1);
    const hasRoom = last && last.length < BATCH && bytes < BATCH_BYTES;
    if (hasRoom) last.push(item);
    else batches.push([item]);
    bytes = (hasRoom ? bytes : 0) + sizeOf(item);
  }
  return batches;
}

/** A second thread, which starts when it is first worth it. It only ever saves time: what it fails at is done here. */
class Helper extends Thread<Record<string, (ws: Workspace, job: unknown) => Batch>> {
  constructor(private readonly ws: Workspace) {
    super("index-helper.cjs");
  }

  /** Runs a task for each part, and gives the results as they come. The helper takes as many as it can keep up with. */
  async *share<Part, Job>(
    name: string,
    task: (ws: Workspace, job: Job) => Batch,
    parts: Part[],
    jobOf: (part: Part) => Job,
  ): AsyncGenerator<Batch> {
    const isWorthIt = parts.length >= WORTH_A_THREAD && availableParallelism() > 1;
    const results: (() => Batch)[] = [];
    const pending = new Set<Promise<unknown>>();
    for (const [at, part] of parts.entries()) {
      const job = jobOf(part);
      if (isWorthIt && at > 0 && pending.size < BATCHES_AHEAD) {
        const asked: Promise<unknown> = this.run(name, [this.ws, job])
          .catch(() => null)
          .then((done) => results.push(() => done ?? task(this.ws, job)))
          .then(() => pending.delete(asked));
        pending.add(asked);
      } else yield task(this.ws, job);
      await setImmediate();
      for (const result of results.splice(0)) yield result();
    }
    await Promise.all(pending);
    for (const result of results) yield result();
  }
}
