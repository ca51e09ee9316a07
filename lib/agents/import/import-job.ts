import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Refusal, Result } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { reasonOf } from "../../system/system-error";
import { Thread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { Agent } from "../agent";
import { charsOf } from "../call/edit-call";
import { GitObjects } from "../rebuild/git-objects";
import { emptyReport, type ImportReport } from "./import-report";
import { Ledger } from "./ledger";
import { EditRecorder, type Recorded, type RecorderTask } from "./record-edits";
import type { RECORDER_TASKS } from "./recorder-main";

const TURN_MS = 25;
/** Judging takes longer than reading, so past so many edits it pays to start a thread for it. */
const EDITS_WITHOUT_THREAD = 50;
/** How far reading may get ahead of that thread. A call without texts counts as a small one. */
const [MAX_CHARS_AHEAD, CHARS_OF_A_CALL] = [4_000_000, 10_000];
/** Left to itself, V8 lets each thread's garbage grow to several times what is in use: 430 MB in all, and not 290. */
const SMALL_HEAPS = "--heap-growing-percent=20 --max-semi-space-size=8";
const USUAL_HEAPS = "--heap-growing-percent=0 --max-semi-space-size=0";

export interface Watching {
  onProgress?: (soFar: ImportReport) => void;
  /** Ends the import in good order, with the report so far. */
  signal?: AbortSignal;
}

/** Where a stream comes from. */
export interface Origin {
  file?: string;
  /** What its sender calls it. This is never opened. */
  name?: string;
  changedAt?: number;
  /** Nobody named it, so it is passed over unless it is a log, a trace or edits. */
  isFound?: boolean;
  /** A JSON file that lies among traces is meant to be one, so it is taken or named, and never passed over. */
  isAmongTraces?(): boolean;
  /** Only this agent's sessions in this workspace are wanted. */
  agent?: Agent;
}

/** An import under way: what all of its files share. */
export class ImportJob {
  readonly report = emptyReport();
  readonly git: GitObjects;
  readonly ledger: Ledger;
  /** Why the import can't go on, such as a full disk. */
  refusal: Refusal | null = null;
  /** The edits of this look, or more where many files promise more. Parsers should not be loaded in both threads. */
  edits = 0;
  #turnEndsAt = 0;
  /** One of the two at a time, since each remembers what it has stored. */
  #recorder: EditRecorder | undefined;
  #thread: Thread<typeof RECORDER_TASKS> | undefined;
  /** The tasks that the thread has not answered yet, oldest first. */
  readonly #ahead: { done: Promise<void>; chars: number }[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly settings: Settings,
    private readonly watching: Watching,
  ) {
    this.git = new GitObjects(workspace.root);
    this.ledger = new Ledger(workspace, this.report);
  }

  /** Stores an edit of the log `file`, perhaps later, but in its turn. `count` is then told what came of it. */
  async record(task: RecorderTask, file: string, count: (recorded: Recorded) => void = () => {}): Promise<void> {
    if (this.edits++ < EDITS_WITHOUT_THREAD) {
      this.#recorder ??= new EditRecorder(this.workspace, this.settings);
      count(this.must(this.#recorder.take(task)));
      return this.pause();
    }
    if (!this.#thread) setFlagsFromString(SMALL_HEAPS);
    this.#thread ??= new Thread("import-recorder.cjs");
    const done = this.#thread
      .run("take", [this.workspace, this.settings, task])
      .then((recorded) => count(this.must(recorded)))
      .catch((error) => this.blame(file, error))
      .finally(() => this.#ahead.shift());
    this.#ahead.push({ done, chars: CHARS_OF_A_CALL + ("files" in task ? charsOf(task.files) : 0) });
    while (this.#ahead.reduce((sum, { chars }) => sum + chars, 0) > MAX_CHARS_AHEAD) await this.#ahead[0]?.done;
    return this.pause();
  }

  /** Ends a look at the source, once all that was read is stored. */
  async settle(): Promise<void> {
    this.git.close();
    await this.#ahead.at(-1)?.done;
    this.edits = 0;
    if (!this.#thread) return;
    this.#thread.stop();
    [this.#thread, this.#recorder] = [undefined, undefined];
    setFlagsFromString(USUAL_HEAPS);
  }

  /** The value of a step that the import can't do without. A refusal ends the import, as a cancellation does. */
  must<Value>(result: Result<Value>): Value {
    if (result.ok) return result.value;
    this.refusal ??= result;
    throw new Error(result.message);
  }

  /** Names a file that could not be imported to its end, unless the whole import has been stopped. */
  blame(file: string, error: unknown): void {
    const { unreadable } = this.report;
    if (this.refusal || this.watching.signal?.aborted || unreadable.at(-1)?.file === file) return;
    unreadable.push({ file, reason: reasonOf(error).replace(/\.$/, "") });
  }

  /** Now and then reports progress and lets a server answer. Throws once the import has been cancelled or refused. */
  pause(): Promise<void> | undefined {
    this.watching.signal?.throwIfAborted();
    if (this.refusal) this.must(this.refusal);
    if (performance.now() < this.#turnEndsAt) return;
    this.watching.onProgress?.(this.report);
    this.#turnEndsAt = performance.now() + TURN_MS;
    return nextTurn();
  }
}
