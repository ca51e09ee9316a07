import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { HELPER_TASKS } from "./helper-main";

type Tasks = typeof HELPER_TASKS;

/** With fewer files, starting a thread costs more than it saves. */
const WORTHWHILE_FILES = 3000;

/** A second thread for large folders. It only ever saves time: whatever it can't do, the caller does itself. */
export class HelperThread {
  #worker: Worker | null = null;
  #hasFailed = availableParallelism() < 2;
  readonly #waiting: ((answer: never | null) => void)[] = [];

  constructor(private readonly script: string) {}

  /** Starts the thread, if this many files are worth it. */
  startFor(files: number): void {
    if (files < WORTHWHILE_FILES || this.#worker || this.#hasFailed) return;
    // Parsed traces die young. With room for that, they are seldom copied.
    const worker = new Worker(this.script, { resourceLimits: { maxYoungGenerationSizeMb: 96 } });
    worker.on("message", (answer) => worker === this.#worker && this.#waiting.shift()?.(answer as never));
    worker.on("error", () => {
      this.#hasFailed = true;
      this.stop();
    });
    this.#worker = worker;
  }

  /** The task's answer; null if the thread is not running, or fails. Tasks run in the order given. */
  run<Name extends keyof Tasks>(
    name: Name,
    ...given: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>> | null> {
    return new Promise((resolve) => {
      if (!this.#worker) return resolve(null);
      this.#waiting.push(resolve);
      this.#worker.postMessage({ name, given });
    });
  }

  stop(): void {
    void this.#worker?.terminate();
    this.#worker = null;
    for (const resolve of this.#waiting.splice(0)) resolve(null);
  }
}
