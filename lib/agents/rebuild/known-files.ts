// Carries the text of each file forward through one session of a log. known-file.ts has an example.

import { LRUCache } from "lru-cache";
import { joinLines } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { linesOf } from "../../engine/text/lines";
import { readAgentError } from "../call/agent-error";
import { byFile, type CallFile, type CallFiles, type EditCall, type Passage, pathsOf } from "../call/edit-call";
import type { Evidence, SeenLines } from "../log/log-reader";
import { namesFile, onlyReads, statementsOf, writingPart } from "../log/shell-commands";
import { contradictsRefusal, type FileEdit, replacesWhole, textAfter, withSeenLines } from "./evidence";
import { KnownFile } from "./known-file";
import { agreesWithPassage, passagesAfter, passagesOfEdit, withPassage } from "./passages";

const MAX_HELD_CHARS = 16_000_000;
const USUAL_LINE_CHARS = 50;
const MAX_REMEMBERED_COMMANDS = 200;

/** All files at one moment. An agent's snapshot is of the real files, where a commit lacks what was not committed. */
interface Baseline {
  read(path: string): Promise<string | undefined>;
  isSnapshot: boolean;
  /** The number of gaps before it. */
  gaps: number;
}

export class KnownFiles {
  private readonly files = new Map<string, KnownFile>();
  /** Their texts are let go when there are too many, from those that were set longest ago. */
  private readonly held = new LRUCache<KnownFile, true>({
    maxSize: MAX_HELD_CHARS,
    dispose: (_, known) => Object.assign(known, { text: undefined, passages: [] }),
  });
  private gaps = 0;
  private baseline: Baseline | null = null;
  /** The latest baseline that is a commit. It stands in for snapshots that are not to be had. */
  private commit: Baseline | null = null;
  /** The commands that look as if they wrote files, each with the number of its gap. */
  private writers: { command: string; gap: number }[] = [];
  /** The session's commands, which may have shown any file that they name. Null once there are too many to keep. */
  private commands: string[] | null = [];

  /** `untouchedSince` gives a file of the workspace, if it has not changed since that time. */
  constructor(private readonly untouchedSince: (path: string, time: number) => string | undefined) {}

  async startFrom(kind: "commit" | "snapshot", read: Baseline["read"]): Promise<void> {
    this.baseline = { read, isSnapshot: kind === "snapshot", gaps: this.gaps };
    if (kind === "commit") this.commit = this.baseline;
    for (const [path, known] of this.files) {
      if (kind === "commit") known.waiters = [];
      if (known.waiters.length > 0) await this.lookUp(path);
    }
  }

  takeGap(command?: string, statements = statementsOf(command ?? "", null)): void {
    const mayWrite = command === undefined || !onlyReads(command, statements);
    if (mayWrite) this.gaps += 1;
    if (command === undefined) return;
    if ((this.commands?.push(command) ?? 0) > MAX_REMEMBERED_COMMANDS) this.commands = null;
    const writer = mayWrite ? writingPart(command, statements) : "";
    if (writer) this.writers = [...this.writers.slice(-MAX_REMEMBERED_COMMANDS), { command: writer, gap: this.gaps }];
    for (const [path, known] of this.files) {
      if (known.shown && namesFile(command, path)) known.shown = null;
      if (writer && namesFile(writer, path)) this.keep(known, undefined).waiters = [];
    }
  }

  async takeText(path: string, text: string): Promise<void> {
    // A shell may have garbled it, and then it is not the file.
    if (text.includes("\uFFFD")) {
      return this.takeLines({ type: "lines", path, start: 1, lines: linesOf(viewOf(text)), isLossy: true });
    }
    this.fileAt(path).shown = null;
    this.see(this.fileAt(path), text, true);
  }

  async takeLines(seen: SeenLines): Promise<void> {
    const { type, path, fileLength, ...passage } = seen;
    const { start, lines, reachesEnd } = passage;
    const known = await this.lookUp(path);
    const { text, shown = [] } = known;
    known.shown = shown && start !== null ? [...shown, { start, end: start + lines.length - 1 }] : null;
    known.showToMisses(passage);
    if (typeof text === "string" && agreesWithPassage(text, passage)) {
      if (start === 1 && reachesEnd && !this.baseline?.isSnapshot) this.see(known, text, false);
      return;
    }
    const mended = typeof text === "string" ? withSeenLines(text, seen) : undefined;
    if (mended !== undefined) return this.see(known, mended, false);

    // A read outranks a text that was only carried forward.
    const passages = withPassage(known.passages, passage);
    const [joined] = passages;
    // Numbered lines don't tell whether the last one is ended.
    if (joined?.start === 1 && joined.reachesEnd && !joined.isLossy)
      return this.see(known, joinLines(joined.lines), false);
    known.refute(this.gaps);
    this.keep(known, undefined, this.gaps, passages);
  }

  /** The files as a call met and left them. What is said of them may still improve, until they are released. */
  async takeEdit(call: EditCall, evidence: Evidence[] = [], applied = call.actions): Promise<CallFiles> {
    const error = readAgentError(call);
    const editOf = (path: string): FileEdit => ({
      agent: call.agent,
      actions: applied.filter((action) => action.path === path),
      evidence: evidence.find((each) => each.path === path),
      isApplied: error === null,
      error: error?.path === path ? error : null,
    });
    const files: CallFiles = new Map();
    for (const path of pathsOf(call.actions)) {
      const edit = editOf(path);
      const met = await this.asMet(path, edit, call.at);
      const isUnseen =
        !call.agent.hidesReads && this.commands?.every((each) => !namesFile(each, path) && !each.includes("*"));
      const { shown = isUnseen ? [] : null } = this.fileAt(path);
      files.set(path, { ...met, shown, isUnread: edit.evidence?.isUnread });
    }
    for (const { path, to } of byFile(applied)) this.carryOn(path, to, editOf(path), files.get(path) as CallFile);
    return files;
  }

  release(files: CallFiles): void {
    for (const [path, file] of files) {
      const known = this.fileAt(path);
      known.waiters = known.waiters.filter((waiter) => waiter.file !== file);
    }
  }

  private async asMet(path: string, edit: FileEdit, time: number): Promise<CallFile> {
    const proven = edit.error?.reason === "no_file" ? null : edit.evidence?.before;
    if (proven !== undefined) {
      this.see(this.fileAt(path), proven, true);
      return { before: proven, isExact: true };
    }
    const known = await this.lookUp(path);
    const { text } = known;
    const isStale = edit.error?.reason === "stale";
    // An accepted edit that does not fit a fresh snapshot shows only that the agent matches more loosely than we replay.
    const isFresh = known.isFromSnapshot && known.gaps === this.gaps;
    const isWrong = (text: string | null): boolean =>
      edit.isApplied ? !isFresh && textAfter(edit, text) === undefined : contradictsRefusal(edit, text);
    if (text !== undefined && !isStale && !isWrong(text)) return { before: text, isExact: false };

    known.refute(this.gaps);
    const onDisk = this.untouchedSince(path, time);
    const before = onDisk === undefined || isWrong(onDisk) ? undefined : onDisk;
    const quote = edit.evidence?.quote;
    const seen = isStale ? [] : known.passages;
    const passages = quote ? withPassage(seen, { start: null, lines: linesOf(quote) }) : seen;
    this.keep(known, before, this.gaps, before === undefined ? passages : []);
    return { before, isExact: false, passages, isCorrected: text !== undefined };
  }

  private carryOn(path: string, to: string | undefined, edit: FileEdit, file: CallFile): void {
    const known = this.fileAt(path);
    const { gaps } = known;
    if (edit.isApplied) {
      const isWhole = replacesWhole(edit.actions);
      file.after = textAfter(edit, file.before);
      for (const passage of passagesOfEdit(edit, "before")) known.showToMisses(passage);
      const isPartial = file.after === undefined && !edit.evidence?.isOpaque;
      known.shown = null;
      if (to !== undefined) this.keep(known, null);
      const passages = isPartial ? passagesAfter(file.passages ?? [], edit) : [];
      const left = this.keep(this.fileAt(to ?? path), file.after, isWhole ? this.gaps : gaps, passages);
      if (isWhole || to !== undefined) {
        [known.waiters, left.waiters] = [[], []];
        return;
      }
    }
    const isComplete = file.isExact && (!edit.isApplied || file.after !== undefined);
    if (!isComplete) known.waiters.unshift({ edit, file, followsGap: gaps < this.gaps, gaps: this.gaps });
  }

  /** What is known of a file, once a baseline that is newer than that has been asked. */
  private async lookUp(path: string): Promise<KnownFile> {
    const [{ baseline }, known] = [this, this.fileAt(path)];
    if (known.baseline === baseline) return known;
    const text = await this.readFrom(baseline, path);
    if (text !== undefined && baseline?.isSnapshot) {
      known.settle(text, baseline.gaps, true);
      return Object.assign(this.keep(known, text, baseline.gaps), { isFromSnapshot: true });
    }
    const isNew = known.baseline === undefined;
    const committed = isNew && baseline?.isSnapshot ? await this.readFrom(this.commit, path) : text;
    // The file may have had uncommitted changes, so a commit's text is dated before the session's first gap.
    if (committed !== undefined) return this.keep(known, committed, -1);
    return this.keep(known, known.text, isNew ? this.gaps : known.gaps, known.passages);
  }

  private async readFrom(baseline: Baseline | null, path: string): Promise<string | undefined> {
    const isRewritten =
      baseline && this.writers.some(({ command, gap }) => gap > baseline.gaps && namesFile(command, path));
    return isRewritten ? undefined : baseline?.read(path);
  }

  private fileAt(path: string): KnownFile {
    const known = this.files.get(path) ?? new KnownFile();
    this.files.set(path, known);
    return known;
  }

  private see(known: KnownFile, text: string | null, isVerbatim: boolean): void {
    known.settle(text, this.gaps, isVerbatim);
    this.keep(known, text);
  }

  private keep(known: KnownFile, text: KnownFile["text"], gaps = this.gaps, passages: Passage[] = []): KnownFile {
    this.held.delete(known);
    Object.assign(known, { text, gaps, passages, baseline: this.baseline, isFromSnapshot: false });
    const chars = (text?.length ?? 0) + passages.reduce((sum, { lines }) => sum + lines.length * USUAL_LINE_CHARS, 0);
    this.held.set(known, true, { size: Math.min(chars + 1, MAX_HELD_CHARS) });
    return known;
  }
}
