// The one way to work in another thread. A script in dist/ calls `serveTasks`, and a `Thread` calls its tasks by name.
import path from "node:path";
import type { Worker } from "node:worker_threads";
import { processWide } from "../protocol/process-wide";
import { messageOf } from "../protocol/result";
import { packageRoot } from "./package-root";
import { errnoOf } from "./system-error";

/** Their arguments and values are copied between the threads, so these must be plain data. */
type Tasks = Record<string, (...given: never[]) => unknown>;

type Answer = { value: unknown } | { error: { message: string; code?: string; stack?: string } };

const STOPPED: Answer = { error: { message: "The thread has ended." } };

// Next would try to bundle the script of a `Worker` that it sees imported.
const workerThreads = (): typeof import("node:worker_threads") => process.getBuiltinModule("node:worker_threads");

/** Starts with its first task, and again with the first after it has ended. While idle, it lets the process end. */
export class Thread<Served extends Tasks> {
  #worker: Worker | null = null;
  #lastId = 0;
  readonly #waiting = new Map<number, (answer: Answer) => void>();

  /** `script` is a file's name in dist/, or an absolute path. */
  constructor(private readonly script: string) {}

  /** Rejects if the task throws or the thread ends. A signal ends only the wait, and the task goes on. */
  async run<Name extends keyof Served>(
    name: Name,
    given: Parameters<Served[Name]>,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    signal?.throwIfAborted();
    const worker = this.#start();
    const id = ++this.#lastId;
    worker.postMessage({ id, name, given });
    worker.ref();
    const giveUp = (): void => this.#waiting.get(id)?.(STOPPED);
    signal?.addEventListener("abort", giveUp);
    const answer = await new Promise<Answer>((resolve) => this.#waiting.set(id, resolve));
    signal?.removeEventListener("abort", giveUp);
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#worker?.unref();
    signal?.throwIfAborted();
    if ("error" in answer) throw Object.assign(new Error(), answer.error);
    return answer.value as Awaited<ReturnType<Served[Name]>>;
  }

  #start(): Worker {
    if (this.#worker) return this.#worker;
    const threads = workerThreads();
    const script = path.resolve(/* turbopackIgnore: true */ packageRoot(), "dist", this.script);
    const worker = new threads.Worker(script, { env: threads.SHARE_ENV, execArgv: [] });
    worker.on("message", ({ id, ...answer }) => this.#waiting.get(id)?.(answer));
    worker.on("error", (error) => worker === this.#worker && this.#end(failure(error)));
    worker.on("exit", () => worker === this.#worker && this.#end(STOPPED));
    worker.unref();
    this.#worker = worker;
    return worker;
  }

  stop(): void {
    void this.#worker?.terminate();
    this.#end(STOPPED);
  }

  #end(answer: Answer): void {
    this.#worker = null;
    for (const settle of this.#waiting.values()) settle(answer);
  }
}

/** The one thread of this process that runs a script. */
export function sharedThread<Served extends Tasks>(script: string): Thread<Served> {
  return processWide(`thread ${script}`, () => new Thread<Served>(script));
}

/** Answers the `Thread` that started this script. Tasks begin in the order in which they were given. */
export function serveTasks(tasks: Tasks): void {
  const { parentPort } = workerThreads();
  parentPort?.on("message", async ({ id, name, given }: { id: number; name: string; given: never[] }) => {
    try {
      parentPort.postMessage({ id, value: await tasks[name]?.(...given) });
    } catch (error) {
      parentPort.postMessage({ id, ...failure(error) });
    }
  });
}

/** An error that is copied to another thread would lose its code. */
function failure(error: unknown): Answer {
  const stack = error instanceof Error ? error.stack : undefined;
  return { error: { message: messageOf(error), code: errnoOf(error), stack } };
}
