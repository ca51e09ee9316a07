// The door to the file index. All its work is done in a thread of its own, so no request waits behind a search.
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import { type Result, refuse } from "../../protocol/result";
import { packageRoot } from "../../system/package-root";
import type { Workspace } from "../workspace";
import type { FileIndex } from "./file-index";
import type { FINDER_TASKS } from "./finder-main";
import type { SearchResult } from "./search-text";

type Tasks = typeof FINDER_TASKS;
type Given<Name extends keyof Tasks> = Parameters<Tasks[Name]> extends [FileIndex, ...infer Rest] ? Rest : never;
type Answer<Name extends keyof Tasks> = Result<Awaited<ReturnType<Tasks[Name]>>>;

interface Finder {
  worker: Worker;
  waiting: Map<number, (answer: Result<never>) => void>;
  asked: number;
}

const CANCELLED = refuse("ERR_IO", "The look through the workspace's files was cancelled.");

// Next gives pages, actions and routes each their own copy of a module.
const shared = globalThis as { papayuFileFinder?: Finder };

/** Lines that hold a literal text, in the files as they are now. A glob with no slash matches names. */
export function searchFiles(
  workspace: Workspace,
  query: string,
  glob?: string | null,
  signal?: AbortSignal,
): Promise<Result<SearchResult>> {
  return askFinder(workspace, "search", [query, glob], signal);
}

/** Every file that may be searched or picked. */
export function listFiles(workspace: Workspace): Promise<Result<string[]>> {
  return askFinder(workspace, "list", []);
}

/** Starts on the index, so that the first request finds it ready. The process may end without waiting for it. */
export function prepareIndex(workspace: Workspace): void {
  const waiting = new AbortController();
  void askFinder(workspace, "prepare", [], waiting.signal);
  waiting.abort();
}

/** Runs one of `FINDER_TASKS`. A signal ends the wait, while the index goes on being built for the next task. */
export function askFinder<Name extends keyof Tasks>(
  workspace: Workspace,
  task: Name,
  given: Given<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  if (signal?.aborted) return Promise.resolve(CANCELLED);
  shared.papayuFileFinder ??= startFinder();
  const { worker, waiting } = shared.papayuFileFinder;
  const id = ++shared.papayuFileFinder.asked;
  return new Promise((resolve) => {
    const cancel = (): void => settle(CANCELLED);
    const settle = (answer: Answer<Name>): void => {
      signal?.removeEventListener("abort", cancel);
      waiting.delete(id);
      // An idle thread must not keep a command from ending.
      if (waiting.size === 0) worker.unref();
      resolve(answer);
    };
    signal?.addEventListener("abort", cancel);
    waiting.set(id, settle);
    worker.ref();
    worker.postMessage({ id, workspace, task, given });
  });
}

function startFinder(): Finder {
  // Next would try to bundle the script of a `Worker` that it sees imported.
  const threads = process.getBuiltinModule("node:worker_threads");
  const script = join(packageRoot(), "dist", "file-finder.js");
  const worker = new threads.Worker(script, { env: threads.SHARE_ENV, execArgv: [] });
  const finder: Finder = { worker, waiting: new Map(), asked: 0 };
  worker.on("message", ({ id, answer }) => finder.waiting.get(id)?.(answer));
  worker.on("error", ({ message }) => {
    // The next task starts another thread.
    shared.papayuFileFinder = undefined;
    const failed = refuse("ERR_IO", `The workspace's files could not be looked through: ${message}`);
    for (const settle of finder.waiting.values()) settle(failed);
  });
  return finder;
}
