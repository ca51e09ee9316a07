// A person or a program can change a file without a word in the log. So a text that was carried forward is never exact
// by itself. An edit waits here for the next sight of its file, which may bear its text out, or correct it.

import type { CallFile, CallFiles, Passage } from "../call/edit-call";
import { contradictsRefusal, type FileEdit, textBefore } from "./evidence";
import { withPassage } from "./passages";

export interface Waiter {
  edit: FileEdit;
  file: CallFile;
  /** Files may have changed unseen between the last sight of this one and the edit. */
  followsGap: boolean;
  /** The number of gaps in the session before the edit. */
  gaps: number;
}

export class Hindsight {
  private readonly waiting = new Map<string, Waiter[]>();

  get paths(): string[] {
    return [...this.waiting.keys()];
  }

  add(path: string, waiter: Waiter): void {
    this.waiting.set(path, [...(this.waiting.get(path) ?? []), waiter]);
  }

  /** A call stops waiting, if it still is. */
  release(files: CallFiles): void {
    for (const [path, file] of files) {
      const rest = this.waiting.get(path)?.filter((waiter) => waiter.file !== file) ?? [];
      if (rest.length > 0) this.waiting.set(path, rest);
      else this.waiting.delete(path);
    }
  }

  /** Lines that the file has now were there at the misses since its last edit too. */
  show(path: string, passage: Passage): void {
    for (const { edit, file } of this.waiting.get(path)?.toReversed() ?? []) {
      if (edit.isApplied) return;
      file.passages = withPassage(file.passages ?? [], passage);
    }
  }

  /** What is seen of a file from now on says nothing of its earlier edits. */
  giveUp(path: string): void {
    this.waiting.delete(path);
  }

  /** The text that was carried forward has proved wrong, so the misses just before were not met with it either. */
  refute(path: string, gaps: number): void {
    for (const waiter of this.waiting.get(path)?.toReversed() ?? []) {
      if (waiter.edit.isApplied || waiter.gaps < gaps) return;
      waiter.file.before = undefined;
      waiter.file.isCorrected = true;
    }
  }

  /** Works back from a file's whole text, through the edits since it was last seen. */
  settle(path: string, seen: string, gaps: number, isVerbatim: boolean): void {
    const waiters = this.waiting.get(path) ?? [];
    this.waiting.delete(path);
    let text = seen;
    let isLatest = true;
    for (const { edit, file, followsGap, gaps: gapsThen } of waiters.toReversed()) {
      const precedesGap = gaps > gapsThen;
      if (edit.isApplied && file.after === undefined && !precedesGap) file.after = text;
      const isBorneOut = file.after === text && typeof file.before === "string";
      const back = !edit.isApplied ? text : isBorneOut ? file.before : textBefore(edit, text);
      if (typeof back !== "string" || contradictsRefusal(edit, back)) return;

      if (back === file.before) {
        // With a gap on both sides, the file may have been changed and changed back.
        file.isExact = isVerbatim && !(followsGap && precedesGap);
      } else if (file.before === undefined || (!precedesGap && (followsGap || (isLatest && !edit.isApplied)))) {
        file.before = back;
        file.isCorrected = true;
        if (edit.isApplied) file.after = text;
      }
      isLatest &&= !edit.isApplied;
      text = back;
    }
  }
}
