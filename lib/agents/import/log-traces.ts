import { sha256 } from "../../protocol/sha256";
import { countingRepeats, keyOfCall, traceIdOf, UNIQUE_ID_CHARS } from "../call/call-id";
import type { CallFile, EditCall, SeenCall } from "../call/edit-call";
import type { ImportJob } from "./import-job";
import { countTrace } from "./import-report";
import { JUDGEMENT } from "./record-edits";

/** The traces of one log's calls: their ids, and which of them are stored as they stand. */
export class LogTraces {
  readonly #nextIdOf = countingRepeats();
  /** By trace: what its call was last judged on. */
  readonly #facts = new Map<string, string>();

  constructor(
    private readonly job: ImportJob,
    private readonly file: string,
  ) {}

  get ids(): string[] {
    return [...this.#facts.keys()];
  }

  /** Null for a call that another session has made, and that a fork of `parent` only replays. */
  idOf(call: EditCall, parent?: string | null): string | null {
    const { key, canRepeat } = keyOfCall(call);
    if (!canRepeat) return traceIdOf(key, 0);
    // Such a key has the session in it, so a fork's copy of a call is known by the call's own id.
    const family = call.call_id.length >= UNIQUE_ID_CHARS ? "" : (parent ?? call.session);
    const copyKey = sha256(`${call.call_id} ${keyOfCall({ ...call, session: family }).key}`).slice(0, 16);
    const id = this.#nextIdOf(key);
    if (this.job.ledger.claim(copyKey, call.session, id)) return id;
    this.job.report.skipped += 1;
    return null;
  }

  /** A session's calls come in their order, and may come again. `complete` gives a file as it is to be judged. */
  async record(seen: SeenCall, complete: (file: CallFile, path: string) => CallFile): Promise<void> {
    const [facts, earlier] = [factsOf(seen), this.#facts.get(seen.id)];
    if (facts === earlier) return;
    this.#facts.set(seen.id, facts);
    const files = new Map([...seen.files].map(([path, file]) => [path, complete(file, path)]));
    const { agent, ...call } = seen.call;
    const { report } = this.job;
    const task = { id: seen.id, call, files, agent: agent.name, basis: sha256(facts).slice(0, 16) };
    await this.job.record(task, this.file, (trace) => {
      if (trace?.isNew) return countTrace(report, trace);
      if (earlier === undefined) report.skipped += 1;
      if (earlier === undefined && trace) report.updated += 1;
    });
  }

  endSession(session: string, times: Map<string, number>): Promise<void> {
    return this.job.record({ session, times }, this.file);
  }
}

/** Lengths stand for the texts, since one that is put right also changes its file's flags. */
function factsOf({ call, files }: SeenCall): string {
  const known = [...files.values()].map(({ before, after, isExact, isCorrected, passages }) => [
    ...[before?.length, after?.length, isExact, isCorrected],
    before === undefined && call.error !== null && passages?.map(({ lines }) => lines.length),
  ]);
  return JSON.stringify([JUDGEMENT, call.error?.length, call.usage, call.model, known]);
}
