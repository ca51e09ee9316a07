// The interface of the file index. All its work is done in a thread of its own, so no request waits behind a search.
import { messageOf, type Result, refuse, succeed } from "../protocol/result";
import { sharedThread } from "../system/thread";
import type { Workspace } from "../workspace/workspace";
import type { FINDER_TASKS, Files } from "./finder-main";

type Tasks = typeof FINDER_TASKS;
type Given<Name extends keyof Tasks> = Parameters<Tasks[Name]> extends [Files, ...infer Rest] ? Rest : never;
type Answer<Name extends keyof Tasks> = Result<Awaited<ReturnType<Tasks[Name]>>>;

/** Starts on the index, so that the first request finds it ready. The process may end without waiting for it. */
export function prepareIndex(workspace: Workspace): void {
  const waiting = new AbortController();
  void askFinder({ workspace }, "prepare", [], waiting.signal);
  waiting.abort();
}

/** Runs one of `FINDER_TASKS`. A signal ends the wait, while the index goes on being built for the next task. */
export async function askFinder<Name extends keyof Tasks>(
  { workspace, draft }: Files,
  task: Name,
  given: Given<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const thread = sharedThread<Tasks>("file-finder.cjs");
  const all = [{ workspace, draft }, ...given] as unknown as Parameters<Tasks[Name]>;
  try {
    return succeed(await thread.run(task, all, signal));
  } catch (error) {
    if (signal?.aborted) return refuse("ERR_IO", "The look through the workspace's files was cancelled.");
    // The index may be half made, so the next task gets a new one.
    thread.stop();
    return refuse("ERR_IO", `The workspace's files could not be looked through: ${messageOf(error)}`);
  }
}
