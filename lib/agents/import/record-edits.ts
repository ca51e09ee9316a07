import { type Result, succeed } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { objectText } from "../../traces/objects";
import { hasTrace, storedTrace } from "../../traces/read-trace";
import { recordOrRefuse, type TraceBuilder } from "../../traces/recorder";
import { createOriginFinder, type OriginFinder } from "../../traces/session-history";
import { tracesNotedIn } from "../../traces/session-list";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import type { Agent } from "../agent";
import { outcomeOfCall } from "../call/agent-error";
import type { CallFile, EditCall, SeenCall } from "../call/edit-call";
import { traceOfCall } from "../call/trace-of-call";
import { agreesWithPassage } from "../rebuild/passages";
import { agentsNamed } from "../table";

/** Raise this when a release reads logs or judges calls better. Importing again then reaches the older traces. */
export const JUDGEMENT = 2;

/** Plain data, since it may go to another thread. So a call has only its agent's name. */
export type RecorderTask =
  /** `basis` is a digest of what is known of the call. */
  | (SeenCall<Omit<EditCall, "agent">> & { agent: string; basis: string })
  /** A session has ended. `times` are those of its calls, by their traces. */
  | { session: string; times: Map<string, number> };

/** What came of a call: a new trace, one that was judged anew, or null where the stored one stays as it is. */
export type Recorded = (Pick<Trace, "outcome" | "damage"> & { isNew: boolean }) | null;

export class EditRecorder {
  readonly #withOrigins: OriginFinder;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Settings,
  ) {
    this.#withOrigins = createOriginFinder(workspace);
  }

  take(task: RecorderTask): Result<Recorded> {
    if ("times" in task) return this.#retireMisread(task.session, task.times);
    const { id, files, basis } = task;
    const seen = { id, files, call: { ...task.call, agent: agentsNamed(task.agent)[0] as Agent } };
    const isNew = !hasTrace(this.workspace, id);
    const build = isNew ? this.#withOrigins(this.#builderOf(seen, basis)) : this.#updateOf(seen, basis);
    if (!build) return succeed(null);
    const trace = recordOrRefuse(this.workspace, this.settings, build);
    return trace.ok ? succeed({ isNew, outcome: trace.value.outcome, damage: trace.value.damage }) : trace;
  }

  /**
   * The last release misread some calls, so that their traces have other ids than they get now: it made one of aider's
   * misses into a failure of each block. Such a trace keeps its id and notes, and is taken out of the figures.
   */
  #retireMisread(session: string, times: Map<string, number>): Result<null> {
    const secondOf = (time: number): number => Math.floor(time / 1000);
    const seconds = new Set([...times.values()].map(secondOf));
    for (const id of tracesNotedIn(this.workspace, session)) {
      const trace = times.has(id) ? null : storedTrace(this.workspace, id);
      if (!trace?.agent || trace.agent.basis || trace.config_snapshot.seen_by) continue;
      if (trace.outcome === "discarded" || !seconds.has(secondOf(Date.parse(trace.created_at)))) continue;
      const events = [...trace.events, { at: new Date().toISOString(), event: "SUPERSEDED" }];
      const retired: Trace = { ...trace, outcome: "discarded", events };
      const written = recordOrRefuse(this.workspace, { ...this.settings, trace_raw: true }, () => retired);
      if (!written.ok) return written;
    }
    return succeed(null);
  }

  #builderOf(seen: SeenCall, basis: string): TraceBuilder {
    return (keep) => {
      const trace = traceOfCall(this.workspace, seen, keep);
      return { ...trace, agent: trace.agent && { ...trace.agent, basis } };
    };
  }

  /** Null where the stored trace stays as it is. */
  #updateOf({ id, call: logged, files: loggedFiles }: SeenCall, basis: string): TraceBuilder | null {
    const stored = storedTrace(this.workspace, id);
    // A resumed session copies the calls of an earlier one, without all that led up to them.
    if (!stored || stored.agent?.basis === basis || stored.session_id !== logged.session) return null;
    const hasTexts = stored.attempts.some(({ actions }) => actions !== null);
    if (hasTexts && !this.settings.trace_raw) return null;

    const isSameOutcome = stored.outcome === outcomeOfCall(logged);
    const isHooked = stored.config_snapshot.seen_by !== undefined;
    const files = new Map(loggedFiles);
    for (const [path, file] of isSameOutcome ? files : []) files.set(path, this.#surerOf(file, path, stored));
    const call = { ...logged, at: Date.parse(stored.created_at) };
    // This may be a shorter copy of the log.
    if (stored.agent?.basis) call.usage ??= stored.usage;
    const build = createOriginFinder(this.workspace)(this.#builderOf({ id, call, files }, basis));
    const causeOf = ({ attempts }: Trace): unknown => attempts[0]?.failures[0]?.cause;
    const hasNews = [...files.values()].some(({ isCorrected, isExact }) => isCorrected || isExact);
    const losesCause = (): boolean =>
      !!stored.agent?.basis && !!causeOf(stored) && !hasNews && !causeOf(build(() => null));
    // A hook saw the real file, so its diagnosis stays where its texts were not kept.
    const keepsDiagnosis = isSameOutcome && ((isHooked && !hasTexts) || losesCause());

    return (keep) => {
      const fresh = build(keepsDiagnosis ? () => null : keep);
      const { goal, model, provider, usage, duration_ms } = fresh;
      const attempts = stored.attempts.map((attempt) => ({ ...attempt, usage }));
      const agent = fresh.agent && { ...fresh.agent, error: stored.agent?.error ?? null };
      const trace = keepsDiagnosis ? { ...stored, goal, model, provider, usage, duration_ms, agent, attempts } : fresh;
      const config_snapshot = { ...trace.config_snapshot, ...(isHooked && { seen_by: "hook and log" }) };
      return { ...trace, config_snapshot, ...(stored.labels && { labels: stored.labels }) };
    };
  }

  /** The stored texts may be surer than the log's: a hook read the disk, or a commit was at hand that is gone now. */
  #surerOf(file: CallFile, path: string, stored: Trace): CallFile {
    const isHooked = stored.config_snapshot.seen_by !== undefined;
    const change = stored.files.find((each) => each.path === path);
    const target = stored.attempts[0]?.targets.find((each) => each.path === path);
    const before = isHooked && change?.sha256_before === null ? null : objectText(this.workspace, target?.sha256);
    if (before === undefined) return file;
    const isExact = stored.file_text === "exact";
    const fits = !file.isCorrected && (file.passages ?? []).every((each) => agreesWithPassage(before ?? "", each));
    // What an earlier import of this kind made of a longer log is not undone by a shorter one.
    const isLonger = fits && (file.before === undefined || (!!stored.agent?.basis && !file.isExact));
    if (!isHooked && !isLonger && (!isExact || file.isExact)) return file;
    const logged = before === file.before || file.after === null ? file.after : undefined;
    return { ...file, before, isExact, after: objectText(this.workspace, change?.sha256_after) ?? logged };
  }
}
