// Stores the edits of a log. A trace that is there already keeps its id, and is judged anew when more is known.

import { type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { readObject } from "../../traces/objects";
import { readTrace } from "../../traces/read-trace";
import { createOriginFinder, type OriginFinder, type TraceBuilder } from "../../traces/session-history";
import { tracesNotedIn } from "../../traces/session-list";
import type { Trace } from "../../traces/trace-format";
import { dataFileExists } from "../../workspace/data-files";
import { recordOrRefuse } from "../call/dry-run";
import type { CallFiles } from "../call/edit-call";
import { outcomeOfCall, traceOfCall } from "../call/trace-of-call";
import type { RebuiltEdit } from "../rebuild/logged-session";
import { agreesWithPassage } from "../rebuild/passages";
import { countTrace, type Importing } from "./import-report";

/** Raise this when a release reads logs or judges calls better. Importing again then reaches the older traces. */
export const JUDGEMENT = 1;

const SECONDS_END = "2000-01-01T00:00:00".length;
const MAX_KEPT_CHARS = 4_000_000;
const MAX_KEPT_TEXTS = 3000;

export class EditRecorder {
  /** By trace: the basis on which this recorder last saw it. */
  private readonly seen = new Map<string, string>();
  /** The seconds in which those calls were made. */
  private readonly seconds = new Set<string>();
  private readonly withOrigins: OriginFinder;
  /** What one edit leaves is what the next one meets, and need not be written again. */
  private readonly kept = new Map<string, string>();
  private keptChars = 0;

  constructor(private readonly job: Importing) {
    this.withOrigins = createOriginFinder(job.workspace);
  }

  get ids(): string[] {
    return [...this.seen.keys()];
  }

  /** A session's edits come in their order, and may come again. */
  async record(edits: RebuiltEdit[]): Promise<Result<void>> {
    const { workspace, report } = this.job;
    for (const edit of edits) {
      const [basis, earlier] = [basisOf(edit), this.seen.get(edit.id)];
      if (basis === earlier) continue;
      this.seen.set(edit.id, basis);
      this.seconds.add(new Date(edit.call.at).toISOString().slice(0, SECONDS_END));
      const isNew = !dataFileExists(workspace, `traces/${edit.id}.json`);
      const trace = isNew ? this.store(edit, this.withOrigins(this.builderOf(edit, basis))) : this.update(edit, basis);
      if (trace && !trace.ok) return trace;
      if (isNew && trace) countTrace(report, trace.value);
      if (!isNew && earlier === undefined) report.skipped += 1;
      if (!isNew && earlier === undefined && trace) report.updated += 1;
      await this.job.pause();
    }
    return succeed(undefined);
  }

  /**
   * The last release misread some calls, so that their traces have other ids than they get now: it made one of aider's
   * misses into a failure of each block. Such a trace keeps its id and notes, and is taken out of the figures.
   */
  retireMisread(session: string): Result<void> {
    const { workspace, settings } = this.job;
    for (const id of tracesNotedIn(workspace, session).filter((each) => !this.seen.has(each))) {
      const read = readTrace(workspace, id);
      const trace = read.ok ? read.value.trace : null;
      if (!trace?.agent || trace.agent.basis || trace.config_snapshot.seen_by || trace.outcome === "discarded")
        continue;
      if (!this.seconds.has(trace.created_at.slice(0, SECONDS_END))) continue;
      const events = [...trace.events, { at: new Date().toISOString(), event: "SUPERSEDED" }];
      const retired = recordOrRefuse(workspace, { ...settings, trace_raw: true }, () => ({
        ...trace,
        outcome: "discarded",
        events,
      }));
      if (!retired.ok) return retired;
    }
    return succeed(undefined);
  }

  private builderOf({ id, call, files }: RebuiltEdit, basis: string): TraceBuilder {
    return (keep) => {
      const trace = traceOfCall(this.job.workspace, id, call, files, keep);
      return { ...trace, agent: trace.agent && { ...trace.agent, basis } };
    };
  }

  private store({ files }: RebuiltEdit, build: TraceBuilder): Result<Trace> {
    for (const { before, after } of files.values()) this.keptChars += after?.length ?? before?.length ?? 0;
    if (this.kept.size > MAX_KEPT_TEXTS || this.keptChars > MAX_KEPT_CHARS) {
      this.kept.clear();
      this.keptChars = 0;
    }
    return recordOrRefuse(this.job.workspace, this.job.settings, build, this.kept);
  }

  /** Null where the stored trace stays as it is. */
  private update(edit: RebuiltEdit, basis: string): Result<Trace> | null {
    const { workspace, settings } = this.job;
    const read = readTrace(workspace, edit.id);
    const stored = read.ok ? read.value.trace : null;
    // A resumed session copies the calls of an earlier one, without all that led up to them.
    if (!stored || stored.agent?.basis === basis || stored.session_id !== edit.call.session) return null;
    const hasTexts = stored.attempts.some(({ actions }) => actions !== null);
    if (hasTexts && !settings.trace_raw) return null;

    const isSameOutcome = stored.outcome === outcomeOfCall(edit.call);
    const isHooked = stored.config_snapshot.seen_by !== undefined;
    const files = isSameOutcome ? this.withStoredTexts(edit.files, stored, isHooked) : edit.files;
    const call = { ...edit.call, at: Date.parse(stored.created_at) };
    // This may be a shorter copy of the log.
    if (stored.agent?.basis) call.usage ??= stored.usage;
    const build = createOriginFinder(workspace)(this.builderOf({ ...edit, call, files }, basis));
    const causeOf = ({ attempts }: Trace): unknown => attempts[0]?.failures[0]?.cause;
    const hasNews = [...files.values()].some(({ isCorrected, isExact }) => isCorrected || isExact);
    const losesCause = (): boolean =>
      !!stored.agent?.basis && !!causeOf(stored) && !hasNews && !causeOf(build(() => null));
    // A hook saw the real file, so its diagnosis stays where its texts were not kept.
    const keepsDiagnosis = isSameOutcome && ((isHooked && !hasTexts) || losesCause());

    return this.store(edit, (keep) => {
      const fresh = build(keepsDiagnosis ? () => null : keep);
      const { goal, model, provider, usage, duration_ms } = fresh;
      const attempts = stored.attempts.map((attempt) => ({ ...attempt, usage }));
      const agent = fresh.agent && { ...fresh.agent, error: stored.agent?.error ?? null };
      const trace = keepsDiagnosis ? { ...stored, goal, model, provider, usage, duration_ms, agent, attempts } : fresh;
      const config_snapshot = { ...trace.config_snapshot, ...(isHooked && { seen_by: "hook and log" }) };
      return { ...trace, config_snapshot, ...(stored.labels && { labels: stored.labels }) };
    });
  }

  /** The stored texts may be surer than the log's: a hook read the disk, or a commit was at hand that is gone now. */
  private withStoredTexts(logged: CallFiles, stored: Trace, isHooked: boolean): CallFiles {
    const textOf = (hash?: string | null): string | undefined => {
      const text = hash ? readObject(this.job.workspace, hash) : null;
      return text?.ok ? text.value : undefined;
    };
    const files = new Map(logged);
    for (const [path, file] of logged) {
      const change = stored.files.find((each) => each.path === path);
      const isNewFile = isHooked && change?.sha256_before === null;
      const before = isNewFile
        ? null
        : textOf(stored.attempts[0]?.targets.find((target) => target.path === path)?.sha256);
      if (before === undefined) continue;
      const isExact = stored.file_text === "exact";
      const fits =
        !file.isCorrected && (file.passages ?? []).every((passage) => agreesWithPassage(before ?? "", passage));
      // What an earlier import of this kind made of a longer log is not undone by a shorter one.
      const isSurer =
        isHooked ||
        (isExact && !file.isExact) ||
        (fits && (file.before === undefined || (!!stored.agent?.basis && !file.isExact)));
      if (isSurer)
        files.set(path, {
          ...file,
          before,
          isExact,
          after:
            textOf(change?.sha256_after) ?? (before === file.before || file.after === null ? file.after : undefined),
        });
    }
    return files;
  }
}

/** Lengths stand for the texts, since one that is put right also changes its file's flags. */
function basisOf({ call, files }: RebuiltEdit): string {
  const known = [...files.values()].map(({ before, after, isExact, isCorrected, passages }) => [
    ...[before?.length, after?.length, isExact, isCorrected],
    before === undefined && call.error !== null && passages?.map(({ lines }) => lines.length),
  ]);
  return sha256(JSON.stringify([JUDGEMENT, call.error?.length, call.usage, call.model, known])).slice(0, 16);
}
