import { type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { StoryRecorder } from "../../story/record-story";
import type { Agent } from "../agent";
import { countingRepeats, keyOfCall, traceIdOf, UNIQUE_ID_CHARS } from "../call/call-id";
import type { EditCall } from "../call/edit-call";
import type { Log } from "../log/log-reader";
import type { GitObjects } from "../rebuild/git-objects";
import { LoggedSession, type SessionStart } from "../rebuild/logged-session";
import type { Importing } from "./import-report";
import type { Ledger } from "./ledger";
import { EditRecorder } from "./record-edits";

const STORY_PAUSE_FACTOR = 100;
const MAX_STORY_PAUSE_MS = 5000;

/** What the logs of one import share. */
export interface LogImports extends Importing {
  git: GitObjects;
  ledger: Ledger;
}

/** The import of one log: a trace for each edit call, and a story for each session. */
export class LogImport {
  private readonly recorder: EditRecorder;
  private storyDueAt = 0;
  private readonly nextIdOf = countingRepeats();
  private open: { id: string; session: LoggedSession; story: StoryRecorder } | null = null;

  constructor(
    private readonly job: LogImports,
    private readonly agent: Agent,
    private readonly undatedAt: number,
  ) {
    this.recorder = new EditRecorder(job);
  }

  get traceIds(): string[] {
    return this.recorder.ids;
  }

  async read(log: Log): Promise<Result<void>> {
    const { readLog } = await this.agent.loadReader();
    for await (const event of readLog(log)) {
      if (event.type === "session") {
        const saved = await this.endSession();
        if (!saved.ok) return saved;
        this.start(event);
        continue;
      }
      // A log may have lost its first rows.
      const { session } = this.open ?? this.start({ type: "session", id: "", folder: null });
      await session.take(event);
      const recorded = event.type === "edit" && (await this.recorder.record(session.takeOverdue()));
      if (recorded && !recorded.ok) return recorded;
    }
    return this.endSession();
  }

  private async endSession(): Promise<Result<void>> {
    this.storyDueAt = 0;
    const saved = await this.save();
    // A call with an id of its own has the same trace however it is read.
    const isByContent = !this.agent.hasStableId("x".repeat(UNIQUE_ID_CHARS));
    return saved.ok && this.open && isByContent ? this.recorder.retireMisread(this.open.id) : saved;
  }

  /** Stores all that the log has told so far. Reading may go on afterwards, and then improves what was stored. */
  async save(): Promise<Result<void>> {
    const { open } = this;
    if (!open) return succeed(undefined);
    const recorded = await this.recorder.record(open.session.takeStock());
    return recorded.ok ? this.saveStory() : recorded;
  }

  /** A story is written whole, so a long one of a followed log is written less often. Ask again at each look. */
  saveStory(): Result<void> {
    const startedAt = performance.now();
    if (!this.open || startedAt < this.storyDueAt) return succeed(undefined);
    const saved = this.open.story.save();
    this.storyDueAt = startedAt + Math.min(MAX_STORY_PAUSE_MS, (performance.now() - startedAt) * STORY_PAUSE_FACTOR);
    return saved;
  }

  private start(start: SessionStart): NonNullable<LogImport["open"]> {
    const { agent, undatedAt } = this;
    const { workspace, settings, git } = this.job;
    const story = new StoryRecorder(workspace, settings, { source: agent.name, session_id: start.id });
    const idOf = (call: EditCall): string | null => this.idOf(call, start);
    const session = new LoggedSession(
      { workspace, git, agent, undatedAt, idOf, tell: (input) => story.add(input) },
      start,
    );
    this.open = { id: start.id, session, story };
    return this.open;
  }

  private idOf(call: EditCall, { parent }: SessionStart): string | null {
    const { key, canRepeat } = keyOfCall(call);
    if (!canRepeat) return traceIdOf(key, 0);
    // Such a key has the session in it, so a fork's copy of a call is known by the call's own id.
    const family = call.call_id.length >= UNIQUE_ID_CHARS ? "" : (parent ?? call.session);
    const copyKey = sha256(`${call.call_id} ${keyOfCall({ ...call, session: family }).key}`).slice(0, 16);
    const id = this.nextIdOf(key);
    if (this.job.ledger.claim(copyKey, call.session, id)) return id;
    this.job.report.skipped += 1;
    return null;
  }
}
