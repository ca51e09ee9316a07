// Carries the text of each file forward through one session of a log.
// A gap is a moment at which files may have changed without the log showing how, such as a shell command.
//
// For example, with a.py:
//   1. The model reads it whole.   Its text is known: `x = 1`.
//   2. An edit makes 1 into 2.     The edit is replayed by the agent's rules, and the text is `x = 2`.
//   3. `npm run lint` runs.        A gap. The text is kept, but may be out of date.
//   4. An edit misses `x = 1`.     It is judged on `x = 2`, as `rebuilt`, and waits in `hindsight`.
//   5. The model reads it again.   If that shows `x = 2`, the miss becomes `exact`. If it shows `x = 3`, the linter
//                                  changed the file, and the miss is judged on that text.

import type { LineRange } from "../../engine/failure";
import { joinLines } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { readAgentError } from "../call/agent-error";
import type { AgentRules } from "../call/agent-rules";
import { byFile, type CallFile, type CallFiles, type EditCall, type Passage, pathsOf } from "../call/edit-call";
import { linesOf } from "../call/replay-actions";
import type { Evidence, SeenLines } from "../log/log-reader";
import { namesFile, onlyReads, writingPart } from "../log/shell-commands";
import { statementsOf } from "../log/shell-script";
import { contradictsRefusal, type FileEdit, replacesWhole, textAfter, withSeenLines } from "./evidence";
import { Hindsight } from "./hindsight";
import { agreesWithPassage, passagesAfter, passagesOfEdit, withPassage } from "./passages";

const MAX_HELD_CHARS = 16_000_000;
const MAX_REMEMBERED_COMMANDS = 200;

/** All files at one moment. An agent's snapshot is of the real files, where a commit lacks what was not committed. */
interface Baseline {
  read(path: string): Promise<string | undefined>;
  isSnapshot: boolean;
  /** The number of gaps before it. */
  gaps: number;
}

interface Known {
  /** Null where no file is, and undefined where the text is lost. */
  text: string | null | undefined;
  /** The number of gaps in the session when the file was last seen whole. */
  gaps: number;
  /** The baseline that was current then. */
  baseline: Baseline | null;
  /** The text is the baseline's own, with no edit replayed on it. */
  isFromSnapshot?: boolean;
  /** While the text is lost: the parts of it that have been seen since. */
  passages?: Passage[];
}

export class KnownFiles {
  readonly hindsight = new Hindsight();
  /** In the order of their last use. */
  private readonly known = new Map<string, Known>();
  /** The lines that the model was shown. Null once that is the whole file, or can't be told. */
  private readonly shown = new Map<string, LineRange[] | null>();
  private heldChars = 0;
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
    for (const path of this.hindsight.paths) {
      if (kind === "snapshot") await this.lookUp(path);
      else this.hindsight.giveUp(path);
    }
  }

  private shownOf(path: string, agent: AgentRules): LineRange[] | null {
    const isUnread =
      !agent.hidesReads && this.commands?.every((command) => !namesFile(command, path) && !command.includes("*"));
    return this.shown.has(path) || !isUnread ? (this.shown.get(path) ?? null) : [];
  }

  takeGap(command?: string, statements = statementsOf(command ?? "", null)): void {
    if (command !== undefined && (this.commands?.push(command) ?? 0) > MAX_REMEMBERED_COMMANDS) this.commands = null;
    for (const [path, ranges] of command === undefined ? [] : this.shown) {
      if (ranges && namesFile(command ?? "", path)) this.shown.set(path, null);
    }
    if (command !== undefined && onlyReads(command, statements)) return;
    this.gaps += 1;
    const writer = writingPart(command ?? "", statements);
    if (writer === "") return;
    this.writers = [...this.writers.slice(-MAX_REMEMBERED_COMMANDS), { command: writer, gap: this.gaps }];
    for (const path of [...this.known.keys()].filter((each) => namesFile(writer, each))) {
      this.hindsight.giveUp(path);
      this.keep(path, undefined);
    }
  }

  async takeText(path: string, text: string): Promise<void> {
    // A shell may have garbled it, and then it is not the file.
    if (text.includes("\uFFFD")) {
      return this.takeLines({ type: "lines", path, start: 1, lines: linesOf(viewOf(text)), isLossy: true });
    }
    this.shown.set(path, null);
    this.see(path, text, true);
  }

  async takeLines(seen: SeenLines): Promise<void> {
    const { type, path, fileLength, ...passage } = seen;
    const { start, lines, reachesEnd } = passage;
    const ranges = this.shown.get(path);
    const isPlaced = ranges !== null && start !== null;
    this.shown.set(path, isPlaced ? [...(ranges ?? []), { start, end: start + lines.length - 1 }] : null);

    const known = await this.lookUp(path);
    this.hindsight.show(path, passage);
    if (typeof known.text === "string" && agreesWithPassage(known.text, passage)) {
      if (start === 1 && reachesEnd && !this.baseline?.isSnapshot) this.see(path, known.text, false);
      return;
    }
    const mended = typeof known.text === "string" ? withSeenLines(known.text, seen) : undefined;
    if (mended !== undefined) return this.see(path, mended, false);

    // A read outranks a text that was only carried forward.
    const passages = withPassage(known.passages ?? [], passage);
    const [joined] = passages;
    if (joined?.start === 1 && joined.reachesEnd && !joined.isLossy) {
      // Numbered lines don't tell whether the last one is ended.
      return this.see(path, joinLines(joined.lines), false);
    }
    if (known.text !== undefined) this.hindsight.refute(path, this.gaps);
    this.keep(path, undefined, this.gaps, passages);
  }

  /** The files as a call met and left them. What is said of them may still improve, while `hindsight` has them waiting. */
  async takeEdit(call: EditCall, evidence: Evidence[] = [], applied = call.actions): Promise<CallFiles> {
    const error = readAgentError(call);
    const byPath = new Map(byFile(applied).map((each) => [each.path, each]));
    const editOf = (path: string): FileEdit => ({
      agent: call.agent,
      actions: byPath.get(path)?.actions ?? [],
      evidence: evidence.find((each) => each.path === path),
      isApplied: error === null,
      error: error?.path === path ? error : null,
    });
    const files: CallFiles = new Map();
    for (const path of pathsOf(call.actions)) {
      const edit = editOf(path);
      const met = await this.asMet(path, edit, call.at);
      files.set(path, { ...met, shown: this.shownOf(path, call.agent), isUnread: edit.evidence?.isUnread });
    }
    for (const [path, file] of files)
      if (byPath.has(path)) this.carryOn(path, byPath.get(path)?.to, editOf(path), file);
    return files;
  }

  private async asMet(path: string, edit: FileEdit, time: number): Promise<CallFile> {
    const proven = edit.error?.reason === "no_file" ? null : edit.evidence?.before;
    if (proven !== undefined) {
      this.see(path, proven, true);
      return { before: proven, isExact: true };
    }
    const known = await this.lookUp(path);
    const isStale = edit.error?.reason === "stale";
    // An accepted edit that does not fit a fresh snapshot shows only that the agent matches more loosely than we replay.
    const isFresh = known.isFromSnapshot && known.gaps === this.gaps;
    const isWrong = (text: string | null): boolean =>
      edit.isApplied ? !isFresh && textAfter(edit, text) === undefined : contradictsRefusal(edit, text);
    if (known.text !== undefined && !isStale && !isWrong(known.text)) return { before: known.text, isExact: false };

    if (known.text !== undefined) this.hindsight.refute(path, this.gaps);
    const onDisk = this.untouchedSince(path, time);
    const before = onDisk === undefined || isWrong(onDisk) ? undefined : onDisk;
    const quote = edit.evidence?.quote;
    const seen = isStale ? [] : (known.passages ?? []);
    const passages = quote ? withPassage(seen, { start: null, lines: linesOf(quote) }) : seen;
    this.keep(path, before, this.gaps, before === undefined ? passages : undefined);
    return { before, isExact: false, passages, isCorrected: known.text !== undefined };
  }

  private carryOn(path: string, to: string | undefined, edit: FileEdit, file: CallFile): void {
    const gaps = this.known.get(path)?.gaps ?? 0;
    if (edit.isApplied) {
      const isWhole = replacesWhole(edit.actions);
      file.after = textAfter(edit, file.before);
      for (const passage of passagesOfEdit(edit, "before")) this.hindsight.show(path, passage);
      const isPartial = file.after === undefined && !edit.evidence?.isOpaque;
      this.shown.set(path, null);
      if (to !== undefined) this.keep(path, null);
      const passages = isPartial ? passagesAfter(file.passages ?? [], edit) : undefined;
      this.keep(to ?? path, file.after, isWhole ? this.gaps : gaps, passages);
      if (isWhole || to !== undefined) {
        this.hindsight.giveUp(path);
        this.hindsight.giveUp(to ?? path);
        return;
      }
    }
    const isComplete = file.isExact && (!edit.isApplied || file.after !== undefined);
    if (!isComplete) this.hindsight.add(path, { edit, file, followsGap: gaps < this.gaps, gaps: this.gaps });
  }

  /** What is known of a file, once a baseline that is newer than that has been asked. */
  private async lookUp(path: string): Promise<Known> {
    const { baseline } = this;
    const known = this.known.get(path);
    if (known && known.baseline === baseline) return known;
    const text = await this.readFrom(baseline, path);
    if (text !== undefined && baseline?.isSnapshot) {
      this.hindsight.settle(path, text, baseline.gaps, true);
      return Object.assign(this.keep(path, text, baseline.gaps), { isFromSnapshot: true });
    }
    const committed = known || !baseline?.isSnapshot ? text : await this.readFrom(this.commit, path);
    // The file may have had uncommitted changes, so a commit's text is dated before the session's first gap.
    return committed === undefined
      ? this.keep(path, known?.text, known?.gaps, known?.passages)
      : this.keep(path, committed, -1);
  }

  private async readFrom(baseline: Baseline | null, path: string): Promise<string | undefined> {
    const isRewritten = this.writers.some(
      ({ command, gap }) => gap > (baseline?.gaps ?? 0) && namesFile(command, path),
    );
    return isRewritten ? undefined : baseline?.read(path);
  }

  private see(path: string, text: string | null, isVerbatim: boolean): void {
    if (text === null) this.hindsight.giveUp(path);
    else this.hindsight.settle(path, text, this.gaps, isVerbatim);
    this.keep(path, text);
  }

  /** Notes a file's text, and lets go of the texts that were used longest ago if there are too many. */
  private keep(path: string, text: Known["text"], gaps = this.gaps, passages?: Known["passages"]): Known {
    const weightOf = (known?: Known): number =>
      (known?.text?.length ?? 0) + (known?.passages ?? []).reduce((sum, { lines }) => sum + lines.length, 0) * 50;
    const kept = { text, gaps, baseline: this.baseline, passages };
    this.heldChars += weightOf(kept) - weightOf(this.known.get(path));
    this.known.delete(path);
    this.known.set(path, kept);
    if (this.heldChars <= MAX_HELD_CHARS) return kept;
    for (const known of this.known.values()) {
      if (known === kept || this.heldChars <= MAX_HELD_CHARS / 2) break;
      this.heldChars -= weightOf(known);
      Object.assign(known, { text: undefined, passages: undefined });
    }
    return kept;
  }
}
