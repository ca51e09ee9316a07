// Joins the events of one session with the workspace and its repository, to give each edit its files as they were.
import path from "node:path";
import { entryOfBytes } from "../../engine/snapshot";
import { fileTextOf, replaceWholeText } from "../../engine/text/file-text";
import { MAX_FILE_BYTES } from "../../protocol/limits";
import { normalizePath } from "../../protocol/paths";
import { totalUsage } from "../../protocol/usage";
import type { StoryInput } from "../../story/record-story";
import { isRealRequest } from "../../story/requests";
import { readRegularFile } from "../../system/read-regular-file";
import { resolvePath } from "../../workspace/read/resolve-path";
import type { Workspace } from "../../workspace/workspace";
import type { AgentRules } from "../call/agent-rules";
import { leadsToProtected } from "../call/dry-run";
import { type CallFile, type CallFiles, type EditCall, pathsOf, withPaths } from "../call/edit-call";
import { inProject, inWorktreeOf, pathFrom, relativePath, withNames } from "../call/project-paths";
import type { LogEvent, LoggedCommand, LoggedEdit, Reply } from "../log/log-reader";
import { resetPaths, writtenFiles } from "../log/shell-commands";
import { readsOfCommand } from "../log/shell-reads";
import { statementsOf } from "../log/shell-script";
import type { GitObjects } from "./git-objects";
import { type Baseline, KnownFiles } from "./known-files";
import { rootOfSession, worktreesOf } from "./session-roots";

/** How far an edit may wait for a later sight of its file, and for its reply's tokens. */
const MAX_WAITING_EDITS = 100;
const MAX_WAITING_CHARS = 16_000_000;

export type SessionStart = Extract<LogEvent, { type: "session" }>;

/** An edit with paths from the workspace's root, and with all that the log has told of it so far. */
export interface RebuiltEdit {
  id: string;
  call: EditCall;
  files: CallFiles;
}

export interface SessionHost {
  workspace: Workspace;
  git: GitObjects;
  agent: AgentRules;
  /** The id of a call's trace. Null for a call that another session has made, and this one only replays. */
  idOf(call: EditCall): string | null;
  tell(input: StoryInput): void;
  /** The time of a session whose log gives none. */
  undatedAt: number;
}

interface Waiting extends RebuiltEdit {
  reply: Reply;
  /** A reply's tokens go to the first of its edits, so that sums count them once. */
  isFirst: boolean;
  chars: number;
}

export class LoggedSession {
  private readonly known: KnownFiles;
  /** What stands for the workspace in the log's paths, and then the workspace's worktrees. */
  private readonly root: string;
  private readonly worktrees: string[];
  private readonly queue: Waiting[] = [];
  private queuedChars = 0;
  private readonly replies: Reply[] = [];
  private readonly charged = new WeakSet<Reply>();
  private readonly today = new Map<string, { isProtected: boolean; style: string }>();
  /** The names of the files that edits have written, by their paths in the log. */
  private readonly edited = new Map<string, string>();
  private goal: string | null = null;
  private lastTime: number | null = null;

  constructor(
    private readonly host: SessionHost,
    private readonly start: SessionStart,
  ) {
    const { workspace } = host;
    const found = rootOfSession(workspace, start.folder ?? workspace.root);
    this.root = found?.root ?? start.folder ?? workspace.root;
    this.worktrees = found ? worktreesOf(workspace.root).map((folder) => pathFrom(null, `${folder}/`)) : [];
    this.known = new KnownFiles((file, time) => {
      const onDisk = found && !found.isCopy ? readWorkingFile(workspace, file) : null;
      return onDisk && onDisk.changedAt < time ? onDisk.text : undefined;
    });
  }

  async take(event: Exclude<LogEvent, SessionStart>): Promise<void> {
    switch (event.type) {
      case "request":
        if (isRealRequest(event.text) || this.goal === null) this.goal = event.text;
        if (!event.isAside) this.host.tell({ type: "request", at: this.timeOf(event.at), text: event.text });
        return this.known.takeGap();
      case "reply":
        this.replies.push(event.reply);
        return;
      case "commit":
      case "snapshot":
        return this.known.startFrom(this.baselineOf(event));
      case "text":
        return this.known.takeText(this.nameOf(event.path), event.text);
      case "lines":
        return this.known.takeLines({ ...event, path: this.nameOf(event.path) });
      case "gap":
        return this.known.takeGap(event.command);
      case "command":
        return this.takeCommand(event);
      case "edit":
        return this.takeEdit(event);
    }
  }

  /** The edits that can wait no longer. Nothing more is learnt about them. */
  takeOverdue(): RebuiltEdit[] {
    const overdue: RebuiltEdit[] = [];
    while (this.queue.length > MAX_WAITING_EDITS || this.queuedChars > MAX_WAITING_CHARS) {
      const head = this.queue.shift() as Waiting;
      for (const [name, file] of head.files) this.known.hindsight.release(name, file);
      this.queuedChars -= head.chars;
      overdue.push(this.asItStands(head));
    }
    return overdue;
  }

  /** Tells the tokens so far, and gives the waiting edits as they stand. More of the log may still improve them. */
  takeStock(): RebuiltEdit[] {
    for (const thread of new Set(this.replies.map((reply) => reply.thread))) {
      const total = totalUsage(this.replies.map((reply) => (reply.thread === thread ? reply.usage : null)));
      if (total) this.host.tell({ type: "usage", thread: thread ?? "", total });
    }
    return this.queue.map((edit) => this.asItStands(edit));
  }

  private asItStands({ id, call, files, reply, isFirst }: Waiting): RebuiltEdit {
    return {
      id,
      call: { ...call, model: reply.model, provider: reply.provider, usage: isFirst ? reply.usage : null },
      files: new Map([...files].map(([name, file]) => [name, this.completeFromWorkspace(name, file)])),
    };
  }

  /** Some logs give no times. A millisecond for each event then keeps them in order. */
  private timeOf(given: number | null): number {
    this.lastTime = given ?? (this.lastTime ?? this.host.undatedAt) + 1;
    return this.lastTime;
  }

  private nameOf = (given: string): string => {
    const file = pathFrom(this.start.folder, given);
    return relativePath(file, this.worktrees.find((folder) => file.startsWith(folder)) ?? this.root);
  };

  private async takeCommand(logged: LoggedCommand): Promise<void> {
    const { id, command, output, failed } = logged;
    const folder = pathFrom(this.start.folder ?? this.root, logged.folder ?? ".");
    const statements = statementsOf(command, folder);
    this.known.takeGap(command, statements);
    for (const read of readsOfCommand(statements, logged)) await this.take(read);
    if (logged.isAside) return;
    const root = inProject(pathFrom(null, `${this.root}/`)).toLowerCase();
    const isOwn = (file: string): boolean =>
      inProject(file).toLowerCase().startsWith(root) ||
      inWorktreeOf(file, root) !== null ||
      this.worktrees.some((each) => file.startsWith(each));
    const writes = failed === null ? [] : writtenFiles(command, folder, statements).filter(isOwn).map(this.nameOf);
    const reset = failed === false ? resetPaths(statements) : [];
    const resets = reset.flatMap((path) =>
      [...this.edited].flatMap(([file, name]) => (`${file}/`.startsWith(path.replace(/\/?$/, "/")) ? name : [])),
    );
    this.host.tell({ type: "command", at: this.timeOf(logged.at), id, command, output, failed, writes, resets });
  }

  private async takeEdit({ call: logged, at, reply, evidence, applied }: LoggedEdit): Promise<void> {
    const names = pathsOf(logged.actions).map((file): [string, string] => [
      pathFrom(this.start.folder, file),
      this.nameOf(file),
    ]);
    if (logged.error === null) for (const [file, name] of names) this.edited.set(file, name);
    const call: EditCall = {
      ...logged,
      ...{ agent: this.host.agent, session: this.start.id, goal: this.goal, at: this.timeOf(at) },
      ...{ model: null, provider: null, usage: null },
      actions: withPaths(logged.actions, this.nameOf),
      // Only the first line is the agent's own. The rest may quote the edit.
      error: logged.error?.replace(/.+/, (headline) => withNames(headline, names)) ?? null,
    };
    const files = await this.known.takeEdit(
      call,
      evidence?.map((each) => ({ ...each, path: this.nameOf(each.path) })),
      applied && withPaths(applied, this.nameOf),
    );
    const isFirst = !this.charged.has(reply);
    this.charged.add(reply);
    const id = this.host.idOf(call);
    if (id === null) {
      for (const [name, file] of files) this.known.hindsight.release(name, file);
      return;
    }
    this.host.tell({ type: "edit", at: call.at, trace_id: id });
    const chars = [...files.values()].reduce(
      (sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0),
      0,
    );
    this.queue.push({ id, call, files, reply, isFirst, chars });
    this.queuedChars += chars;
  }

  private baselineOf(event: Extract<LogEvent, { type: "commit" | "snapshot" }>): Baseline {
    if (event.type === "snapshot") {
      const { tree, top, objects } = event;
      return {
        isSnapshot: true,
        read: (file) => this.host.git.inTree(tree, relativePath(pathFrom(this.root, file), top), objects),
      };
    }
    const dirty = (event.dirty ?? []).map(this.nameOf);
    let { commit } = event;
    return {
      isSnapshot: false,
      read: async (file) => {
        if (dirty.some((name) => name === file || (name.endsWith("/") && file.startsWith(name)))) return undefined;
        if (typeof commit !== "string") commit = this.host.git.commitAt(commit.at) ?? "";
        return this.host.git.inCommit(commit, file);
      },
    };
  }

  /** Where a log lacks a file's BOM and CRLF, the file of today shows them, which is no proof. */
  private completeFromWorkspace(name: string, logged: CallFile): CallFile {
    const { workspace, agent } = this.host;
    let today = this.today.get(name);
    if (!today) {
      const { text = "" } = readWorkingFile(workspace, name) ?? {};
      const isProtected = leadsToProtected(workspace, name);
      today = { isProtected, style: fileTextOf(text).bom + (text.includes("\r\n") ? "\r\n" : "\n") };
      this.today.set(name, today);
    }
    const file = { ...logged, isProtected: today.isProtected };
    if (agent.logsLineEndings || today.style === "\n" || typeof file.before !== "string" || file.before.includes("\r"))
      return file;
    const style = fileTextOf(today.style);
    const before = replaceWholeText(style, file.before).text;
    const after = file.after && replaceWholeText(style, file.after).text;
    return { ...file, before, after, isExact: file.isExact && before === file.before };
  }
}

function readWorkingFile(workspace: Workspace, name: string): { text: string; changedAt: number } | null {
  if (!normalizePath(name).ok) return null;
  const { real_path, entry } = resolvePath(workspace, name);
  if (entry) return null;
  try {
    const read = readRegularFile(path.join(workspace.root, real_path), MAX_FILE_BYTES);
    const file = read.type === "file" ? entryOfBytes(read.bytes) : null;
    // Unlike the time of modification, this one can't be set back by a copy or an archive.
    return file?.type === "text" ? { text: file.text, changedAt: read.stats.ctimeMs } : null;
  } catch {
    return null;
  }
}
