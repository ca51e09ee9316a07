import type { LineRange } from "../../engine/failure";
import { sha256 } from "../../protocol/sha256";
import type { Prompt } from "../run-state";
import {
  ALL_LINES,
  type Context,
  type ContextBudget,
  type ContextFile,
  countLines,
  covers,
  type Excerpt,
  mergeRanges,
} from "./context";
import type { ShownFile } from "./context-report";
import { cutBlock, type FileBlock, fileBlock } from "./file-block";

/** What an earlier prompt holds, which the next one extends. */
export type Held = Pick<Prompt, "report" | "digests">;

/** One attempt to fit a context into a prompt. */
export interface Fitting {
  context: Context;
  /** The words by which the passages of a large file are chosen. */
  request: string;
  budget: ContextBudget;
  held?: Held;
  packer: Packer;
}

export const NO_ROOM = "no room was left in the context budget";

export function notSentBlock(what: string, reason: string): string {
  return `NOT_SENT[${what}]: ${reason}.`;
}

/** The blocks that one prompt adds, and the room that is left for more. It never goes over the budget. */
export class Packer {
  /** Room that is kept for later. */
  reserve = 0;
  /** The characters that were owed to the model, and found no room. */
  missing = 0;
  /** By what was left out, the reason. */
  readonly leftOut = new Map<string, string>();
  /** Answers that hold no text, and say why. */
  readonly notices: string[] = [];
  /** A file gets one block, which grows as more of it is wanted. */
  readonly blocks = new Map<ContextFile, FileBlock>();
  #left: number;
  readonly #texts = new Set<string>();
  readonly #digests: Set<string>;
  readonly #shown: Map<string, ShownFile>;

  constructor(total: number, held?: Held) {
    this.#left = total - (held?.report.stats.context_total_chars ?? 0);
    this.#digests = new Set(held?.digests);
    this.#shown = new Map(held?.report.files.map((file) => [file.path, file]));
  }

  get room(): number {
    return this.#left - this.reserve;
  }

  /** Whether the earlier prompt holds this very block. */
  held(text: string): boolean {
    return this.#digests.has(sha256(text));
  }

  /** Whether this block is one that the packer adds. */
  adds(text: string): boolean {
    return this.#texts.has(text);
  }

  /** Adds a block of text, unless it is there already. False if it does not fit. */
  addText(text: string): boolean {
    if (this.adds(text) || this.held(text)) return true;
    if (text.length > this.room) return false;
    this.#texts.add(text);
    this.#left -= text.length;
    return true;
  }

  /** Gives the text if the prompt has it now. Else it notes what is left out, and gives nothing. */
  take(what: string, text: string): string {
    if (this.addText(text)) return text;
    this.leftOut.set(what, NO_ROOM);
    return "";
  }

  addExcerpt(excerpt: Excerpt): boolean {
    const fits = this.addText(excerpt.text);
    if (fits) this.#note({ ...excerpt, origin: this.#shown.get(excerpt.path)?.origin ?? "requested" });
    return fits;
  }

  /** Adds exactly these lines, or nothing if that would take over `room` more characters. */
  addLines(file: ContextFile, ranges: LineRange[], room = this.room, outline?: string[]): boolean {
    const present = this.blocks.get(file);
    const block = fileBlock(file, [...(present?.ranges ?? []), ...ranges], outline ?? present?.outline);
    if (block.text.length - this.taken(file) > Math.min(room, this.room)) return false;
    this.#put(file, block);
    return true;
  }

  /** Adds as much of these lines as `room` more characters hold, and with a request, the passages that match it. */
  addCut(file: ContextFile, ranges: LineRange[], room = this.room, request?: string): void {
    const present = this.blocks.get(file)?.ranges ?? [];
    const block = cutBlock(file, [...present, ...ranges], this.taken(file) + Math.min(room, this.room), request);
    if (block && covers(block.ranges, present)) this.#put(file, block, true);
  }

  /** Adds a file whole if that takes at most `wholeRoom`, and else cut to `cutRoom`. */
  addFile(file: ContextFile, request: string, wholeRoom: number, cutRoom = wholeRoom): void {
    if (!this.shows(file, [ALL_LINES]) && !this.addLines(file, [ALL_LINES], wholeRoom)) {
      this.addCut(file, [], cutRoom, request);
    }
  }

  /** The characters that a file's block takes in this prompt. */
  taken(file: ContextFile): number {
    return this.blocks.get(file)?.text.length ?? 0;
  }

  /** Whether the prompt shows these lines, here or further up. With none: whether it shows anything of the file. */
  shows(file: ContextFile, ranges: LineRange[] = []): boolean {
    const entry = this.#shown.get(file.path);
    if (!entry || entry.whole) return entry !== undefined;
    const { shown, secret_lines } = fileBlock(file, ranges);
    return covers(entry.shown, shown) && covers(entry.secret_lines ?? [], secret_lines);
  }

  /** Each file of the whole prompt, with all the lines of it that are shown anywhere. */
  shownFiles(): ShownFile[] {
    return [...this.#shown.values()];
  }

  #put(file: ContextFile, block: FileBlock, isCut = false): void {
    this.#left += this.taken(file) - block.text.length;
    this.blocks.set(file, block);
    this.#note({ ...file, ...block }, countLines(block.ranges) === block.total_lines ? false : isCut || undefined);
  }

  #note(file: Omit<ShownFile, "whole">, isCut?: boolean): void {
    const { path, sha256: hash, origin, shown, total_lines } = file;
    const before = this.#shown.get(path);
    const all = mergeRanges([...(before?.shown ?? []), ...shown], total_lines);
    const whole = countLines(all) === total_lines;
    const is_cut = !whole && (isCut ?? before?.is_cut ?? false);
    const gaps = new Map(
      [...(before?.secret_lines ?? []), ...(file.secret_lines ?? [])].map((gap) => [gap.start, gap]),
    );
    const secret_lines = [...gaps.values()].filter((gap) => !covers(all, [gap]));
    const withheld = secret_lines.length > 0 && { secret_lines };
    this.#shown.set(path, { path, sha256: hash, origin, shown: all, total_lines, whole, is_cut, ...withheld });
  }
}
