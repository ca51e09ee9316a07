// Joins the events of one session with the workspace and its repository, to give each edit its files as they were.
import path from "node:path";
import { entryOfBytes } from "../../engine/snapshot";
import { fileTextOf, replaceWholeText } from "../../engine/text/file-text";
import { MAX_FILE_BYTES } from "../../protocol/limits";
import { normalizePath } from "../../protocol/paths";
import { totalUsage } from "../../protocol/usage";
import { kindOf, withoutShell } from "../../story/checks";
import { StoryRecorder } from "../../story/record-story";
import { isRealRequest } from "../../story/requests";
import { readIfRegular } from "../../system/read-regular-file";
import { resolvePath } from "../../workspace/read/resolve-path";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import type { AgentRules } from "../call/agent-rules";
import { leadsToProtected } from "../call/dry-run";
import { type CallFile, charsOf, type EditCall, pathsOf, type SeenCall, withPaths } from "../call/edit-call";
import { pathFrom, relativePath, withNames } from "../call/project-paths";
import type { ImportJob } from "../import/import-job";
import type { LogTraces } from "../import/log-traces";
import type { LogEvent, LoggedCommand, LoggedEdit, Reply, SessionStart } from "../log/log-reader";
import { resetPaths, statementsOf, writtenFiles } from "../log/shell-commands";
import { readsOfCommand } from "../log/shell-reads";
import { KnownFiles } from "./known-files";
import { SessionPaths } from "./session-paths";

/** How far an edit may wait for a later sight of its file, and for its reply's tokens. */
const MAX_WAITING_EDITS = 100;
const MAX_WAITING_CHARS = 16_000_000;
const STORY_PAUSE_FACTOR = 100;
const MAX_STORY_PAUSE_MS = 5000;

interface Waiting extends SeenCall {
  reply: Reply;
  /** A reply's tokens go to the first of its edits, so that sums count them once. */
  isFirst: boolean;
  chars: number;
}

export class LoggedSession {
  readonly #paths: SessionPaths;
  readonly #known: KnownFiles;
  readonly #story: StoryRecorder;
  readonly #queue: Waiting[] = [];
  readonly #replies: Reply[] = [];
  readonly #charged = new WeakSet<Reply>();
  readonly #today = new Map<string, { isProtected: boolean; style: string }>();
  /** The names of the files that edits have written, by their paths in the log. */
  readonly #edited = new Map<string, string>();
  /** When each call was made, by its trace. */
  readonly #times = new Map<string, number>();
  #goal: string | null = null;
  #storyDueAt = 0;

  /** `time` is the latest that the log has given, and to begin with that of a session which gives none. */
  constructor(
    private readonly job: ImportJob,
    private readonly agent: AgentRules,
    private readonly traces: LogTraces,
    private readonly start: Omit<SessionStart, "type">,
    private time: number,
  ) {
    const { workspace, settings } = job;
    this.#paths = new SessionPaths(workspace.root, start.folder);
    this.#known = new KnownFiles((file, at) => (this.#paths.isHere ? workingText(workspace, file, at) : undefined));
    this.#story = new StoryRecorder(workspace, settings, { source: agent.name, session_id: start.id });
  }

  async take(event: LogEvent): Promise<void> {
    const [known, { nameOf, root }] = [this.#known, this.#paths];
    switch (event.type) {
      case "request":
        if (isRealRequest(event.text) || this.#goal === null) this.#goal = event.text;
        if (!event.isAside) this.#story.add({ ...event, at: this.#timeOf(event.at) });
        return known.takeGap();
      case "reply":
        this.#replies.push(event.reply);
        return;
      case "session":
        return this.#takeCommit(event.commit ?? "", []);
      case "commit":
        return this.#takeCommit(event.commit, (event.dirty ?? []).map(nameOf));
      case "snapshot": {
        const { tree, top, objects } = event;
        return known.startFrom("snapshot", (file) =>
          this.job.git.inTree(tree, relativePath(pathFrom(root, file), top), objects),
        );
      }
      case "text":
        return known.takeText(nameOf(event.path), event.text);
      case "lines":
        return known.takeLines({ ...event, path: nameOf(event.path) });
      case "gap":
        return known.takeGap(event.command);
      case "command":
        return this.#takeCommand(event);
      case "edit":
        return this.#takeEdit(event);
    }
  }

  /** Stores all that the log has told so far. More of it may follow, and then improves what was stored. */
  async save(): Promise<void> {
    for (const edit of this.#queue) await this.#record(edit);
    this.saveStory();
  }

  /** A story is written whole, so a long one of a followed log is written less often. Ask again at each look. */
  saveStory(): void {
    const startedAt = performance.now();
    if (startedAt < this.#storyDueAt) return;
    for (const thread of new Set(this.#replies.map((reply) => reply.thread))) {
      const total = totalUsage(this.#replies.map((reply) => (reply.thread === thread ? reply.usage : null)));
      if (total) this.#story.add({ type: "usage", thread: thread ?? "", total });
    }
    this.job.must(this.#story.save());
    this.#storyDueAt = startedAt + Math.min(MAX_STORY_PAUSE_MS, (performance.now() - startedAt) * STORY_PAUSE_FACTOR);
  }

  async end(): Promise<void> {
    this.#storyDueAt = 0;
    await this.save();
    // A call with an id of its own has the same trace however it is read.
    if (!this.agent.hasStableIds) await this.traces.endSession(this.start.id, this.#times);
  }

  /** Some logs give no times. A millisecond for each event then keeps them in order. */
  #timeOf(given: number | null): number {
    this.time = given ?? this.time + 1;
    return this.time;
  }

  #takeCommit(given: string | number, dirty: string[]): Promise<void> {
    const { git } = this.job;
    let commit = given;
    return this.#known.startFrom("commit", async (file) => {
      if (dirty.some((name) => name === file || (name.endsWith("/") && file.startsWith(name)))) return undefined;
      if (typeof commit === "number") commit = git.commitAt(commit);
      return git.inCommit(commit, file);
    });
  }

  async #takeCommand(logged: LoggedCommand): Promise<void> {
    const { nameOf, isOwn, root } = this.#paths;
    const [command, failed] = [withoutShell(logged.command), logged.failed];
    const folder = pathFrom(this.start.folder ?? root, logged.folder ?? ".");
    const statements = statementsOf(command, folder);
    this.#known.takeGap(command, statements);
    for (const read of readsOfCommand(statements, logged)) await this.take(read);
    if (logged.isAside) return;
    // A file that takes a check's output holds nothing that the command says.
    const others = statements.filter(({ pipeline }) => !kindOf(pipeline[0]?.join(" ") ?? ""));
    // Nobody knows where `$DIR/.env` lies, but its name tells enough.
    const fills = writtenFiles(command, others, Boolean).map(nameOf);
    const resets = (failed === false ? resetPaths(statements) : []).flatMap((path) =>
      [...this.#edited].flatMap(([file, name]) => (`${file}/`.startsWith(path.replace(/([^/])$/, "$1/")) ? name : [])),
    );
    const writes = failed === null ? [] : writtenFiles(command, statements).filter(isOwn).map(nameOf);
    this.#story.add({ ...logged, at: this.#timeOf(logged.at), writes, resets, fills });
  }

  async #takeEdit({ type, at, reply, evidence, applied, ...logged }: LoggedEdit): Promise<void> {
    const { nameOf } = this.#paths;
    const names = new Map(pathsOf(logged.actions).map((file) => [pathFrom(this.start.folder, file), nameOf(file)]));
    if (logged.error === null) for (const [file, name] of names) this.#edited.set(file, name);
    const call: EditCall = {
      ...logged,
      ...{ agent: this.agent, session: this.start.id, goal: this.#goal, at: this.#timeOf(at) },
      actions: withPaths(logged.actions, nameOf),
      // Only the first line is the agent's own. The rest may quote the edit.
      error: logged.error?.replace(/.+/, (headline) => withNames(headline, names)) ?? null,
    };
    const told = evidence?.map((each) => ({ ...each, path: nameOf(each.path) }));
    const files = await this.#known.takeEdit(call, told, applied && withPaths(applied, nameOf));
    const isFirst = !this.#charged.has(reply);
    this.#charged.add(reply);
    const id = this.traces.idOf(call, this.start.parent);
    if (id === null) return this.#known.release(files);

    this.#story.add({ type, at: call.at, trace_id: id });
    this.#times.set(id, call.at);
    const queue = this.#queue;
    queue.push({ id, call, files, reply, isFirst, chars: charsOf(files) });
    // Nothing more is learnt about an edit that can wait no longer.
    while (queue.length > MAX_WAITING_EDITS || queue.reduce((sum, edit) => sum + edit.chars, 0) > MAX_WAITING_CHARS) {
      const overdue = queue.shift() as Waiting;
      this.#known.release(overdue.files);
      await this.#record(overdue);
    }
  }

  #record({ id, call: asked, files, reply, isFirst }: Waiting): Promise<void> {
    const call = { ...asked, ...reply, usage: isFirst ? reply.usage : null };
    return this.traces.record({ id, call, files }, (file, name) => this.#withTodaysStyle(file, name));
  }

  /** Where a log lacks a file's BOM and CRLF, the file of today shows them, which is no proof. */
  #withTodaysStyle(logged: CallFile, name: string): CallFile {
    const { workspace } = this.job;
    let today = this.#today.get(name);
    if (!today) {
      const text = (!this.agent.logsLineEndings && workingText(workspace, name)) || "";
      const style = fileTextOf(text).bom + (text.includes("\r\n") ? "\r\n" : "\n");
      today = { isProtected: leadsToProtected(workspace, name), style };
      this.#today.set(name, today);
    }
    const file = { ...logged, isProtected: today.isProtected };
    if (today.style === "\n" || typeof file.before !== "string" || file.before.includes("\r")) return file;
    const style = fileTextOf(today.style);
    const before = replaceWholeText(style, file.before).text;
    const after = file.after && replaceWholeText(style, file.after).text;
    return { ...file, before, after, isExact: file.isExact && before === file.before };
  }
}

/** A file of the workspace as it is today, unless it has changed since a time. */
function workingText(workspace: Workspace, name: string, time = Number.POSITIVE_INFINITY): string | undefined {
  const resolved = normalizePath(name).ok ? resolvePath(workspace, name) : null;
  if (!resolved || resolved.entry) return undefined;
  const file = path.join(workspace.root, resolved.real_path);
  const bytes = readIfRegular(file, MAX_FILE_BYTES);
  // Unlike the time of modification, this one can't be set back by a copy or an archive.
  const entry = bytes && (statsAt(file)?.ctimeMs ?? time) < time ? entryOfBytes(bytes) : null;
  return entry?.type === "text" ? entry.text : undefined;
}
