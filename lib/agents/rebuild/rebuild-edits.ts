// Joins the events of a log with the workspace and its repository, to give each edit its files as they were.
import path from "node:path";
import { entryOfBytes } from "../../engine/snapshot";
import { fileTextOf, replaceWholeText } from "../../engine/text/file-text";
import { MAX_FILE_BYTES } from "../../protocol/limits";
import { normalizePath } from "../../protocol/paths";
import { readRegularFile } from "../../system/read-regular-file";
import { resolvePath } from "../../workspace/read/resolve-path";
import { realPathSoFar, type Workspace } from "../../workspace/workspace";
import { leadsToProtected } from "../call/dry-run";
import { type CallFile, type CallFiles, type EditCall, pathFrom, relativePath, withPaths } from "../call/edit-call";
import type { LogEvent, LoggedEdit } from "../log/log-reader";
import type { GitObjects } from "./git-objects";
import { type Baseline, KnownFiles } from "./known-files";

/** How far an edit may wait for a later sight of its file. */
const MAX_WAITING_EDITS = 100;
const MAX_WAITING_CHARS = 16_000_000;

export interface RebuiltEdit {
  call: EditCall;
  files: CallFiles;
}

/** The workspace's root as a session's folder spells it, if that folder lies in the workspace. */
export function rootAround({ root }: Workspace, folder: string): string | null {
  const below = path.isAbsolute(folder) ? path.relative(root, realPathSoFar(folder)) : "..";
  if (below.split(path.sep)[0] === ".." || path.isAbsolute(below)) return null;
  return path.resolve(folder, ...below.split(path.sep).map((name) => (name === "" ? "." : "..")));
}

/** A log's edits in their order, with paths from the workspace's root. */
export async function* rebuildEdits(
  workspace: Workspace,
  git: GitObjects,
  events: AsyncIterable<LogEvent>,
): AsyncGenerator<RebuiltEdit> {
  let session = new Session(workspace, git, null);
  for await (const event of events) {
    if (event.type === "session") {
      yield* session.takeReady(true);
      session = new Session(workspace, git, event.folder);
      continue;
    }
    await session.take(event);
    for (const edit of session.takeReady(false)) yield edit;
  }
  yield* session.takeReady(true);
}

class Session {
  private readonly known: KnownFiles;
  /** What stands for the workspace in the log's paths. */
  private readonly root: string;
  private readonly queue: (RebuiltEdit & { chars: number })[] = [];
  private queuedChars = 0;
  private readonly today = new Map<string, { isProtected: boolean; style: string }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly git: GitObjects,
    private readonly folder: string | null,
  ) {
    const ownRoot = folder === null ? workspace.root : rootAround(workspace, folder);
    this.root = ownRoot ?? folder ?? workspace.root;
    this.known = new KnownFiles((file, time) => {
      const found = ownRoot === null ? null : readWorkingFile(workspace, file);
      return found && found.changedAt < time ? found.text : undefined;
    });
  }

  async take(event: Exclude<LogEvent, { type: "session" }>): Promise<void> {
    switch (event.type) {
      case "commit":
      case "snapshot":
        return this.known.startFrom(this.baselineOf(event));
      case "text":
        return this.known.takeText(this.nameOf(event.path), event.text);
      case "lines":
        return this.known.takeLines({ ...event, path: this.nameOf(event.path) });
      case "gap":
        return this.known.takeGap(event.command);
      case "edit":
        return this.takeEdit(event);
    }
  }

  /** The edits at the head of the queue that nothing more will be learnt about. */
  takeReady(hasEnded: boolean): RebuiltEdit[] {
    const ready: RebuiltEdit[] = [];
    for (let [head] = this.queue; head; [head] = this.queue) {
      const waiting = [...head.files].filter(([name, file]) => this.known.hindsight.isWaiting(name, file));
      const isFull = this.queue.length > MAX_WAITING_EDITS || this.queuedChars > MAX_WAITING_CHARS;
      if (waiting.length > 0 && !hasEnded && !isFull) break;
      for (const [name] of waiting) this.known.hindsight.release(name);
      for (const [name, file] of head.files) this.completeFromWorkspace(name, file, head.call);
      this.queue.shift();
      this.queuedChars -= head.chars;
      ready.push(head);
    }
    return ready;
  }

  private nameOf = (file: string): string => relativePath(pathFrom(this.folder, file), this.root);

  private async takeEdit({ call: given, evidence, applied }: LoggedEdit): Promise<void> {
    const call = { ...given, actions: withPaths(given.actions, this.nameOf) };
    const files = await this.known.takeEdit({
      type: "edit",
      call,
      evidence: evidence?.map((each) => ({ ...each, path: this.nameOf(each.path) })),
      applied: applied && withPaths(applied, this.nameOf),
    });
    const chars = [...files.values()].reduce(
      (sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0),
      0,
    );
    this.queue.push({ call, files, chars });
    this.queuedChars += chars;
  }

  private baselineOf(event: Extract<LogEvent, { type: "commit" | "snapshot" }>): Baseline {
    if (event.type === "snapshot") {
      const { tree, top, objects } = event;
      return {
        isSnapshot: true,
        read: (file) => this.git.inTree(tree, relativePath(pathFrom(this.root, file), top), objects),
      };
    }
    const dirty = (event.dirty ?? []).map(this.nameOf);
    let { commit } = event;
    return {
      isSnapshot: false,
      read: async (file) => {
        if (dirty.some((name) => name === file || (name.endsWith("/") && file.startsWith(name)))) return undefined;
        if (typeof commit !== "string") commit = this.git.commitAt(commit.at) ?? "";
        return this.git.inCommit(commit, file);
      },
    };
  }

  /** Where a log lacks a file's BOM and CRLF, the file of today shows them, which is no proof. */
  private completeFromWorkspace(name: string, file: CallFile, { agent }: EditCall): void {
    let today = this.today.get(name);
    if (!today) {
      const { text = "" } = readWorkingFile(this.workspace, name) ?? {};
      const isProtected = leadsToProtected(this.workspace, name);
      today = { isProtected, style: fileTextOf(text).bom + (text.includes("\r\n") ? "\r\n" : "\n") };
      this.today.set(name, today);
    }
    file.isProtected = today.isProtected;
    if (agent.logsLineEndings || today.style === "\n" || typeof file.before !== "string" || file.before.includes("\r"))
      return;
    const style = fileTextOf(today.style);
    const before = replaceWholeText(style, file.before).text;
    file.isExact &&= before === file.before;
    file.before = before;
    file.after &&= replaceWholeText(style, file.after).text;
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
