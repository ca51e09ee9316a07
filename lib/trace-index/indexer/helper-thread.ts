import { availableParallelism } from "node:os";
import { Thread } from "../../system/thread";
import type { HELPER_TASKS } from "./helper-main";

type Tasks = typeof HELPER_TASKS;

/** With fewer files, starting a thread costs more than it saves. */
const WORTHWHILE_FILES = 3000;

/** A second thread for large folders. It only ever saves time: whatever it can't do, the caller does itself. */
export class HelperThread {
  readonly #thread: Thread<Tasks>;
  #isRunning = false;

  constructor(script = "index-helper.js") {
    // A parsed trace is garbage moments later. With more room for new objects, V8 frees it without copying it first.
    this.#thread = new Thread(script, { maxYoungGenerationSizeMb: 96 });
  }

  /** Starts the thread, if this many files are worth it. */
  startFor(files: number): void {
    if (files < WORTHWHILE_FILES || availableParallelism() < 2) return;
    this.#thread.start();
    this.#isRunning = true;
  }

  /** The task's answer; null if the thread is not running, or fails. */
  async run<Name extends keyof Tasks>(
    name: Name,
    ...given: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>> | null> {
    try {
      return this.#isRunning ? await this.#thread.run(name, given) : null;
    } catch {
      this.stop();
      return null;
    }
  }

  stop(): void {
    this.#thread.stop();
    this.#isRunning = false;
  }
}
