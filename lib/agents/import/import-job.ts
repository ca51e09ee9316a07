import { setImmediate as nextTurn } from "node:timers/promises";
import type { Refusal, Result } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import type { Workspace } from "../../workspace/workspace";
import type { Agent } from "../agent";
import { GitObjects } from "../rebuild/git-objects";
import { emptyReport, type ImportReport } from "./import-report";
import { Ledger } from "./ledger";

const TURN_MS = 25;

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
  #turnEndsAt = 0;

  constructor(
    readonly workspace: Workspace,
    readonly settings: Settings,
    private readonly watching: Watching,
  ) {
    this.git = new GitObjects(workspace.root);
    this.ledger = new Ledger(workspace);
  }

  /** The value of a step that the import can't do without. A refusal ends the import, as a cancellation does. */
  must<Value>(result: Result<Value>): Value {
    if (result.ok) return result.value;
    this.refusal ??= result;
    throw new Error(result.message);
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
