import type { Result } from "../../protocol/result";
import { parseObject } from "../../traces/loose-json";
import type { Agent } from "../agent";
import { type Log, type LogEvent, OpenCalls, type RowReader } from "../log/log-reader";
import { LineSplitter } from "../log/rows";
import { LoggedSession } from "../rebuild/logged-session";
import { rootOfSession } from "../rebuild/session-paths";
import type { ImportJob, Origin } from "./import-job";
import type { LogSummary } from "./ledger";
import { LogTraces } from "./log-traces";

/** The import of one log: it hands what its agent's reader says to one session after another. */
export class LogImport implements Log {
  readonly calls = new OpenCalls();
  readonly file: string | null;
  readonly root: string;
  session: LoggedSession | null = null;
  /** Null unless more rows are welcome. */
  #readRow: RowReader | null = null;
  readonly #lines = new LineSplitter();
  readonly #traces: LogTraces;
  readonly #summary: Omit<LogSummary, "ids"> = { agent: null, unknown_rows: 0, unanswered: 0 };

  constructor(
    private readonly job: ImportJob,
    readonly agent: Agent,
    readonly opening: string,
    readonly bytes: AsyncIterable<Uint8Array>,
    private readonly from: Origin,
  ) {
    this.file = from.file ?? null;
    this.root = job.workspace.root;
    this.#traces = new LogTraces(job, from.file ?? from.name ?? "the log");
    if (!from.agent) this.#countLog();
  }

  get summary(): LogSummary {
    return { ...this.#summary, ids: this.#traces.ids };
  }

  get canReadOn(): boolean {
    return this.#readRow !== null;
  }

  wants(folder: string | null): boolean {
    return !this.from.agent || (folder !== null && rootOfSession(this.root, folder) !== null);
  }

  count(what: "unknown_rows" | "unanswered"): void {
    this.#summary[what] += 1;
    this.job.report[what] += 1;
  }

  async read(): Promise<this> {
    const reader = (await this.agent.loadReader()).readLog(this);
    if (typeof reader === "function") {
      this.#readRow = reader;
      await this.readOn(this.bytes);
    } else {
      for await (const event of reader) if (!(await this.#take(event))) break;
    }
    return this;
  }

  /** Takes the next bytes of a log of JSON Lines. */
  async readOn(bytes: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const chunk of bytes) {
      await this.#takeLines(this.#lines.push(chunk));
      if (!this.canReadOn) return;
    }
  }

  async end(): Promise<void> {
    await this.#takeLines(this.#lines.end());
    for (const edit of this.calls.leftOver(this)) await this.#take(edit);
    await this.session?.end();
  }

  async #takeLines(lines: Iterable<Result<string>>): Promise<void> {
    for (const line of lines) {
      if (!this.#readRow) return;
      const row = line.ok ? parseObject(line.value) : null;
      if (!row && (!line.ok || line.value.trim() !== "")) this.count("unknown_rows");
      for (const event of row ? this.#readRow(row) : []) if (!(await this.#take(event))) return;
    }
  }

  /** False once the log has turned out to be another project's. */
  async #take(event: LogEvent): Promise<boolean> {
    if (event.type === "session" && event.folder !== undefined && !this.wants(event.folder)) {
      this.#readRow = null;
      return false;
    }
    if (event.type === "request") this.calls.abandon();
    if (event.type === "session" || !this.session) {
      await this.session?.end();
      // A log may have lost its first rows.
      const start = event.type === "session" ? event : { id: "" };
      const undatedAt = Math.floor(this.from.changedAt ?? Date.now());
      this.session = new LoggedSession(this.job, this.agent, this.#traces, start, undatedAt);
      this.#countLog();
    }
    await this.session.take(event);
    return true;
  }

  #countLog(): void {
    const { logs } = this.job.report;
    if (this.#summary.agent === null) logs[this.agent.name] = (logs[this.agent.name] ?? 0) + 1;
    this.#summary.agent = this.agent.name;
  }
}
