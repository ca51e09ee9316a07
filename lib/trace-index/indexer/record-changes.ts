import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import sql from "sql-template-tag";
import { Thread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import { sqlList } from "../index-file";
import { readFiles } from "./index-entry";
import type { IndexWriter, Progress } from "./index-writer";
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

  writer.markStale(sessions);
  const newestFirst = files.toSorted((a, b) => b.modified - a.modified);
  const batches = batchesOf(newestFirst, ({ size }) => size);
  for await (const read of withHelper(ws, "readFiles", readFiles, batches, (batch) => batch)) {
    writer.addFiles(read);
    progress.done += read.ids.length;
    if (performance.now() > nextCommit && progress.done < progress.total) commit();
  }

  const stale = batchesOf(writer.select<string>("session_id", sql`stale_sessions`));
  const episodesOf = (ids: string[]): [string, string][] =>
    writer.select(
      "json_array(value, '[' || coalesce((SELECT group_concat(episode) FROM traces WHERE session_id = value), '') || ']')",
      sqlList(ids),
    );
  for await (const told of withHelper(ws, "tellSessions", tellSessions, stale, episodesOf)) {
    writer.addSessions(told);
    if (nextCommit > 0 && performance.now() > nextCommit) commit();
  }
  commit();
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

/**
 * Runs a task for each batch, and gives the results as they come. A helper thread takes as many as it can keep up with,
 * and this one the rest. The helper only ever saves time: a batch that it fails at is done here.
 */
async function* withHelper<Batch, Job, Done>(
  ws: Workspace,
  name: string,
  task: (ws: Workspace, job: Job) => Done,
  batches: Batch[],
  jobOf: (batch: Batch) => Job,
): AsyncGenerator<Done> {
  const isWorthIt = batches.length >= WORTH_A_THREAD && availableParallelism() > 1;
  const helper = new Thread<Record<string, typeof task>>("index-helper.cjs");
  const results: (() => Done)[] = [];
  const pending = new Set<Promise<void>>();
  try {
    for (const [at, batch] of batches.entries()) {
      const job = jobOf(batch);
      if (isWorthIt && at > 0 && pending.size < BATCHES_AHEAD) {
        const asked = helper
          .run(name, [ws, job])
          .then(
            (done) => results.push(() => done),
            () => results.push(() => task(ws, job)),
          )
          .then(() => void pending.delete(asked));
        pending.add(asked);
      } else yield task(ws, job);
      await setImmediate();
      for (const result of results.splice(0)) yield result();
    }
    await Promise.all(pending);
    for (const result of results) yield result();
  } finally {
    helper.stop();
  }
}
